package statute

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Groups returns a name for each pair, which it shares with the pairs that give
// it away: the other statements of its exam question (R05-01-A and R05-01-I), a
// repeat of it in another year and, with byArticles, those that quote one of
// its articles. The name comes from the statements alone.
func Groups(pairs []Pair, byArticles bool) []string {
	leader := make([]int, len(pairs))
	find := func(i int) int {
		for leader[i] != i {
			leader[i], i = leader[leader[i]], leader[i]
		}
		return i
	}
	holder := map[string]int{}
	for i, p := range pairs {
		leader[i] = i
		for _, tie := range ties(p, byArticles) {
			j, ok := holder[tie]
			if !ok {
				holder[tie] = i
				continue
			}
			a, b := find(j), find(i)
			if pairs[b].Statement < pairs[a].Statement {
				a, b = b, a
			}
			leader[b] = a
		}
	}
	// Unrelated pairs may test one statement against different articles.
	names, uses := make([]string, len(pairs)), map[string]int{}
	for i, p := range pairs {
		if find(i) == i {
			uses[p.Statement]++
			names[i] = fmt.Sprintf("%.8x-%d", sha256.Sum256([]byte(p.Statement)), uses[p.Statement])
		}
	}
	for i := range pairs {
		names[i] = names[find(i)]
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
