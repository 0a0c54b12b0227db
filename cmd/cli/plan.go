package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"colieeflow/engine"
)

func (a *app) planCommand() *cobra.Command {
	var grid string
	cmd := a.pipelineCommand(&cobra.Command{
		Use:   "plan PIPELINE",
		Short: "Say which steps would run, and why",
		Long: `List the steps that are not cached, each with what has changed since it last ran.
A step marked "maybe" runs only if an input comes out different.`,
		Example: "  colieeflow plan pipelines/task1.yaml --set depth=100",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, s *session, _ []string) error {
		plan, err := s.planOrGrid(ctx, grid)
		if err != nil {
			return err
		}
		store, err := s.cache(ctx)
		if err != nil {
			return err
		}
		forecasts, err := plan.Preview(ctx, store)
		if err != nil {
			return err
		}
		s.printForecasts(forecasts)
		return s.estimateModels(ctx, plan, forecasts)
	})
	cmd.Flags().StringVar(&grid, "grid", "", "plan the grid `NAME` in place of the runs")
	return cmd
}

func (s *session) planOrGrid(ctx context.Context, grid string) (*engine.Plan, error) {
	if grid == "" {
		return s.plan(s.request())
	}
	design, err := s.design(s.lab(ctx, ""), grid)
	if err != nil {
		return nil, err
	}
	return design.Plan, nil
}

func (s *session) printForecasts(forecasts []engine.Forecast) {
	type entry struct {
		stepSummary
		Action string `json:"action"`
		Reason string `json:"reason,omitempty"`
	}
	entries := make([]entry, len(forecasts))
	counts := map[string]int{}
	var rows []string
	for i, f := range forecasts {
		e := entry{stepSummary{Node: f.Step.Node, Split: f.Step.Split, Fold: f.Step.Fold, Kind: f.Step.Kind.Name, Cached: f.Cached},
			"run", strings.Join(f.Reasons, "; ")}
		switch {
		case f.Cached:
			e.Action = "cached"
		case len(f.Reasons) == 0:
			names := make([]string, len(f.After))
			for j, in := range f.After {
				names[j] = in.Name()
			}
			e.Action, e.Reason = "maybe", "if "+strings.Join(names, " or ")+" changes"
		}
		if entries[i] = e; !f.Cached && !f.Step.Added() {
			rows = append(rows, row(e.Action, f.Step.Name(), e.Kind, e.Reason))
		}
		counts[e.Action]++
	}
	s.printRows(rows)
	s.result["steps"] = entries
	s.printf("%d steps will run, %d may, %d are cached\n", counts["run"], counts["maybe"], counts["cached"])
}
