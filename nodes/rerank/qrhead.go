package rerank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"colieeflow/nodes/internal/qrhead"
	"colieeflow/nodes/ir"
)

// QRHead rescores each query's candidates by the attention that a language
// model pays them. The candidates and the query form one prompt. A candidate's
// score is the attention that chosen heads pay its tokens from the request at
// the end, less what they pay when the query is "N/A". It may be negative.
//
// The published heads serve for meta-llama/Llama-3.1-8B-Instruct and
// Qwen/Qwen2.5-7B-Instruct. Any other model needs heads or named_heads.
type QRHead struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`
	// Heads come from learn.fit_heads on the same model.
	Heads *ir.Heads `in:"heads,optional"`

	qrhead.Settings
	// NamedHeads lists heads as LAYER-HEAD, counted from 0: "13-18, 8-11".
	NamedHeads string `param:"named_heads"`
}

// Check implements engine.Checker.
func (n QRHead) Check() error {
	if n.Heads != nil && n.NamedHeads != "" {
		return errors.New("give heads or named_heads, not both")
	}
	_, err := qrhead.Parse(n.NamedHeads)
	return err
}

// Run implements engine.Node.
func (n QRHead) Run(ctx context.Context) (ir.Ranking, error) {
	ranking := n.Ranking.Top(n.Depth)
	if err := ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Ranking{}, err
	}
	heads, err := n.heads(ctx)
	if err != nil {
		return ir.Ranking{}, err
	}
	if len(heads) == 0 {
		return ir.Ranking{}, fmt.Errorf("no heads are published for the model of role %s: detect them with learn.fit_heads, and name that node in heads", n.Model)
	}
	lists := slices.DeleteFunc(slices.Clone(ranking.Lists), func(l ir.List) bool { return len(l.Hits) == 0 })
	readings, err := n.Read(ctx, lists, n.Queries, n.Docs, heads)
	if err != nil {
		return ir.Ranking{}, err
	}
	for i, list := range lists {
		for j := range list.Hits {
			list.Hits[j].Score = readings[i].Scores[0][j]
		}
	}
	return ir.NewRanking(ranking.Lists)
}

func (n QRHead) heads(ctx context.Context) ([]ir.Head, error) {
	switch {
	case n.NamedHeads != "":
		return qrhead.Parse(n.NamedHeads)
	case n.Heads == nil:
		return n.Published(), nil
	}
	owner, err := n.Owner(ctx)
	if err == nil && owner != n.Heads.Model {
		err = fmt.Errorf("the heads were detected in another model than that of role %s", n.Model)
	}
	return n.Heads.Items, err
}

var qrHeadDefaults = QRHead{Settings: qrhead.Defaults()}
