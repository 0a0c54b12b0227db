package llm

import (
	"context"
	"fmt"
	"slices"

	"colieeflow/nodes/ir"
)

// ReadDocs takes the first readable list of documents from each reply, such as
// "Articles: 9-2, 10", with no model call. It answers Yes or No for each
// document that the prompt offered, so that lists can be put to a vote, and
// llm.accepted makes a selection of them. A list that is empty, or names a
// document that was not offered, is unreadable.
type ReadDocs struct {
	Replies ir.Replies `in:"replies"`

	// Fallback stands in for an unreadable reply: all the offered documents, or
	// the first. eval.fallbacks counts its uses.
	Fallback string `param:"fallback" enum:"fail,all,first"`
	Voting
}

// Check implements engine.Checker.
func (n ReadDocs) Check() error { return n.check() }

// Run implements engine.Node.
func (n ReadDocs) Run(ctx context.Context) (ir.Answers, error) {
	var (
		items []ir.Answer
		lost  unreadable
	)
	for _, reply := range n.Replies.Items {
		if err := ctx.Err(); err != nil {
			return ir.Answers{}, err
		}
		if len(reply.Offered) == 0 {
			return ir.Answers{}, fmt.Errorf("the prompt for %s offered no documents to choose from", ir.ItemName(reply.Query, reply.Doc))
		}
		answers := make([]ir.Answer, len(reply.Offered))
		for _, attempts := range reply.Samples {
			ids, ok := first(&lost, reply, attempts, func(text string) ([]string, error) { return chosen(text, reply.Offered) })
			if !ok {
				if ids = reply.Offered; n.Fallback == "first" {
					ids = ids[:1]
				}
				// One document bears the count, so that a reply counts once.
				answers[0].Fallbacks++
			}
			for i, id := range reply.Offered {
				answers[i].Votes = append(answers[i].Votes, ir.Vote{Yes: slices.Contains(ids, id)})
			}
		}
		for i, id := range reply.Offered {
			answers[i].Query, answers[i].Doc = reply.Query, id
			if err := n.settle(&answers[i]); err != nil {
				return ir.Answers{}, err
			}
		}
		items = append(items, answers...)
	}
	return ir.NewAnswers(items), lost.report(ctx, n.Fallback)
}
