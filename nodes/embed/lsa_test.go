package embed

import (
	"math"
	"testing"

	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/ir"
)

func TestLSAJoinsWordsThatOccurTogether(t *testing.T) {
	fit := fitLSADefaults
	fit.Dim = 2
	fit.Docs = ir.NewDocs([]ir.Doc{
		{ID: "a", Text: "tenant lease rent"}, {ID: "a", Text: "landlord lease rent"},
		{ID: "b", Text: "refugee visa border"}, {ID: "b", Text: "asylum visa border"}, {ID: "c"},
	})
	model, err := fit.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	texts := ir.NewDocs([]ir.Doc{{ID: "0", Text: "Tenants"}, {ID: "1", Text: "landlord"}, {ID: "2", Text: "asylum"}, {ID: "3", Text: "unheard"}})
	v, err := LSA{Model: model, Docs: texts}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{1, 1, 0, 0} {
		if got := float64(mat.Dot(v.Rows(0), v.Rows(i))); math.Abs(got-want) > 1e-3 {
			t.Errorf("the cosine with %q is %g, want %g", texts.Items[i].Text, got, want)
		}
	}
	fit.Docs = texts
	if other, err := fit.Run(t.Context()); err != nil || other.Space == model.Space {
		t.Errorf("another collection gives the space %s, %v", other.Space, err)
	}
}
