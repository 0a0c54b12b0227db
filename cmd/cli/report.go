package cli

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
	"colieeflow/experiment/report"
)

func (a *app) reportCommand() *cobra.Command {
	var grids []string
	var metric string
	cmd := a.pipelineCommand(&cobra.Command{
		Use:   "report PIPELINE",
		Short: "Write one HTML page about some runs, which works offline",
		Long: `Run what is not cached and write OUT/PIPELINE.html: metrics with intervals, ablation
effects, recall curves, where the gold was lost, a searchable view of each query, the
graph of steps, and what produced it all. The page quotes your data.

The grid called ablation is included when its base is the first run and the split has
labels. --grid names others, and --grid "" leaves it out.`,
		Example: `  colieeflow report pipelines/task1.yaml --folds 3
  colieeflow report pipelines/task1.yaml --grid ""`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, s *session, _ []string) error {
		start, lab := time.Now(), s.lab(ctx, metric)
		page, result, err := report.Build(lab, s.request().Variants, Version())
		if err != nil {
			return err
		}
		if len(page.Errors) > 0 {
			return all(page.Errors...)
		}
		page.Evaluated = s.evaluated(result.Plan)
		failed, err := s.addGrids(lab, page, grids, result.Plan.Variants[0])
		if err != nil {
			return err
		}
		html, err := page.HTML()
		path := filepath.Join(s.outDir, strings.TrimSuffix(page.Title, filepath.Ext(page.Title))+".html")
		if err == nil {
			err = engine.WriteFile(path, html)
		}
		if err != nil {
			return err
		}
		s.result["report"] = path
		s.printf("wrote %s\n", path)
		s.summarise(result, start)
		return all(failed...)
	})
	cmd.Flags().StringSliceVar(&grids, "grid", nil, "plot the grids `A,B` (default: ablation)")
	cmd.Flags().StringVar(&metric, "metric", "", "test the metric `NAME` (default: the grid's or the pipeline's)")
	return cmd
}

// addGrids runs the grids, or the default one if names is nil, and plots them.
// It returns the steps that failed, whose cells the page marks.
func (s *session) addGrids(lab *experiment.Lab, page *report.Page, names []string, first *engine.Variant) (failed []error, err error) {
	const usual = "ablation"
	asked := names != nil
	if grid := s.file.Grids.Get(usual); !asked && grid != nil && len(first.Reports) == len(s.file.Report) {
		if base := grid.Get("base"); base == nil || base.Text == first.Name {
			names = []string{usual}
		}
	}
	for _, name := range names {
		design, err := lab.Design(name, "")
		if err == nil {
			design.Metric, _, err = lab.Tested(design.Rows[0].Variants[0], design.Grid.Metric)
		}
		if err != nil && !asked {
			s.console.log.Warn().Msg("the grid " + name + " is left out: " + firstLine(err.Error()))
			continue
		} else if err != nil {
			return nil, err
		}
		result, err := lab.Execute(design.Plan)
		if err == nil {
			err = design.Measure(result)
		}
		if err != nil {
			return nil, err
		}
		page.AddTable("Grid "+name, &design.Table)
		failed = append(failed, result.Errors()...)
	}
	return failed, nil
}
