package features

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/ir"
)

// collection makes documents d0, d1 ..., their corpus, and a ranking of them in that order.
func collection(t *testing.T, texts ...string) (ir.Docs, ir.Corpus, ir.Ranking) {
	t.Helper()
	var docs ir.Docs
	var hits []ir.Hit
	for i, text := range texts {
		id := fmt.Sprint("d", i)
		docs.Items, hits = append(docs.Items, ir.Doc{ID: id, Text: text}), append(hits, ir.Hit{ID: id})
	}
	corpus, err := FitCorpus{Docs: docs}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return docs, corpus, ranked(hits...)
}

func query(pieces ...string) (docs ir.Docs) {
	for _, text := range pieces {
		docs.Items = append(docs.Items, ir.Doc{ID: "q", Text: text})
	}
	return docs
}

func TestMatcherAgreesWithBruteForce(t *testing.T) {
	const half = 4
	rng := rand.New(rand.NewPCG(3, 4))
	text := func(n int) string {
		var b strings.Builder
		for range n {
			fmt.Fprint(&b, " w", rng.IntN(25))
		}
		return b.String()
	}
	_, corpus, _ := collection(t, text(60), text(3), "", text(8), text(41), text(90))
	m := newMatcher(readers(corpus)(), 2*half)
	// terms counts the words, as (w, -1), and the pairs that end in words[from:to].
	terms := func(words []uint32, from, to int) map[[2]int]float64 {
		counts := map[[2]int]float64{}
		for i := from; i < min(to, len(words)); i++ {
			counts[[2]int{int(words[i]), -1}]++
			for _, v := range words[max(i-2, 0):i] {
				counts[[2]int{int(min(v, words[i])), int(max(v, words[i]))}]++
			}
		}
		return counts
	}
	holders, mean := map[[2]int]int{}, 0.0
	for _, doc := range corpus.Texts {
		for term := range terms(doc.Words, 0, len(doc.Words)) {
			holders[term]++
		}
		mean += float64(len(doc.Words)) / float64(len(corpus.Texts))
	}
	for range 3 { // One matcher serves many queries.
		propositions := query(text(9), "", text(14)).Items
		got := m.match(propositions, corpus.Texts)
		for p, proposition := range propositions {
			words, _ := m.read(proposition.Text, nil)
			score := func(weight func(term [2]int) float64) (sum [2]float64) {
				for term := range terms(words, 0, len(words)) {
					sum[min(term[1]+1, 1)] += weight(term) * float64(bm25.IDF(holders[term], len(corpus.Texts)))
				}
				return sum
			}
			for d, doc := range corpus.Texts {
				tf, best := terms(doc.Words, 0, len(doc.Words)), [2]float64{}
				whole := score(func(term [2]int) float64 {
					return tf[term] / (tf[term] + matchK1*(1-matchB+matchB*float64(len(doc.Words))/mean))
				})
				for from := 0; from < len(doc.Words); from += half {
					has := terms(doc.Words, from, from+2*half)
					sum := score(func(term [2]int) float64 { return min(has[term], 1) })
					best = [2]float64{max(best[0], sum[0]), max(best[1], sum[1])}
				}
				part := func(from, to int) [2]float64 {
					has := terms(doc.Words, max(from, 0), to)
					return score(func(term [2]int) float64 { return has[term] / (has[term] + matchK1) })
				}
				opening, closing := part(0, openingHalves*half), part(len(doc.Words)-2*half, len(doc.Words))
				most := score(func([2]int) float64 { return 1 })
				for way, want := range map[int]float64{
					byWords: whole[0], byPairs: whole[1], byPassageWords: best[0], byPassagePairs: best[1],
					byOpeningWords: opening[0], byOpeningPairs: opening[1], byClosing: closing[0],
					byWordsMet: math.Sqrt(ratio(whole[0], most[0])), byPairsMet: math.Sqrt(ratio(whole[1], most[1])),
				} {
					if math.Abs(got[way][p][d]-want) > 1e-4 {
						t.Errorf("way %d, proposition %d, %s: got %g, want %g", way, p, doc.ID, got[way][p][d], want)
					}
				}
			}
		}
	}
}

