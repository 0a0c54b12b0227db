package cli

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
)

// tableFlags are those of the commands that print a table of differences.
type tableFlags struct{ metric, format string }

func (f *tableFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.metric, "metric", "", "test the metric `NAME` (default: the grid's or the pipeline's)")
	f.format = "text"
	cmd.Flags().Func("format", "print the table as `FORM`: text, markdown, csv or latex", func(text string) error {
		if f.format = text; experiment.Formats[text] == "" {
			return errors.New("it takes text, markdown, csv or latex; for JSON use --json")
		}
		return nil
	})
}

func (s *session) lab(ctx context.Context, metric string) *experiment.Lab {
	return &experiment.Lab{
		File: s.file, Kinds: s.kinds, Sets: s.overrides, Metric: metric, Plan: s.plan,
		Request: engine.Request{Split: s.split, Folds: s.folds, Limit: s.limit, Outputs: s.outputs},
		Execute: func(plan *engine.Plan) (*engine.Result, error) { return s.execute(ctx, plan) },
	}
}

// design plans a grid, with --run as its base if that is given.
func (s *session) design(lab *experiment.Lab, grid string) (*experiment.Design, error) {
	if len(s.runs) > 1 {
		return nil, usageErrorf("a grid has one base run")
	}
	return lab.Design(grid, strings.Join(s.runs, ""))
}

func (a *app) gridCommand() *cobra.Command {
	var flags tableFlags
	var apply bool
	cmd := a.pipelineCommand(&cobra.Command{
		Use:   "grid PIPELINE GRID",
		Short: "Run an ablation grid and test each cell against its base",
		Long: `Run every cell of a grid, sharing common steps, and print each one's difference
from the base with a 95% interval and a Holm-corrected p-value. Outputs and the
table in every format go under OUT/GRID. --run replaces the grid's base.`,
		Example: `  colieeflow grid pipelines/task1.yaml ablation --folds 3
  colieeflow grid pipelines/task1.yaml ablation --folds 3 --apply`,
		Args: cobra.ExactArgs(2),
	}, func(ctx context.Context, s *session, args []string) error {
		if apply && s.folds == 0 {
			return usageErrorf("--apply needs --folds: a winner must be chosen without the test split")
		}
		lab := s.lab(ctx, flags.metric)
		design, err := s.design(lab, args[0])
		if err != nil {
			return err
		}
		if design.Metric, _, err = lab.Tested(design.Rows[0].Variants[0], design.Grid.Metric); err != nil {
			return err
		}
		dir := filepath.Join(s.outDir, engine.FolderName(args[0]))
		if s.result["runs"], err = s.runDesign(ctx, design, flags.format, dir); err != nil || !apply {
			s.result["base"], s.result["metric"] = design.Rows[0].Name, design.Metric
			return err
		}
		return s.applyWinner(ctx, lab, design, flags.format, filepath.Join(dir, "applied"))
	})
	flags.add(cmd)
	cmd.Flags().BoolVar(&apply, "apply", false, "then run the best cell by cross-validation, and the base, on the default split")
	return cmd
}

// runDesign runs a grid, prints its table and writes that and its outputs into dir.
func (s *session) runDesign(ctx context.Context, d *experiment.Design, format, dir string) (map[string]*runSummary, error) {
	start := time.Now()
	result, err := s.execute(ctx, d.Plan)
	if err == nil {
		err = d.Measure(result)
	}
	if err != nil {
		return map[string]*runSummary{}, err
	}
	c := newCollector(result)
	runs := rowSummaries(&d.Table, func(v *engine.Variant) map[string]string { return c.write(v, dir) })
	for form, ext := range experiment.Formats {
		var text bytes.Buffer
		if c.errs = append(c.errs, d.Write(&text, form)); form == format {
			s.printf("%s", text.Bytes())
		}
		if !c.badInput {
			c.errs = append(c.errs, engine.WriteFile(filepath.Join(dir, "table."+ext), text.Bytes()))
		}
	}
	s.quiet = format != "text"
	s.printf("outputs and tables are in %s\n", dir)
	s.summarise(result, start)
	s.quiet = false
	return runs, all(c.errs...)
}

// rowSummaries gives each row the files of its first seed.
func rowSummaries(t *experiment.Table, write func(*engine.Variant) map[string]string) map[string]*runSummary {
	runs := map[string]*runSummary{}
	for _, row := range t.Rows {
		run := &runSummary{Metrics: row.Scores.Values(), Effect: row.Effect, Change: row.Change, SeedSD: row.SeedSD, Unchanged: row.Unchanged(), Fault: row.Fault}
		for _, v := range slices.Backward(row.Variants) {
			run.Files = write(v)
		}
		runs[row.Name] = run
	}
	return runs
}

// applyWinner runs the best cell of a cross-validated grid on the default split.
func (s *session) applyWinner(ctx context.Context, lab *experiment.Lab, tuned *experiment.Design, format, dir string) error {
	best := tuned.Best()
	s.result["base"], s.result["metric"], s.result["winner"] = tuned.Rows[0].Name, tuned.Metric, best.Name
	lab.Request.Folds, lab.Request.Split = 0, ""
	design, err := lab.Apply(tuned.Grid, best.Name)
	if err != nil {
		return err
	}
	design.Metric = tuned.Metric
	if format == "text" {
		s.printf("\nThe best by cross-validation is %s. On %s:\n", best.Name, design.Plan.Split)
	}
	s.result["applied"], err = s.runDesign(ctx, design, format, dir)
	return err
}
