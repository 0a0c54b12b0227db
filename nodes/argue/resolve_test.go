package argue

import (
	"encoding/xml"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"colieeflow/nodes/ir"
)

// dispute returns the paper's settings over one case, whose claims have the
// given probabilities and are accepted from 0.5. The model finds a tort.
func dispute(plaintiff, defendant []float64, confidence ...float32) Resolve {
	j := ir.Judgment{ID: "7", Tort: true, Probability: 0.6}
	for party, probabilities := range [][]float64{plaintiff, defendant} {
		for i, p := range probabilities {
			j.Claims = append(j.Claims, ir.Claim{Defendant: party == 1, ID: strconv.Itoa(i), Text: "主張"})
			j.Rulings = append(j.Rulings, ir.Ruling{Accepted: p >= 0.5, Probability: p})
		}
	}
	return Resolve{
		Judgments: ir.Judgments{Cases: []ir.Judgment{j}},
		Conflicts: ir.Conflicts{Cases: []ir.ConflictTable{{ID: "7", Columns: len(defendant), Confidence: confidence}}},
		Threshold: 0.5, K: 5, Vote: 0.5, Tie: "defendant",
	}
}

func resolved(t testing.TB, n Resolve) ir.Judgment {
	t.Helper()
	out, err := n.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return out.Cases[0]
}

func accepted(j ir.Judgment) (flags string) {
	for _, r := range j.Rulings {
		flags += map[bool]string{true: "Y", false: "N"}[r.Accepted]
	}
	return flags
}

// With every graph voting, a claim's support is its chance of meeting no real
// attack from a claim at least as probable.
func TestSupportEqualsBruteForce(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		party := rapid.SliceOfN(rapid.SampledFrom([]float64{0.1, 0.4, 0.6, 0.7, 0.9}), 1, 3)
		plaintiff, defendant := party.Draw(rt, "plaintiff"), party.Draw(rt, "defendant")
		pairs := len(plaintiff) * len(defendant)
		confidence := rapid.SliceOfN(rapid.SampledFrom([]float32{0.125, 0.25, 0.5, 0.75, 1}), pairs, pairs).Draw(rt, "confidence")
		n := dispute(plaintiff, defendant, confidence...)
		n.Threshold, n.K = 0, 1<<pairs
		d := resolved(t, n).Debate

		all := slices.Concat(plaintiff, defendant)
		want := make([]float64, len(all))
		for i, p := range all {
			if p >= 0.5 {
				want[i] = 1
			}
		}
		for i, c := range confidence {
			p, q := i/len(defendant), len(plaintiff)+i%len(defendant)
			if all[p] >= all[q] {
				want[q] *= 1 - float64(c)
			}
			if all[q] >= all[p] {
				want[p] *= 1 - float64(c)
			}
			if math.Abs(d.Attacks[i].Weight-float64(c)) > 1e-9 {
				rt.Fatalf("attack %d has weight %g, want its confidence %g", i, d.Attacks[i].Weight, c)
			}
		}
		for i := range want {
			if math.Abs(d.Support[i]-want[i]) > 1e-9 || d.Stands[i] != (want[i] >= 0.5) {
				rt.Fatalf("support %v, stands %v, want %v", d.Support, d.Stands, want)
			}
		}
	})
}

func TestVerdicts(t *testing.T) {
	type p = []float64
	for _, c := range []struct {
		name          string
		node          Resolve
		change        func(*Resolve)
		tort, debated bool
		claims        string
	}{
		{"the more probable claim wins", dispute(p{0.6}, p{0.9}, 0.8), nil, false, true, "YY"},
		{"rationales from the graph", dispute(p{0.6}, p{0.9}, 0.8), func(n *Resolve) { n.Rationales = true }, false, true, "NY"},
		{"an attack must be above the threshold", dispute(p{0.6}, p{0.9}, 0.5), nil, true, false, "YY"},
		{"a winner that the model rejects stays rejected", dispute(p{0.4}, p{0.1}, 0.9), nil, false, true, "NN"},
		{"unattacked claims count", dispute(p{0.6, 0.6, 0.6}, p{0.9}, 0.8, 0, 0), nil, true, true, "YYYY"},
		{"equal claims fell each other, and a tie is the defendant's", dispute(p{0.7}, p{0.7}, 1), nil, false, true, "YY"},
		{"a tie left to the model", dispute(p{0.7}, p{0.7}, 1), func(n *Resolve) { n.Tie = "model" }, true, true, "YY"},
		{"no defendant", dispute(p{0.1}, nil), nil, true, false, "N"},
		{"no claims", dispute(nil, nil), nil, true, false, ""},
	} {
		if c.change != nil {
			c.change(&c.node)
		}
		before := accepted(c.node.Judgments.Cases[0])
		j := resolved(t, c.node)
		if j.Tort != c.tort || (j.Debate != nil) != c.debated || accepted(j) != c.claims {
			t.Errorf("%s: tort %v, debate %v, claims %s", c.name, j.Tort, j.Debate, accepted(j))
		}
		if accepted(c.node.Judgments.Cases[0]) != before {
			t.Errorf("%s: the input was changed", c.name)
		}
	}
}

