package filter_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"colieeflow/nodes/filter"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func candidates(p ir.Pool, row int) (ids []string) {
	for i, id := range p.Docs {
		if p.Rows[row].Has(i) {
			ids = append(ids, id)
		}
	}
	return ids
}

func TestPoolFilters(t *testing.T) {
	docs := ir.NewDocs([]ir.Doc{{ID: "a", Year: 2000}, {ID: "b", Year: 2001}, {ID: "c"}, {ID: "d", Year: 2002}, {ID: "q", Year: 2000}, {ID: "r"}})
	queries := ir.Docs{Items: docs.Items[4:]}
	all, _ := nodetest.Run(t, filter.All{Queries: queries, Docs: docs})
	check := func(want string) func(ir.Pool, string) {
		return func(p ir.Pool, _ string) {
			t.Helper()
			if got := strings.Join(candidates(p, 0), "") + " " + strings.Join(candidates(p, 1), ""); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	check("abcdqr abcdqr")(nodetest.Run(t, filter.All{Queries: queries, Docs: docs, Self: true}))
	check("acr abcdq")(nodetest.Run(t, filter.Year{Pool: all, Queries: queries, Docs: docs, Enabled: true}))
	check("abcr abcdq")(nodetest.Run(t, filter.Year{Pool: all, Queries: queries, Docs: docs, Enabled: true, Slack: 1}))
	check("abcd abcd")(nodetest.Run(t, filter.DropQueries{Pool: all, Queries: queries, Enabled: true}))
	// These also show that the filters above left their input as it was.
	check("abcdr abcdq")(nodetest.Run(t, filter.Year{Pool: all, Queries: queries, Docs: docs}))
	check("abcdr abcdq")(nodetest.Run(t, filter.DropQueries{Pool: all, Queries: queries}))
	check("abcdr abcdq")(nodetest.Run(t, filter.FoldPool{Pool: all, Size: 1}))

	for enabled, want := range map[bool][]ir.Doc{true: docs.Items[:4], false: docs.Items} {
		if got, _ := nodetest.Run(t, filter.Without{Docs: docs, Queries: queries, Enabled: enabled}); !reflect.DeepEqual(got.Items, want) {
			t.Errorf("without, enabled %v: got %v", enabled, got)
		}
	}
}

func TestFoldPool(t *testing.T) {
	var ids []string
	for i := range 100 {
		ids = append(ids, fmt.Sprintf("%02d", i))
	}
	all, _ := nodetest.Run(t, filter.All{Queries: nodetest.Docs("p", "q", "train"), Docs: nodetest.Docs(ids...)})
	pool, _ := nodetest.Run(t, filter.DropQueries{Pool: all, Queries: nodetest.Docs(ids[50:]...), Enabled: true})
	fold := nodetest.Labels("p 01 02; q 03 99")
	cut, _ := nodetest.Run(t, filter.FoldPool{Pool: pool, Labels: &fold, Size: 10, Seed: 1})
	kept := candidates(cut, 0)
	if len(kept) != 10 || !slices.Equal(kept, candidates(cut, 1)) {
		t.Errorf("the fold's queries have %v and %v, want the same 10", kept, candidates(cut, 1))
	}
	for id, want := range map[string]bool{"01": true, "02": true, "03": true, "99": false} {
		if slices.Contains(kept, id) != want {
			t.Errorf("case %s: kept is not %v", id, want)
		}
	}
	if n := len(candidates(cut, 2)); n != 50 {
		t.Errorf("a query outside the fold has %d candidates, want all 50", n)
	}
	if other, _ := nodetest.Run(t, filter.FoldPool{Pool: pool, Labels: &fold, Size: 10, Seed: 2}); slices.Equal(kept, candidates(other, 0)) {
		t.Error("another seed gave the same sample")
	}
	small, notes := nodetest.Run(t, filter.FoldPool{Pool: pool, Labels: &fold, Size: 2})
	if got := candidates(small, 0); !slices.Equal(got, ids[1:4]) || !strings.Contains(notes, "cites 3 cases") {
		t.Errorf("with no room: got %v, notes %q", got, notes)
	}
}
