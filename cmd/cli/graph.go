package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) graphCommand() *cobra.Command {
	return a.pipelineCommand(&cobra.Command{
		Use:     "graph PIPELINE",
		Short:   "Print the graph of steps in Graphviz's DOT language",
		Example: "  colieeflow graph pipelines/task1.yaml --run run1,run2 | dot -Tsvg > task1.svg",
		Args:    cobra.ExactArgs(1),
	}, func(_ context.Context, s *session, _ []string) error {
		req := s.request()
		req.WithoutModels = s.modelsFile == ""
		plan, err := s.plan(req)
		if err != nil {
			return err
		}
		var dot strings.Builder
		err = plan.WriteDOT(&dot)
		s.result["dot"] = dot.String()
		s.printf("%s", dot.String())
		return err
	})
}
