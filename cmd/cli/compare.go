package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
)

func (a *app) compareCommand() *cobra.Command {
	var flags tableFlags
	var isolate bool
	cmd := a.pipelineCommand(&cobra.Command{
		Use:   "compare PIPELINE RUN_A RUN_B",
		Short: "List what differs between two runs, and test their difference",
		Long: `List every factor that differs between two runs' graphs, above the tested metric.
With more than one, the comparison is confounded: no gain can be credited to any of
them. --isolate then changes one factor at a time from A. A run may be a grid's cell,
written GRID/CELL. Runs that need models are only listed unless --models is given.`,
		Example: `  colieeflow compare pipelines/task3.yaml run1 run2
  colieeflow compare pipelines/task3.yaml offline ablation/bm25_top_2 --metric f2 --isolate`,
		Args: cobra.ExactArgs(3),
	}, func(ctx context.Context, s *session, args []string) error {
		if len(s.runs) > 0 || args[0] == args[1] {
			return usageErrorf("compare takes two different runs, as arguments and not with --run")
		}
		a, b, start := s.variant(args[0]), s.variant(args[1]), time.Now()
		if err := s.faults.Err(); err != nil {
			return err
		}
		c, err := s.lab(ctx, flags.metric).Compare(a, b, isolate)
		if c == nil {
			return err
		}
		s.quiet = flags.format != "text"
		s.printFactors(c, args)
		if err != nil || c.Table == nil {
			return err
		}
		files := newCollector(c.Result)
		s.result["metric"] = c.Table.Metric
		s.result["runs"] = rowSummaries(c.Table, func(v *engine.Variant) map[string]string {
			if v.Name != a.Name && v.Name != b.Name {
				return map[string]string{}
			}
			return files.write(v, s.outDir)
		})
		if !s.json {
			err = c.Table.Write(s.out, flags.format)
		}
		if c.Remainder != nil {
			s.result["remainder"] = *c.Remainder
			s.printf("Unexplained remainder, from factors acting together: %+.4f\n", *c.Remainder)
		}
		s.summarise(c.Result, start)
		return all(append(files.errs, err)...)
	})
	flags.add(cmd)
	cmd.Flags().BoolVar(&isolate, "isolate", false, "also run A with each factor changed alone")
	return cmd
}

func (s *session) printFactors(c *experiment.Comparison, runs []string) {
	s.result["factors"], s.result["confounded"] = append([]*experiment.Factor{}, c.Factors...), c.Confounded()
	rows := []string{row("factor", runs[0], runs[1])}
	for _, f := range c.Factors {
		rows = append(rows, strings.TrimSuffix(row(f.Name, f.A, f.B, f.Fault), "\t"))
	}
	if len(c.Factors) > 0 {
		s.printRows(rows)
	}
	switch {
	case c.Confounded():
		s.printf("The comparison is confounded: the runs differ in %d factors, so a difference cannot be credited to any one.\n\n", len(c.Factors))
	case len(c.Factors) == 1:
		s.printf("The runs differ in one factor.\n\n")
	default:
		s.printf("The runs differ in nothing that is scored.\n\n")
	}
	if c.Unscored != "" {
		s.console.log.Warn().Msg("the runs were not scored, because " + c.Unscored)
	}
}
