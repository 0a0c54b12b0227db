package load

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func FuzzTextTable(f *testing.F) {
	f.Add("id\ttext\tyear\na\t\"x\ny\"\t1990\n")
	f.Add(`{"id": 1, "text": "x"}`)
	f.Fuzz(func(t *testing.T, text string) {
		items, err := parseTextTable("f", text)
		if err != nil {
			nodetest.WantBadInput(t, err, "f:")
		} else if ids, _ := ir.NewDocs(items).Texts(); len(ids) != len(items) || ids[0] == "" {
			t.Errorf("the ids are empty or repeated: %v", items)
		}
	})
}

func FuzzQrelsAndLabels(f *testing.F) {
	f.Add("q 0 a 2\nq 0 b 1\n")
	f.Add(`{"1.txt": ["3", "2.txt"], "2": "1, 3"}`)
	f.Fuzz(func(t *testing.T, text string) {
		labels, err := parseQrels("f", text)
		if err != nil {
			nodetest.WantBadInput(t, err, "f:")
		}
		for _, g := range labels.Queries {
			if _, ok := labels.Find(g.Query); !ok || !slices.IsSorted(g.Docs) || g.Grades != nil && len(g.Grades) != len(g.Docs) {
				t.Errorf("malformed labels: %v", labels)
			}
		}
	})
}

func FuzzRun(f *testing.F) {
	f.Add("q Q0 a 1 0.5 t\nq Q0 b 2 1e3\n")
	f.Add("/* c */\n1 2 t\n1 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		run, err := parseRun(t.Context(), "f", text)
		if err != nil {
			nodetest.WantBadInput(t, err, "f:")
		}
		for _, l := range run.Lists {
			seen := map[string]bool{}
			for _, h := range l.Hits {
				seen[h.ID] = true
			}
			if len(seen) != len(l.Hits) || !slices.IsSortedFunc(l.Hits, ir.CompareHits) {
				t.Errorf("malformed list: %v", l)
			}
		}
	})
}

func FuzzPairs(f *testing.F) {
	f.Add("type\tt2\tt1\n1\t\"a\nb\"\tc\n")
	f.Add("a\tb\t0.0\t\n")
	f.Fuzz(func(t *testing.T, text string) {
		pairs, err := parsePairs("f", text)
		if err != nil {
			nodetest.WantBadInput(t, err, "f:")
		} else if texts, _ := pairs.Texts(); texts[0] == "" {
			t.Errorf("an argument is empty: %v", pairs)
		}
	})
}

// A header that is accepted accounts for the whole file, so it cannot ask for more memory than that.
func FuzzNPYHeader(f *testing.F) {
	f.Add(npyFile("<f4", "False", "1, 2", []float32{1, 2}))
	f.Add(npyFile(">f8", "True", "2, 1,", []float64{1, 2}))
	f.Fuzz(func(t *testing.T, file string) {
		r := strings.NewReader(file)
		if h, err := readNPYHeader(r, r.Size()); err == nil && (h.rows < 1 || h.rows > len(file) || h.cols > len(file) || h.rows*h.cols*h.width != r.Len()) {
			t.Errorf("%+v, with %d bytes left", h, r.Len())
		}
	})
}

func FuzzYearAgainstRegexp(f *testing.F) {
	f.Add("1 1999 a2001 12345 T-2019-98 2003")
	digits := regexp.MustCompile(`[0-9]+`)
	f.Fuzz(func(t *testing.T, text string) {
		want := 0
		for _, at := range digits.FindAllStringIndex(text, -1) {
			year, _ := strconv.Atoi(text[at[0]:at[1]])
			if at[1]-at[0] == 4 && year >= earliestYear && year <= 2026 && standsAsYear(text, at[0], at[1]) {
				want = max(want, year)
			}
		}
		if got := largestYear(text, 2026); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}
