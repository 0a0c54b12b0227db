package features

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Legal compares what a query and a candidate say about themselves, in five
// groups. metadata has their years, whether they share a judge, a legal domain and
// a type of case; provision has the overlap of the (Act, section) pairs that they
// cite; charge has the same for offence provisions; entity has the overlap of
// their capitalised spans; structure has their lengths and numbers of paragraphs.
// Nothing unknown counts as a match.
type Legal struct {
	// Ranking gives the rows: each query's candidates.
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`
	// Dates gives the candidates their years, in place of those of Docs.
	Dates *ir.Docs `in:"dates,optional"`

	// Domains maps each legal domain to its keywords, which may be phrases. A case
	// is of the domain whose keywords its opening uses most.
	Domains map[string][]string `param:"domains"`
	// Types does the same for types of case.
	Types map[string][]string `param:"types"`
	// Offences lists the Acts whose provisions are charges, each by the last two
	// words of its title.
	Offences []string `param:"offences"`
}

var legalDefaults = Legal{
	Domains: map[string][]string{
		"immigration": {"immigration", "refugee", "visa", "citizenship", "deportation", "permanent resident"},
		"tax":         {"tax", "taxpayer", "assessment", "excise", "customs", "revenue"},
		"crime":       {"accused", "offence", "conviction", "prosecution", "parole", "inmate"},
		"ip":          {"patent", "trade mark", "trademark", "copyright", "infringement"},
		"labour":      {"employer", "employee", "grievance", "wages", "dismissal", "pension"},
		"property":    {"land", "lease", "tenant", "mortgage", "expropriation"},
		"commerce":    {"contract", "arbitration", "insurance", "cargo", "vessel", "shareholder"},
		"rights":      {"charter", "constitution", "discrimination", "privacy", "aboriginal"},
	},
	Types: map[string][]string{
		"review": {"judicial review", "certiorari", "mandamus", "writ"},
		"appeal": {"appeal", "appellant"},
		"motion": {"motion", "stay", "injunction"},
		"action": {"plaintiff", "defendant", "statement of claim"},
	},
	Offences: []string{"Criminal Code", "Penal Code", "Substances Act", "Firearms Act"},
}

// Check implements engine.Checker.
func (n Legal) Check() error {
	s := lex.Options{}.Scanner()
	for _, keyword := range slices.Concat(append(slices.Concat(sortedValues(n.Domains), sortedValues(n.Types)), n.Offences)...) {
		if len(s.Words(keyword)) == 0 {
			return fmt.Errorf("the keyword %q holds no word", keyword)
		}
	}
	return nil
}

func sortedValues(lists map[string][]string) (values [][]string) {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		values = append(values, lists[name])
	}
	return values
}

// Run implements engine.Node.
func (n Legal) Run(ctx context.Context) (ir.Features, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Features{}, err
	}
	queries, err := n.profiles(ctx, n.Queries)
	if err != nil {
		return ir.Features{}, err
	}
	docs, err := n.profiles(ctx, n.Docs)
	if err != nil {
		return ir.Features{}, err
	}
	if n.Dates != nil {
		for id, p := range docs {
			p.year = 0
			if date := n.Dates.Pieces(id); date != nil {
				p.year = date[0].Year
			}
		}
	}
	names := slices.Concat(
		named("metadata", "later", "age", "undated", "same_judge", "same_domain", "same_type"),
		named("provision", "jaccard", "shared"), named("charge", "jaccard"), named("entity", "jaccard", "cosine"),
		named("structure", "length", "length_ratio", "paragraph_ratio"))
	return pairTable(ctx, n.Ranking, names, func() struct{} { return struct{}{} }, func(_ struct{}, b ir.Block) error {
		q := queries[b.Query]
		candidates := make([]*profile, len(b.Docs))
		for i, id := range b.Docs {
			candidates[i] = docs[id]
		}
		entities := entityCosines(q, candidates)
		for i, d := range candidates {
			dated := flag(q.year != 0 && d.year != 0)
			setRow(b.Row(i),
				dated*flag(d.year > q.year), dated*math.Asinh(float64(q.year-d.year)/10), 1-dated,
				flag(len(common(q.judges, d.judges)) > 0), flag(q.domain != 0 && q.domain == d.domain), flag(q.kind != 0 && q.kind == d.kind),
				jaccard(q.provisions, d.provisions), math.Log1p(float64(len(common(q.provisions, d.provisions)))),
				jaccard(q.charges, d.charges), jaccard(q.entities, d.entities), entities[i],
				d.logLength, -math.Abs(q.logLength-d.logLength), -math.Abs(q.logParagraphs-d.logParagraphs))
		}
		return nil
	})
}

func (n Legal) profiles(ctx context.Context, docs ir.Docs) (map[string]*profile, error) {
	ids, starts := docs.Texts()
	profiles := make(map[string]*profile, len(ids))
	for _, id := range ids {
		profiles[id] = new(profile)
	}
	domains, types := newClassifier(n.Domains), newClassifier(n.Types)
	offences := map[uint64]bool{}
	for _, act := range n.Offences {
		words := strings.Fields(act)
		offences[nameOf(words[max(len(words)-2, 0):]...)] = true
	}
	return profiles, par.With(ctx, len(ids), keywordOptions.Scanner, func(s *lex.Scanner, i int) error {
		text := wholeText(docs.Items[starts[i]:starts[i+1]])
		opening := s.Words(text[:min(len(text), openingBytes)])
		p := profile{
			year: docs.Items[starts[i]].Year, domain: domains.classify(opening), kind: types.classify(opening),
			judges: judges(text), entities: entities(text),
			logLength: math.Log1p(float64(len(text))), logParagraphs: math.Log1p(float64(paragraphs(text))),
		}
		p.provisions, p.charges = provisions(text, offences)
		*profiles[ids[i]] = p
		return nil
	})
}

// entityCosines weighs each of the query's entities by its rarity among the
// candidates. Any other entity gets the mean weight.
func entityCosines(q *profile, candidates []*profile) []float64 {
	shared, holders := make([][]int, len(candidates)), make([]float64, len(q.entities))
	for d, candidate := range candidates {
		shared[d] = common(q.entities, candidate.entities)
		for _, e := range shared[d] {
			holders[e]++
		}
	}
	total := 0.0
	for e, n := range holders {
		idf := math.Log(float64(len(candidates)+1) / (n + 0.5))
		holders[e] = idf * idf
		total += idf * idf
	}
	cosines := make([]float64, len(candidates))
	for d, candidate := range candidates {
		for _, e := range shared[d] {
			cosines[d] += holders[e]
		}
		cosines[d] = ratio(cosines[d], total*math.Sqrt(ratio(float64(len(candidate.entities)), float64(len(q.entities)))))
	}
	return cosines
}

// common returns the places in a of the members that two sorted sets share.
func common(a, b []uint64) (places []int) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := a[i], b[j]
		if x == y {
			places = append(places, i)
		}
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
	}
	return places
}

func jaccard(a, b []uint64) float64 {
	shared := len(common(a, b))
	return ratio(float64(shared), float64(len(a)+len(b)-shared))
}
