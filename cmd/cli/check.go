package cli

import (
	"context"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
)

func (a *app) checkCommand() *cobra.Command {
	return a.pipelineCommand(&cobra.Command{
		Use:   "check PIPELINE",
		Short: "Find every load error in a pipeline, without running it",
		Long: `Check the YAML, the kinds, fields and types, and that the files it names exist.
All runs and grids are checked unless --run names some. Roles are checked when --models is given.`,
		Example: "  colieeflow check pipelines/task1.yaml --models pipelines/models/small.yaml",
		Args:    cobra.ExactArgs(1),
	}, func(_ context.Context, s *session, _ []string) error {
		var grids []string
		if len(s.runs) == 0 {
			grids = s.file.Grids.Names()
			s.runs = s.file.RunNames()
			s.file.CheckDefaults(&s.faults)
		}
		req := s.request()
		req.WithoutModels = s.modelsFile == ""
		plan, err := s.plan(req)
		if err != nil {
			return err
		}
		// A grid is checked as it stands: --set may be meant for the runs.
		if len(s.sets) > 0 {
			grids = nil
		}
		if err := s.checkExperiments(req, plan, grids); err != nil {
			return err
		}
		s.result["ok"] = true
		s.printf("%s is sound: %d nodes, %d runs, %d steps\n", s.file.Source.Name, len(s.file.Nodes), len(plan.Variants), len(plan.Steps))
		return nil
	})
}

// checkExperiments checks the grids, and the metrics that they and the pipeline name.
func (s *session) checkExperiments(req engine.Request, plan *engine.Plan, grids []string) error {
	lab := experiment.Lab{File: s.file, Kinds: s.kinds, Request: req}
	lab.Plan = func(req engine.Request) (*engine.Plan, error) { return engine.NewPlan(s.file, s.kinds, req) }
	// Where a report is skipped for want of labels, the metric may be one of its own.
	checkMetric := func(v *engine.Variant, name string) (err error) {
		if (name != "" || s.file.Metric != nil) && len(v.Reports) == len(s.file.Report) {
			_, _, err = lab.Tested(v, name)
		}
		return err
	}
	errs := []error{checkMetric(plan.Variants[0], "")}
	for _, name := range grids {
		design, err := lab.Design(name, "")
		if err == nil {
			err = checkMetric(design.Rows[0].Variants[0], design.Grid.Metric)
		}
		errs = append(errs, err)
	}
	return all(errs...)
}
