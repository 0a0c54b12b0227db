package text

import (
	"testing"

	"colieeflow/nodes/ir"
)

func TestDates(t *testing.T) {
	for text, want := range map[string]int{
		"Appeal No. 2014 of 1979, decided 4 May 1988, from 2 JUNE 1980": 1988,
		"heard August 21st,\n2003 and March 3, 2001":                    2003,
		"in August, 1999; the lease ends on May 1, 2090":                1999,
		"[2004] 2 Rep. 2011, at May 100 2012":                           0,
		"2010":                                                          0,
	} {
		for late, want := range map[bool]int{false: want, true: min(want, 1) * 2014} {
			got, err := Dates{Docs: ir.NewDocs([]ir.Doc{{ID: "a", Text: text, Year: 2014}}), Late: late}.Run(t.Context())
			if err != nil || got.Items[0].Year != want {
				t.Errorf("%q, late %v: got %+v, %v", text, late, got, err)
			}
		}
	}
}

func TestARemovedDateLeavesAQueryUndated(t *testing.T) {
	docs := ir.NewDocs([]ir.Doc{{ID: "q", Text: "Heard DATE_SUPPRESSED, on a lease of 4 May 1988", Year: 1988}})
	if got, err := (Dates{Docs: docs, Late: true}).Run(t.Context()); err != nil || got.Items[0].Year != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
