package ir

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"colieeflow/engine"
)

// Ranking holds scored documents for each query, best first. It is also the
// type of a selection: a ranking that has been cut.
type Ranking struct {
	Lists []List
}

// A List is one query's documents. It may be empty.
type List struct {
	_     struct{} `cbor:",toarray"`
	Query string
	Hits  []Hit
}

// A Hit is a document with its score.
type Hit struct {
	_     struct{} `cbor:",toarray"`
	ID    string
	Score float64
}

func (l List) id() string { return l.Query }

// CompareHits orders by descending score, then descending id, as trec_eval does.
func CompareHits(a, b Hit) int {
	if c := cmp.Compare(b.Score, a.Score); c != 0 {
		return c
	}
	return strings.Compare(b.ID, a.ID)
}

// NewRanking sorts the lists and their hits in place. A score that is not
// finite is an error.
func NewRanking(lists []List) (Ranking, error) {
	slices.SortFunc(lists, byID)
	for _, l := range lists {
		for _, h := range l.Hits {
			if math.IsNaN(h.Score) || math.IsInf(h.Score, 0) {
				return Ranking{}, fmt.Errorf("query %s, document %s: the score is %v", l.Query, h.ID, h.Score)
			}
		}
		slices.SortFunc(l.Hits, CompareHits)
	}
	return Ranking{Lists: lists}, nil
}

// Find returns a query's list.
func (r Ranking) Find(query string) (List, bool) { return find(r.Lists, query) }

// CoveredBy returns an error unless every query and document of the ranking has a text.
func (r Ranking) CoveredBy(queries, docs Docs) error {
	for _, list := range r.Lists {
		if queries.Pieces(list.Query) == nil {
			return fmt.Errorf("the ranking has query %s, which queries lacks", list.Query)
		}
		for _, hit := range list.Hits {
			if docs.Pieces(hit.ID) == nil {
				return fmt.Errorf("the ranking has document %s for query %s, which docs lacks", hit.ID, list.Query)
			}
		}
	}
	return nil
}

// Top returns a copy that has at most k hits in each list, or all when k is 0.
func (r Ranking) Top(k int) Ranking {
	lists := slices.Clone(r.Lists)
	for i, list := range lists {
		if k > 0 {
			list.Hits = list.Hits[:min(k, len(list.Hits))]
		}
		lists[i].Hits = slices.Clone(list.Hits)
	}
	return Ranking{Lists: lists}
}

// Keep implements engine.PerQuery.
func (r Ranking) Keep(keep func(string) bool) Ranking { return Ranking{Lists: kept(r.Lists, keep)} }

// Join implements engine.PerQuery.
func (r Ranking) Join(other Ranking) Ranking { return Ranking{Lists: joined(r.Lists, other.Lists)} }

// FileName implements engine.Exporter.
func (Ranking) FileName(node string) string { return node + ".trec" }

// Export writes a TREC run.
func (r Ranking) Export(w io.Writer) error { return r.WriteTREC(w, "colieeflow") }

// IsColumn reports whether an id can be one column of a line.
func IsColumn(id string) bool {
	return id != "" && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' && (unicode.IsSpace(r) || unicode.IsControl(r)) })
}

// WriteTREC writes a TREC run whose scores read back exactly.
func (r Ranking) WriteTREC(w io.Writer, tag string) error {
	var buf []byte
	for _, l := range r.Lists {
		buf = buf[:0]
		for i, h := range l.Hits {
			if !IsColumn(h.ID) || i == 0 && !IsColumn(l.Query) {
				return engine.BadInput("ids", 0, "query %q, document %q: a run file cannot hold an id with a space", l.Query, h.ID)
			}
			buf = append(append(append(append(buf, l.Query...), " Q0 "...), h.ID...), ' ')
			buf = append(strconv.AppendInt(buf, int64(i+1), 10), ' ')
			buf = append(strconv.AppendFloat(buf, h.Score, 'g', -1, 64), ' ')
			buf = append(append(buf, tag...), '\n')
		}
		if _, err := w.Write(buf); err != nil {
			return err
		}
	}
	return nil
}

// Show prints each query's best hits, or all when there is only one query.
func (r Ranking) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries\n", len(r.Lists))
	for _, l := range r.Lists {
		fmt.Fprintf(w, "%s  %d documents\n", l.Query, len(l.Hits))
		for i, h := range l.Hits {
			if i == 5 && len(r.Lists) > 1 {
				break
			}
			fmt.Fprintf(w, "%5d  %s  %.6g\n", i+1, h.ID, h.Score)
		}
	}
	return nil
}
