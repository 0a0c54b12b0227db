package load

import (
	"context"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// GoldArticles reads which articles each Task 3 question needs: those whose
// heading starts a line of <t1>, or the <article> elements of a simple file.
type GoldArticles struct {
	// Code is the pool, in which each article must exist.
	Code *ir.Docs `in:"code,optional"`

	// File is a file or a folder, as for load.questions.
	File engine.NamedPath `param:"file,required,labels,text"`
	Riteval
	// Unknown says what to do about an article that the code lacks, as happens
	// when an old question needs one that has since been deleted: stop with an
	// error, or keep it as gold that no run can find.
	Unknown string `param:"unknown" enum:"error,keep"`
}

// Run implements engine.Node.
func (n GoldArticles) Run(ctx context.Context) (ir.Labels, error) {
	pairs, err := n.pairs(ctx, n.File)
	if err != nil {
		return ir.Labels{}, err
	}
	var labels ir.Labels
	var unknown []string
	for _, p := range pairs {
		var numbers []string
		for _, a := range p.Articles {
			if a.Number == "" {
				continue
			}
			if n.Code != nil && n.Code.Pieces(a.Number) == nil {
				if n.Unknown == "error" {
					return ir.Labels{}, engine.BadInput(p.File, a.Line,
						"question %s needs article %s, which the code does not have: correct it, or set unknown to keep", p.ID, a.Number)
				}
				unknown = append(unknown, a.Number+" of "+p.ID)
			}
			numbers = append(numbers, a.Number)
		}
		if len(numbers) == 0 {
			return ir.Labels{}, engine.BadInput(p.File, p.Line, `question %s names no article: a line of <t1> must start as in "Article 9-2 " or "第九条の二 "`, p.ID)
		}
		slices.Sort(numbers)
		labels.Queries = append(labels.Queries, ir.Gold{Query: p.ID, Docs: slices.Compact(numbers)})
	}
	if len(unknown) > 0 {
		engine.Notef(ctx, "gold articles that are not in the code count as missed: %s", textfile.Some(unknown))
	}
	return labels, nil
}