func TestConflictsOfOtherCasesAreRefused(t *testing.T) {
	if _, err := dispute([]float64{0.6, 0.7}, []float64{0.9}, 0.8).Run(t.Context()); err == nil {
		t.Error("a table of the wrong shape was accepted")
	}
}

func TestPartyRule(t *testing.T) {
	probabilities := func(flags string) (p []float64) {
		for _, flag := range flags {
			p = append(p, map[rune]float64{'Y': 1}[flag])
		}
		return p
	}
	for _, c := range []struct {
		ratio                      float64
		plaintiff, defendant, want string
	}{
		{1.5, "YYYNN", "NNNYY", "YYYYY" + "NNNNN"},
		{1.5, "YYYYNNN", "YN", "YYYYNNN" + "YN"},
		{1.5, "", "NNY", "NNN"},
		{1.5, "Y", "N", "YN"},
		{1, "YN", "YYYYNNN", "YN" + "YYYYYYY"},
		{0, "YYN", "", "YYN"},
	} {
		in := dispute(probabilities(c.plaintiff), probabilities(c.defendant)).Judgments
		out, err := PartyRule{Judgments: in, Ratio: c.ratio}.Run(t.Context())
		if err != nil || accepted(out.Cases[0]) != c.want || !out.Cases[0].Tort || accepted(in.Cases[0]) != c.plaintiff+c.defendant {
			t.Errorf("%+v: got %s, %v", c, accepted(out.Cases[0]), err)
		}
	}
	if (PartyRule{Ratio: 0.5}).Check() == nil {
		t.Error("a ratio below 1 was accepted")
	}
}

func TestExplanation(t *testing.T) {
	n := dispute([]float64{0.6, 0.95}, []float64{0.9, 0.7}, 0.75, 1, 0, 0.1)
	n.Judgments.Cases[0].Claims[0].Text = "<script>alert(1)</script>\x00"
	j := resolved(t, n)
	var b strings.Builder
	j.Explain(&b)
	for _, want := range []string{
		"Case 7, no tort: the attacks leave 1 of the plaintiff's claims standing and 2 of the defendant's",
		"accepted, probability 0.60; falls in the graph, support 0.00",
		"graphs: 0.75 0.25",
		"P0 ◀─┬─ D1  D1 defeats P0 with weight 1.00 (confidence 1.00)\n     └─ D0  D0 defeats P0 with weight 0.75 (confidence 0.75)\n",
	} {
		if !strings.Contains(b.String(), want) {
			t.Errorf("no %q in\n%s", want, b.String())
		}
	}
	var svg struct {
		Titles []string `xml:"g>title"`
	}
	if err := xml.Unmarshal([]byte(j.SVG()), &svg); err != nil || len(svg.Titles) != 6 || !strings.HasPrefix(svg.Titles[2], "<script>") {
		t.Errorf("the drawing should hold two attacks and four claims as text: %q, %v", svg.Titles, err)
	}
}

// BenchmarkResolve takes the largest parties of the official data, with every pair in conflict.
func BenchmarkResolve(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	p, confidence := make([]float64, 130+99), make([]float32, 130*99)
	for i := range p {
		p[i] = rng.Float64()
	}
	for i := range confidence {
		confidence[i] = 0.51 + 0.48*rng.Float32()
	}
	n := dispute(p[:130], p[130:], confidence...)
	for b.Loop() {
		if got := len(resolved(b, n).Debate.Attacks); got != len(confidence) {
			b.Fatalf("%d attacks", got)
		}
	}
}
