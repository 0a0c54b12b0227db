package statute

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"colieeflow/nodes/internal/linked"
)

// Groups returns a name for each pair, which it shares with the pairs that give
// it away: the other statements of its exam question (R05-01-A and R05-01-I), a
// repeat of it in another year and, with byArticles, those that quote one of
// its articles. The name comes from the statements alone.
func Groups(pairs []Pair, byArticles bool) []string {
	// A pair's key is its place in the order of the statements.
	order := make([]int, len(pairs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(pairs[a].Statement, pairs[b].Statement) })
	sets, holder := linked.Sets[int]{}, map[string]int{}
	for key, i := range order {
		for _, tie := range ties(pairs[i], byArticles) {
			if other, ok := holder[tie]; ok {
				sets.Link(other, key)
			}
			holder[tie] = key
		}
	}
	// Unrelated pairs may test one statement against different articles.
	names, uses := make([]string, len(pairs)), map[string]int{}
	for key, i := range order {
		if least := sets.Least(key); least != key {
			names[i] = names[order[least]]
			continue
		}
		statement := pairs[i].Statement
		uses[statement]++
		names[i] = fmt.Sprintf("%.8x-%d", sha256.Sum256([]byte(statement)), uses[statement])
	}
	return names
}

// ties returns strings of which related pairs have one in common.
func ties(p Pair, byArticles bool) []string {
	var found []string
	if strings.Count(p.ID, "-") >= 2 {
		found = append(found, "question "+p.Year+" "+p.ID[:strings.LastIndexByte(p.ID, '-')])
	}
	whole := []string{"pair", p.Statement}
	for _, a := range p.Articles {
		whole = append(whole, a.Number, a.Body)
		if byArticles {
			found = append(found, "article "+a.Number+" "+a.Body)
		}
	}
	return append(found, strings.Join(whole, "\n"))
}