func TestEachPropositionHasItsWinner(t *testing.T) {
	_, corpus, ranking := collection(t, "a tenant may withhold rent", "visas need written reasons", "rent is due", "")
	table, err := Propositions{
		Ranking: ranking, Corpus: corpus, Passage: 10,
		Propositions: query("In FRAGMENT_SUPPRESSED the tenants withhold rents", "reasons for a visa"),
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, table, "proposition.wins", 1, 1, 0, 0)
	expect(t, table, "proposition.coverage", 1, 1, 1.0/3, 0)
	expect(t, table, "proposition.jaccard", 1, 0.5, 0.25, 0)
}

func TestStanding(t *testing.T) {
	lead, votes := contest{{5, 3, 3}, {0, 1, 4}}.standing()
	if !slices.Equal(lead, []float64{2, -2, 3}) || !floats.EqualApprox(votes, []float64{1 + 1.0/3, 1.0/3 + 0.5, 1.0/3 + 1}, 1e-9) {
		t.Errorf("got %v and %v", lead, votes)
	}
}

func TestQuotationsTellTheSourceFromACaseThatQuotesIt(t *testing.T) {
	const rule = "silence alone never proves consent"
	docs, corpus, ranking := collection(t, "We hold that "+rule, "As Abel v. Baker put it, "+rule, "consent alone")
	docs.Items[0].Year, docs.Items[1].Year = 1990, 1980
	table, err := Quotations{Ranking: ranking, Corpus: corpus, Dates: &docs, Queries: query("<FRAGMENT_SUPPRESSED> has: “" + rule + "”")}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	shared := math.Asinh(3.0 / 2) // three runs of three words, between two cases
	for _, name := range []string{"longest", "quoted", "after_marker"} {
		expect(t, table, "quotation."+name, shared, shared, 0)
	}
	expect(t, table, "quotation.own", shared, 0, 0)
	expect(t, table, "quotation.fresh", math.Asinh(3), 0, 0)
	expect(t, table, "quotation.oldest", 0, math.Asinh(3), 0)
}

func TestOverlap(t *testing.T) {
	_, corpus, ranking := collection(t, "lease rent", "visa border")
	table, err := Overlap{Ranking: ranking, Corpus: corpus, Queries: query("rents", "the lease"), Ends: 1}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, table, "lexical.cosine", 1, -1)
	expect(t, table, "lexical.same_case", 1, 0)
}

func TestVectors(t *testing.T) {
	n := Vectors{
		Ranking: ranked(ir.Hit{ID: "a"}, ir.Hit{ID: "b"}), Group: "g", Name: "x", Bins: 2,
		Queries: ir.Vectors{Dim: 2, IDs: []string{"q"}, Starts: []int{0, 2}, Data: []float32{1, 0, 0.6, 0.8}},
		Docs:    ir.Vectors{Dim: 2, IDs: []string{"a", "b"}, Starts: []int{0, 2, 3}, Data: []float32{-1, 0, 1, 0, 0, 1}},
	}
	table, err := n.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, table, "g.x_max", 1, 0.8)
	expect(t, table, "g.x_mean", 0.8, 0.4)
	expect(t, table, "g.x_bin2", 1, 0.5)
	n.Docs.Space = "another"
	if _, err := n.Run(t.Context()); err == nil {
		t.Error("two spaces were mixed")
	}
}

func TestLegal(t *testing.T) {
	n := legalDefaults
	n.Docs, _, n.Ranking = collection(t,
		"Madam Justice Okafor\n[1] The accused appeals under s. 320.14(1) of the Criminal\nCode. Harbour Police Board",
		"Lindqvist J.\n[1] A visa was refused under section 320.14 of the Sample Act and section 7 of that Act.",
		"")
	n.Docs.Items[0].Year, n.Docs.Items[1].Year = 1990, 2010
	n.Queries = query("OKAFOR, J.: An appeal from a conviction by the Harbour Police Board, under section 320.14 of the Criminal Code and section 7 of the Sample Act.")
	n.Queries.Items[0].Year = 2000
	table, err := n.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, table, "metadata.later", 0, 1, 0)
	expect(t, table, "metadata.undated", 0, 0, 1)
	for _, name := range []string{"metadata.same_judge", "metadata.same_domain", "metadata.same_type", "charge.jaccard"} {
		expect(t, table, name, 1, 0, 0)
	}
	expect(t, table, "provision.jaccard", 1.0/2, 1.0/3, 0)
	expect(t, table, "entity.jaccard", 2.0/4, 1.0/3, 0)

	n.Queries = query("")
	if table, err = n.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, table, "metadata.same_judge", 0, 0, 0)
	expect(t, table, "metadata.same_domain", 0, 0, 0)
}
