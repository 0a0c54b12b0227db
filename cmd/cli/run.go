package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
)

func (a *app) runCommand() *cobra.Command {
	return a.pipelineCommand(&cobra.Command{
		Use:   "run PIPELINE",
		Short: "Run a pipeline, print its metrics and write its outputs",
		Long: `Run the steps that are not cached, print the metrics and write the outputs.
After any stop, the same command carries on.

Exit codes: 0 done, 1 a step failed, 2 bad usage, pipeline or input file,
3 stopped and resumable.`,
		Example: `  colieeflow run pipelines/task1.yaml
  colieeflow run pipelines/task1.yaml --folds 3 --set depth=100
  colieeflow run pipelines/task1.yaml --run run1,run2 --models pipelines/models/small.yaml`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, s *session, _ []string) error {
		plan, err := s.plan(s.request())
		if err != nil {
			return err
		}
		start := time.Now()
		result, err := s.execute(ctx, plan)
		if result == nil {
			return err
		}
		runs, collectErr := s.collect(result)
		s.printRuns(plan, runs)
		s.summarise(result, start)
		return all(err, collectErr)
	})
}

// A runSummary is one run's or cell's part of the result.
type runSummary struct {
	Metrics map[string]float64 `json:"metrics"`
	Files   map[string]string  `json:"files"`
	*experiment.Effect
	Change    string  `json:"change,omitempty"`
	SeedSD    float64 `json:"seed_sd,omitempty"`
	Unchanged bool    `json:"unchanged,omitempty"`
	Fault     string  `json:"fault,omitempty"`

	scores experiment.Scores
}

// A collector writes the outputs of a result, and gathers its errors.
type collector struct {
	result *engine.Result
	errs   []error
	// After a bad input file, earlier outputs stay as they are.
	badInput bool
}

func newCollector(result *engine.Result) *collector {
	errs := result.Errors()
	return &collector{result, errs, exitCode(flatten(all(errs...))) == exitUsage}
}

func (c *collector) write(v *engine.Variant, dir string) map[string]string {
	if !c.badInput {
		files, err := c.result.WriteOutputs(v, dir)
		if c.errs = append(c.errs, err); err == nil {
			return files
		}
	}
	return map[string]string{}
}

// collect reads each run's metrics and writes its outputs. Its error holds those of the steps.
func (s *session) collect(result *engine.Result) (map[string]*runSummary, error) {
	c, runs := newCollector(result), map[string]*runSummary{}
	for _, v := range result.Plan.Variants {
		scores, err := experiment.ReadScores(result, v)
		c.errs = append(c.errs, err)
		runs[v.Name] = &runSummary{Metrics: scores.Values(), Files: c.write(v, s.outDir), scores: scores}
	}
	s.result["runs"] = runs
	return runs, all(c.errs...)
}

// printRuns prints a row for each metric and a column for each run, and then the files.
func (s *session) printRuns(plan *engine.Plan, runs map[string]*runSummary) {
	var metrics []string
	header := s.evaluated(plan)
	for _, v := range plan.Variants {
		header = row(header, v.Name)
		for _, m := range runs[v.Name].scores {
			if !slices.Contains(metrics, m.Name) {
				metrics = append(metrics, m.Name)
			}
		}
	}
	rows := []string{header}
	for _, metric := range metrics {
		cells := []string{metric}
		for _, v := range plan.Variants {
			cells = append(cells, runs[v.Name].scores.Format(metric))
		}
		rows = append(rows, row(cells...))
	}
	if len(metrics) > 0 {
		s.printRows(rows)
	}
	for _, v := range plan.Variants {
		for _, t := range v.Outputs {
			if path, ok := runs[v.Name].Files[t.Node]; ok {
				s.printf("wrote %s\n", path)
			} else {
				s.printf("not written: %s of the run %s\n", t.Node, v.Name)
			}
		}
	}
}

// evaluated says which queries the metrics are over.
func (s *session) evaluated(plan *engine.Plan) string {
	text := cmp.Or(plan.Split, "all queries")
	if s.folds > 0 {
		text += fmt.Sprintf(", %d folds", s.folds)
	}
	if s.limit > 0 {
		text += fmt.Sprintf(", first %d", s.limit)
	}
	return text
}

// A stepSummary is one finished step in the JSON result.
type stepSummary struct {
	Node    string   `json:"node"`
	Split   string   `json:"split"`
	Fold    int      `json:"fold,omitempty"`
	Kind    string   `json:"kind"`
	Cached  bool     `json:"cached"`
	Seconds float64  `json:"seconds"`
	Notes   []string `json:"notes,omitempty"`
}

// summarise counts the steps and the model calls.
func (s *session) summarise(result *engine.Result, start time.Time) {
	steps, ran := make([]stepSummary, 0, len(result.Plan.Steps)), 0
	for _, step := range result.Plan.Steps {
		if o := result.Outcome(step); o.Done() {
			steps = append(steps, stepSummary{step.Node, step.Split, step.Fold, step.Kind.Name, o.Cached, o.Seconds, o.Notes})
			if !o.Cached {
				ran++
			}
		}
	}
	s.result["steps"] = steps
	s.printf("%d steps ran, %d cached", ran, len(steps)-ran)
	if left := len(result.Plan.Steps) - len(steps); left > 0 {
		s.printf(", %d not finished", left)
	}
	s.printf(", in %.2f s\n", time.Since(start).Seconds())
	s.summariseModels()
}
