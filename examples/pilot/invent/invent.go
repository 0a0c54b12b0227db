// Package invent makes up Japanese tort cases for examples and tests, since no
// real ones are public. A model that has learned should find their structure:
//
//   - The parties argue over issues. A claim and a denial on the same issue
//     conflict, and the one with the better evidence is accepted.
//   - Where the evidence is equal, the plaintiff's claim is accepted only if the
//     facts hold an admission by the defendant.
//   - A claim that nobody answers is accepted if it cites a document.
//   - There is a tort if more of the plaintiff's claims are accepted than of the
//     defendant's.
//   - One label in twenty-five is then reversed.
package invent

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
)

// A Case is one record of the Pilot's JSON Lines.
type Case struct {
	Version   string  `json:"version"`
	ID        string  `json:"tort_id"`
	Facts     []Fact  `json:"undisputed_facts"`
	Plaintiff []Claim `json:"plaintiff_claims"`
	Defendant []Claim `json:"defendant_claims"`
	Decision  *bool   `json:"court_decision"`
}

// A Fact is undisputed.
type Fact struct {
	ID   string `json:"id"`
	Text string `json:"description"`
}

// A Claim is one party's argument.
type Claim struct {
	Fact
	Accepted *bool `json:"is_accepted"`
	// Issue is what the claim is about. It is not written.
	Issue int `json:"-"`
}

// An Inventor makes cases from a seed.
type Inventor struct {
	rng *rand.Rand
	// Filler is the number of neutral sentences added to each text, to give it a
	// realistic length.
	Filler int
	cases  int
}

// New returns an Inventor.
func New(seed uint64) *Inventor { return &Inventor{rng: rand.New(rand.NewPCG(seed, 0))} }

func (g *Inventor) pick(from []string) string { return from[g.rng.IntN(len(from))] }

func (g *Inventor) noisy(label bool) *bool {
	label = label != (g.rng.IntN(25) == 0)
	return &label
}

func (g *Inventor) padded(text string) string {
	for range g.Filler {
		text += g.date() + "、" + g.pick(background)
	}
	return text
}

func (g *Inventor) date() string {
	return "令和" + strconv.Itoa(2+g.rng.IntN(5)) + "年" + strconv.Itoa(1+g.rng.IntN(12)) + "月" + strconv.Itoa(1+g.rng.IntN(28)) + "日"
}

func (g *Inventor) argument(issue, party, strength int) string {
	return g.padded(g.pick(evidence[strength]) + "、" + g.pick(issues[issue][party]))
}

// Cases returns n more cases. Most have a few claims a party; a few have none,
// and one in two hundred has dozens.
func (g *Inventor) Cases(n int) []Case {
	cases := make([]Case, n)
	for i := range cases {
		size := 1 + g.rng.IntN(4) + g.rng.IntN(4)
		switch g.rng.IntN(200) {
		case 0:
			size = 10 + g.rng.IntN(100)
		case 1, 2:
			size = 0
		}
		cases[i] = g.Case(size)
	}
	return cases
}

// Case returns a case in which the parties make points times a claim, a denial or both.
func (g *Inventor) Case(points int) Case {
	c := Case{Version: "invented", ID: strconv.Itoa(g.cases), Facts: []Fact{}}
	g.cases++
	for range g.rng.IntN(3) {
		c.Facts = append(c.Facts, Fact{Text: g.padded(g.date() + "、" + g.pick(background))})
	}
	admitted := g.rng.IntN(2) == 0
	if admitted {
		c.Facts = slices.Insert(c.Facts, g.rng.IntN(len(c.Facts)+1), Fact{Text: g.pick(admissions)})
	}
	for i := range c.Facts {
		c.Facts[i].ID = strconv.Itoa(i)
	}

	claims, lead := [2][]Claim{{}, {}}, 0
	order := g.rng.Perm(len(issues))
	// One party tends to be better prepared throughout, as in real cases.
	favoured := g.rng.IntN(2)
	for point := range points {
		issue := order[point%len(order)]
		var strength [2]int
		for party := range strength {
			if strength[party] = g.rng.IntN(3); g.rng.IntN(2) == 0 {
				strength[party] = 2 - 2*(party^favoured)
			}
		}
		wins := strength[0] > strength[1] || strength[0] == strength[1] && admitted
		accepted, silent := [2]bool{wins, !wins}, g.rng.IntN(10)
		if silent < 2 {
			accepted = [2]bool{strength[0] == 2, strength[1] == 2}
		}
		for party := range claims {
			if party == silent {
				continue
			}
			if accepted[party] {
				lead += 1 - 2*party
			}
			claims[party] = append(claims[party], Claim{Fact{Text: g.argument(issue, party, strength[party])}, g.noisy(accepted[party]), issue})
		}
	}
	for _, list := range claims {
		g.rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		for i := range list {
			list[i].ID = strconv.Itoa(i)
		}
	}
	c.Plaintiff, c.Defendant, c.Decision = claims[0], claims[1], g.noisy(lead > 0)
	return c
}

// Pair returns two arguments: a claim and its denial if conflict is set, and
// otherwise a claim and the denial of something else.
func (g *Inventor) Pair(conflict bool) (a, b string) {
	issue := g.rng.Perm(len(issues))
	if conflict {
		issue[1] = issue[0]
	}
	return g.argument(issue[0], 0, g.rng.IntN(3)), g.argument(issue[1], 1, g.rng.IntN(3))
}

// Write writes the cases as JSON Lines, with their labels or with nulls.
func Write(w io.Writer, cases []Case, labelled bool) error {
	enc := json.NewEncoder(w)
	for _, c := range cases {
		if !labelled {
			c.Decision, c.Plaintiff, c.Defendant = nil, blank(c.Plaintiff), blank(c.Defendant)
		}
		if err := enc.Encode(c); err != nil {
			return err
		}
	}
	return nil
}

func blank(claims []Claim) []Claim {
	claims = slices.Clone(claims)
	for i := range claims {
		claims[i].Accepted = nil
	}
	return claims
}
