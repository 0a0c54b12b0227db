package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
	"colieeflow/engine/reference"
)

func (a *app) describe() ([]engine.Description, error) {
	comments, err := engine.ReadComments(a.sources...)
	return engine.Describe(a.kinds, comments), err
}

func (a *app) kindNames() (names []string) {
	for i := range a.kinds {
		names = append(names, a.kinds[i].Name)
	}
	return names
}

func (a *app) nodesCommand() *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:               "nodes [KIND | FAMILY]",
		Short:             "List the node kinds, or describe some",
		Example:           "  colieeflow nodes\n  colieeflow nodes rerank.bm25\n  colieeflow nodes cutoff",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(a.kindNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, args []string) error {
			list, err := a.describe()
			if err != nil {
				return err
			}
			for _, name := range args {
				list = slices.DeleteFunc(list, func(d engine.Description) bool { return !strings.HasPrefix(d.Name+".", name+".") })
				if len(list) == 0 {
					return usageErrorf("there is no kind %q%s", name, pipeline.Suggest(name, a.kindNames()))
				}
			}
			switch {
			case a.json:
				a.result["kinds"] = list
			case markdown:
				reference.Markdown(a.out, list)
			case len(args) == 0:
				return reference.List(a.out, list)
			default:
				for _, d := range list {
					reference.Page(a.out, d)
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print the reference in Markdown")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of pipeline files, for completion in an editor",
		Long: `Print a JSON Schema of pipeline files. An editor with the YAML language server
uses it for a file that starts with this line:

  # yaml-language-server: $schema=schema.json`,
		Example: "  colieeflow schema > pipelines/schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			list, err := a.describe()
			if err != nil {
				return err
			}
			enc := json.NewEncoder(a.out)
			enc.SetIndent("", " ")
			return enc.Encode(reference.Schema(list))
		},
	}
}
