package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
	"colieeflow/nodes/eval"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/load"
)

// setMetrics are the metrics that ignore a run's order.
var setMetrics = []string{"f1", "precision", "recall", "f2"}

func (a *app) evalCommand() *cobra.Command {
	var (
		qrels, run string
		names      []string
	)
	cmd := &cobra.Command{
		Use:   "eval --qrels FILE --run FILE",
		Short: "Score a run file against labels",
		Long: `Score a TREC or COLIEE run against TREC qrels or a COLIEE labels file: the JSON
of Tasks 1 and 2, or the XML of Task 3.

f1, precision and recall are over all queries' documents together, and f2 is
averaged over the queries. The ranking metrics are those of trec_eval -c: a
labelled query that the run leaves out scores 0.`,
		Example: `  colieeflow eval --qrels examples/task1/test/labels.json --run out/offline/task1.offline
  colieeflow eval --qrels examples/task1/test/labels.json --run out/offline/ranking.trec --metrics map,ndcg@10 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(names) == 0 {
				names = defaultMetrics()
			}
			return a.withNotes(cmd.Context(), func(ctx context.Context) error {
				metrics, err := scoreRun(ctx, qrels, run, names)
				if err == nil {
					a.printMetrics(names, metrics)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&qrels, "qrels", "", "the labels: TREC qrels, or a COLIEE labels `file`")
	cmd.Flags().StringVar(&run, "run", "", "the results: a TREC or COLIEE run `file`")
	cmd.Flags().StringSliceVar(&names, "metrics", nil, "the `names` to print, of f1, precision, recall, f2, map, mrr, rprec, p@K, recall@K and ndcg@K")
	_, _ = cmd.MarkFlagRequired("qrels"), cmd.MarkFlagRequired("run") // both exist
	a.jsonFlag(cmd)
	return cmd
}

// defaultMetrics has the depths that trec_eval prints.
func defaultMetrics() []string {
	names := slices.Concat(setMetrics, []string{"map", "mrr", "rprec"})
	for _, family := range []string{"p", "recall", "ndcg"} {
		for _, k := range []int{5, 10, 15, 20, 30, 100, 200, 500, 1000} {
			names = append(names, fmt.Sprintf("%s@%d", family, k))
		}
	}
	return names
}

// scoreRun returns the set metrics, and the ranking metrics among names.
func scoreRun(ctx context.Context, qrels, run string, names []string) (map[string]ir.Metric, error) {
	ordered := eval.Ranking{Metrics: slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(setMetrics, name) })}
	if err := ordered.Check(); err != nil && len(ordered.Metrics) > 0 {
		return nil, usageErrorf("--metrics: %w (or %s)", err, strings.Join(setMetrics, ", "))
	}
	labels, labelsErr := load.Qrels{File: engine.Path(qrels)}.Run(ctx)
	ranking, runErr := load.Run{File: engine.Path(run)}.Run(ctx)
	if err := all(labelsErr, runErr); err != nil {
		return nil, err
	}
	scope := eval.Scope{Labels: labels}
	// The micro averages come second, to replace the macro ones of the same name.
	scorers := []engine.Node[ir.Metrics]{
		eval.Selection{Selected: ranking, Scope: scope, Average: "macro"},
		eval.Selection{Selected: ranking, Scope: scope, Average: "micro"},
	}
	if ordered.Ranking, ordered.Scope = ranking, scope; len(ordered.Metrics) > 0 {
		scorers = append(scorers, ordered)
	}
	metrics := map[string]ir.Metric{}
	for _, scorer := range scorers {
		scored, err := scorer.Run(ctx)
		if err != nil {
			return nil, err
		}
		for _, m := range scored.Items {
			metrics[m.Name] = m
		}
	}
	return metrics, nil
}

func (a *app) printMetrics(names []string, metrics map[string]ir.Metric) {
	values := map[string]float64{}
	var rows []string
	for _, name := range names {
		values[name] = metrics[name].Value()
		rows = append(rows, row(name, experiment.Sample{Metric: metrics[name]}.Format()))
	}
	a.printRows(rows)
	a.result["metrics"] = values
}

// withNotes runs nodes outside a pipeline, and logs each distinct note once.
func (a *app) withNotes(ctx context.Context, do func(context.Context) error) error {
	ctx, notes := engine.CollectNotes(ctx)
	err := do(ctx)
	for i, note := range notes() {
		if !slices.Contains(notes()[:i], note) {
			a.console.log.Warn().Msg(note)
		}
	}
	return err
}
