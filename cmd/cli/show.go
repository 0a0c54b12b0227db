package cli

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"colieeflow/engine"
)

func (a *app) showCommand() *cobra.Command {
	var ids []string
	var raw bool
	cmd := a.pipelineCommand(&cobra.Command{
		Use:   "show PIPELINE NODE",
		Short: "Print any node's output",
		Long: `Print a node's output, running the steps that it needs and that are not cached.
Write NODE@SPLIT for another split than the evaluated one.`,
		Example: `  colieeflow show pipelines/task1.yaml answer
  colieeflow show pipelines/task1.yaml queries@train --raw`,
		Args: cobra.ExactArgs(2),
	}, func(ctx context.Context, s *session, args []string) error {
		req := s.request()
		req.Inspect, req.OnlyInspect = args, true
		if len(req.Variants) > 1 {
			return usageErrorf("show takes one run")
		}
		plan, err := s.plan(req)
		// Below an @ a split is whole, but the evaluated one is limited however it is named.
		if node, split, _ := strings.Cut(args[0], "@"); err == nil && s.limit > 0 && s.folds == 0 && split == plan.Split {
			req.Inspect = []string{node}
			plan, err = s.plan(req)
		}
		if err != nil {
			return err
		}
		result, err := s.execute(ctx, plan)
		if err != nil {
			return err
		}
		if err := all(result.Errors()...); err != nil {
			return err
		}
		step := plan.Variants[0].Inspected[0].Step
		value, err := result.Value(step)
		if err == nil && len(ids) > 0 {
			value, err = only(step, value, ids)
		}
		if err != nil {
			return err
		}
		return s.printValue(step, value, raw)
	})
	cmd.Flags().StringSliceVar(&ids, "query", nil, "show only the queries or texts with these `IDS`, in full")
	cmd.Flags().BoolVar(&raw, "raw", false, "print the whole value in its file form")
	return cmd
}

// only cuts a value to some ids, each of which it must have.
func only(step *engine.Step, value any, ids []string) (any, error) {
	missing := slices.Clone(ids)
	value, ok := step.Kind.Keep(value, func(id string) bool {
		missing = slices.DeleteFunc(missing, func(m string) bool { return m == id || m == id+".txt" })
		return slices.Contains(ids, id) || slices.Contains(ids, id+".txt")
	})
	switch {
	case !ok:
		return nil, usageErrorf("--query does not apply to %s, which has no entry for each query", step.Node)
	case len(missing) > 0:
		return nil, usageErrorf("%s has no entry %s", step.Name(), strings.Join(missing, ", "))
	}
	return value, nil
}

func (s *session) printValue(step *engine.Step, value any, raw bool) error {
	shower, canShow := value.(engine.Shower)
	exporter, canExport := value.(engine.Exporter)
	switch {
	case s.json:
		s.result["node"], s.result["type"], s.result["value"] = step.Node, reflect.TypeOf(value).Name(), value
		if canExport {
			var text strings.Builder
			err := exporter.Export(&text)
			s.result["value"] = text.String()
			return err
		}
		return nil
	case canExport && (raw || !canShow):
		return exporter.Export(s.out)
	case canShow:
		return shower.Show(s.out)
	}
	enc := json.NewEncoder(s.out)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}
