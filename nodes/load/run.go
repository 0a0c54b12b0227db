package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Run reads a ranking that another system made. A TREC run is ordered by its
// scores, as trec_eval does. A COLIEE run has none, so each document scores
// 1/rank in the order of the file.
type Run struct {
	// File has TREC lines, "query Q0 document rank score tag", or COLIEE lines,
	// "query document tag". The tag may be missing; comment lines are skipped.
	File engine.Path `param:"file,required,text"`
}

// Run implements engine.Node.
func (n Run) Run(ctx context.Context) (ir.Ranking, error) {
	text, err := textfile.Read(ctx, string(n.File))
	if err != nil {
		return ir.Ranking{}, err
	}
	return parseRun(ctx, string(n.File), text)
}

func parseRun(ctx context.Context, path, text string) (ir.Ranking, error) {
	var (
		shape  runShape
		lists  []ir.List
		lines  [][]int // of each list's hits
		places = map[string]int{}
	)
	// Of a TREC line, the second and fourth columns are never read.
	for line, columns := range columnRows(text, queryColumns, queryColumns, docColumns, scoreColumns, scoreColumns) {
		hit, err := shape.hit(columns)
		if err != nil {
			return ir.Ranking{}, engine.BadInput(path, line, "%w", err)
		}
		query := textfile.ID(columns[0])
		i, ok := places[query]
		if !ok {
			i = len(lists)
			places[query], lists, lines = i, append(lists, ir.List{Query: query}), append(lines, nil)
		}
		lists[i].Hits, lines[i] = append(lists[i].Hits, hit), append(lines[i], line)
	}
	if len(lists) == 0 {
		return ir.Ranking{}, engine.BadInput(path, 0, "the file holds no results")
	}
	repeats, seen := 0, map[string]int{}
	for i, l := range lists {
		clear(seen)
		distinct := l.Hits[:0]
		for j, hit := range l.Hits {
			if first, ok := seen[hit.ID]; ok {
				if shape.scored {
					return ir.Ranking{}, engine.BadInput(path, lines[i][j], "query %s already has document %s, on line %d", l.Query, hit.ID, first)
				}
				repeats++
				continue
			}
			if !shape.scored {
				hit.Score = 1 / float64(len(distinct)+1)
			}
			distinct, seen[hit.ID] = append(distinct, hit), lines[i][j]
		}
		lists[i].Hits = distinct
	}
	if repeats > 0 {
		engine.Notef(ctx, "%d lines repeat an earlier line and were counted once", repeats)
	}
	return ir.NewRanking(lists)
}

// A runShape is what the lines so far have shown of a run's format.
type runShape struct {
	known, scored bool
	tag           string
}

func (s *runShape) hit(c []string) (ir.Hit, error) {
	scored := len(c) >= 5
	if len(c) < 2 || len(c) == 4 {
		return ir.Hit{}, fmt.Errorf(`a result is "query Q0 document rank score tag" or "query document tag", with spaces or tabs between, but this line has %s`, columnCount(c))
	}
	if s.known && scored != s.scored {
		return ir.Hit{}, fmt.Errorf("this line has %d columns, which does not fit the lines above", len(c))
	}
	if s.known, s.scored = true, scored; scored {
		score, err := strconv.ParseFloat(c[4], 64)
		if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
			return ir.Hit{}, fmt.Errorf("the score %q is not a number such as 0.25", c[4])
		}
		return ir.Hit{ID: textfile.ID(c[2]), Score: score}, nil
	}
	if strings.HasSuffix(c[0], ",") || strings.HasSuffix(c[0], ";") {
		return ir.Hit{}, errors.New("the columns have commas or semicolons between them: use spaces or tabs")
	}
	if len(c) == 3 {
		// A third column that changes is a score or a rank, and must not be ignored.
		if s.tag != "" && c[2] != s.tag {
			return ir.Hit{}, fmt.Errorf(`the run tag changes from %q to %q: a file holds one run, and scores need the form "query Q0 document rank score tag"`, s.tag, c[2])
		}
		s.tag = c[2]
	}
	return ir.Hit{ID: textfile.ID(c[1])}, nil
}
