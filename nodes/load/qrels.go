package load

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Qrels reads relevance judgements. A document is relevant when its grade is
// above 0. A query with no relevant document stays, and scores 0, as in trec_eval.
type Qrels struct {
	// File has TREC lines, "query 0 document grade", or "query document grade".
	// COLIEE's labels are read too: the JSON of Tasks 1 and 2, and the XML of Task 3.
	File engine.Path `param:"file,required,labels,text"`
}

// Run implements engine.Node.
func (n Qrels) Run(ctx context.Context) (ir.Labels, error) {
	text, err := textfile.Read(ctx, string(n.File))
	if err != nil {
		return ir.Labels{}, err
	}
	if startsWith(text, "<") {
		return GoldArticles{File: engine.NamedPath(n.File)}.Run(ctx)
	}
	return parseQrels(string(n.File), text)
}

func parseQrels(path, text string) (ir.Labels, error) {
	if startsWith(text, "{") {
		entries, err := parseLabelEntries(path, text)
		return labelsOf(entries), err
	}
	grades, width := map[string]map[string]int{}, 0
	for line, c := range columnRows(text, queryColumns, docColumns, gradeColumns) {
		if len(c) != 3 && len(c) != 4 {
			return ir.Labels{}, engine.BadInput(path, line, `a judgement is "query 0 document grade", with spaces or tabs between, but this line has %s`, columnCount(c))
		}
		if width != 0 && len(c) != width {
			return ir.Labels{}, engine.BadInput(path, line, "this line has %d columns, and the lines above have %d", len(c), width)
		}
		width = len(c)
		query, doc := textfile.ID(c[0]), textfile.ID(c[width-2])
		grade, ok := wholeNumber(c[width-1])
		if !ok {
			return ir.Labels{}, engine.BadInput(path, line, "the grade %q is not a whole number", c[width-1])
		}
		if grades[query] == nil {
			grades[query] = map[string]int{}
		}
		if earlier, ok := grades[query][doc]; ok && earlier != grade {
			return ir.Labels{}, engine.BadInput(path, line, "query %s, document %s already has the grade %d", query, doc, earlier)
		}
		grades[query][doc] = grade
	}
	if len(grades) == 0 {
		return ir.Labels{}, engine.BadInput(path, 0, "the file holds no judgements")
	}
	return gradedLabels(grades), nil
}
