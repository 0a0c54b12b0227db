package ir

import (
	"fmt"
	"slices"
	"strings"
)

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

// Whole returns the pieces of a text, with a line break between them.
func (d Docs) Whole(id string) string {
	var texts []string
	for _, piece := range d.Pieces(id) {
		texts = append(texts, piece.Text)
	}
	return strings.Join(texts, "\n")
}
