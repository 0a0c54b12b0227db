package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/nodes/validate"
)

func (a *app) validateCommand() *cobra.Command {
	var req validate.Request
	cmd := &cobra.Command{
		Use:   "validate --task T --data DIR FILE",
		Short: "Check a submission against COLIEE's rules and the data",
		Long: `Check a submission's format and run tag, that it answers every query, and that
its ids are in the pool. FILE may also be a SystemDescription.txt.

Exit codes: 0 valid, 2 not valid or unreadable.`,
		Example: `  colieeflow validate --task 1 --data examples/task1 out/offline/task1.offline
  colieeflow validate --task 1 --docs task1_test_files --queries task1_test_no_labels.json out/offline/task1.offline`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			req.File = args[0]
			return a.withNotes(cmd.Context(), func(ctx context.Context) error { return a.validate(ctx, req) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Task, "task", "", "the `task`: "+strings.Join(validate.Tasks(), ", "))
	flags.StringVar(&req.Data, "data", "", "a `folder` laid out like the task's example")
	flags.StringVar(&req.Split, "split", "test", "the `split` that the submission answers")
	flags.StringVar(&req.Queries, "queries", "", "the `file` of queries, where it is not under --data")
	flags.StringVar(&req.Docs, "docs", "", "the `path` of the cases or the Civil Code, where it is not under --data")
	flags.StringVar(&req.Cutoff, "cutoff", "", "the `day` before which a system description's models must have been released (Tasks 3 and 4: "+validate.DefaultCutoff+")")
	_ = cmd.MarkFlagRequired("task") // it exists
	_ = cmd.RegisterFlagCompletionFunc("task", cobra.FixedCompletions(validate.Tasks(), cobra.ShellCompDirectiveNoFileComp))
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) validate(ctx context.Context, req validate.Request) error {
	report, err := validate.Check(ctx, req)
	problems := report.Problems
	// One mistake in a writer spoils every line.
	const shown = 20
	if len(problems) > shown {
		problems = append(problems[:shown], engine.BadInput(req.File, 0, "and %d more problems", len(problems)-shown))
	}
	if err = all(append(problems, err)...); err == nil {
		a.printf("%s is valid: %s\n", req.File, report.Summary)
	}
	a.result["ok"] = err == nil
	return err
}
