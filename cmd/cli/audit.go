package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/experiment"
)

func (a *app) auditCommand() *cobra.Command {
	return a.pipelineCommand(&cobra.Command{
		Use:   "audit PIPELINE",
		Short: "Look for what could distort scores: duplicates, overlap with training, lost gold",
		Long: `Examine the data of every split: repeated texts, texts that are also in training,
undated cases, labels for each query, and the gold that each filter loses. If some
evaluated queries also occur in training, the run is scored on those and on the
others apart.`,
		Example: "  colieeflow audit pipelines/task1.yaml",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, s *session, _ []string) error {
		variants := s.request().Variants
		if len(variants) > 1 {
			return usageErrorf("audit takes one run")
		}
		if err := s.faults.Err(); err != nil {
			return err
		}
		audit, err := s.lab(ctx, "").Audit(variants[0])
		if audit == nil {
			return err
		}
		s.printAudit(audit)
		return all(append(audit.Errors, err)...)
	})
}

func (s *session) printAudit(audit *experiment.Audit) {
	s.result["findings"] = append([]experiment.Finding{}, audit.Findings...)
	var rows []string
	for _, f := range audit.Findings {
		if len(f.Examples) > 0 {
			f.Message += " (" + strings.Join(f.Examples[:min(len(f.Examples), 3)], "; ") + ")"
		}
		rows = append(rows, row(f.Check, engine.Place{Node: f.Node, Split: f.Split}.String(), f.Message))
	}
	if audit.Seen != nil {
		s.result["seen"], s.result["unseen"] = audit.Seen.Values(), audit.Unseen.Values()
		rows = append(rows, "", row("metric", "seen", "unseen"))
		for _, seen := range audit.Seen {
			rows = append(rows, row(seen.Name, seen.Format(), audit.Unseen.Format(seen.Name)))
		}
	}
	s.printRows(rows)
}
