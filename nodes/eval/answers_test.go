package eval

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"colieeflow/nodes/ir"
)

// The winning Task 3 run of 2026: 75, 6 and 1 questions with one, two and three
// gold articles, 20 articles returned for each, all found, and 78 right answers.
func TestTask3FiguresOf2026(t *testing.T) {
	var (
		articles      ir.Labels
		selected      ir.Ranking
		gold, answers ir.Answers
	)
	for q := range 82 {
		id := fmt.Sprintf("q%02d", q)
		needed := 1 + min(q/75, 1) + q/81
		articles.Queries = append(articles.Queries, ir.Gold{Query: id, Docs: []string{"0", "1", "2"}[:needed]})
		list := ir.List{Query: id}
		for a := range 20 {
			list.Hits = append(list.Hits, ir.Hit{ID: strconv.Itoa(a), Score: float64(-a)})
		}
		selected.Lists = append(selected.Lists, list)
		gold.Items, answers.Items = append(gold.Items, ir.Answer{Query: id, Yes: true}), append(answers.Items, ir.Answer{Query: id, Yes: q >= 4})
	}
	expect := func(m ir.Metrics, err error) func(want ...float64) {
		return func(want ...float64) {
			t.Helper()
			if err != nil || len(m.Items) != len(want) {
				t.Fatal(m, err)
			}
			for i, item := range m.Items {
				if math.Abs(item.Value()-want[i]) > 0.00005 {
					t.Errorf("%s is %v, want %v", item.Name, item.Value(), want[i])
				}
			}
		}
	}
	task3 := Answers{Answers: answers, Labels: gold, Selected: &selected, Articles: &articles}
	expect(Selection{Selected: selected, Labels: articles, Average: "macro"}.Run(t.Context()))(0.2224, 90.0/1640, 1)
	expect(task3.Run(t.Context()))(0.9512, 0.9512, 1)

	// A right answer that lacks one of its three articles no longer counts.
	selected.Lists[81].Hits = selected.Lists[81].Hits[1:]
	expect(task3.Run(t.Context()))(77.0/82, 78.0/82, 81.0/82)

	// Two questions are dropped from the key, and one that stays has no answer.
	dropped := gold.Keep(func(id string) bool { return id != "q00" && id != "q10" })
	expect(Answers{Answers: answers.Keep(func(id string) bool { return id != "q11" }), Labels: dropped}.Run(t.Context()))(76.0 / 80)
}

func TestAMissingAnswerIsNotANo(t *testing.T) {
	m, err := Answers{Labels: ir.NewAnswers([]ir.Answer{{Query: "q", Yes: false}})}.Run(t.Context())
	if err != nil || len(m.Queries) != 1 || m.Items[0].Value() != 0 {
		t.Errorf("got %v, %v", m, err)
	}
}
