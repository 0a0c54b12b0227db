package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) checkCommand() *cobra.Command {
	return a.pipelineCommand(&cobra.Command{
		Use:   "check PIPELINE",
		Short: "Find every load error in a pipeline, without running it",
		Long: `Check the YAML, the kinds, fields and types, and that the files it names exist.
All runs are checked unless --run names some. Roles are checked when --models is given.`,
		Example: "  colieeflow check pipelines/task1.yaml --models pipelines/models/small.yaml",
		Args:    cobra.ExactArgs(1),
	}, func(_ context.Context, s *session, _ []string) error {
		if len(s.runs) == 0 {
			s.runs = s.file.RunNames()
			s.file.CheckDefaults(&s.faults)
		}
		req := s.request()
		req.WithoutModels = s.modelsFile == ""
		plan, err := s.plan(req)
		if err != nil {
			return err
		}
		s.result["ok"] = true
		s.printf("%s is sound: %d nodes, %d runs, %d steps\n", s.file.Source.Name, len(s.file.Nodes), len(plan.Variants), len(plan.Steps))
		return nil
	})
}
