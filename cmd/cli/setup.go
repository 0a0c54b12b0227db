package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v4"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

func (a *app) setupCommand() *cobra.Command {
	var modelsFile, cacheDir string
	cmd := &cobra.Command{
		Use:   "setup [ROLE]...",
		Short: "Fetch the Python worker and the local models, for a machine with no network",
		Long: `Install the Python environment of the local backend. With --models, also download
each local model, or those of the roles named, and pin its commit in the cache.
A run does all this on first need, so setup is only for runs that will have no network.`,
		Example: "  colieeflow setup --models pipelines/models/small.yaml\n  colieeflow setup --models pipelines/models/paper.yaml embed_a rerank_a",
	}
	cmd.Flags().StringVar(&modelsFile, "models", "", "the `FILE` that maps roles to models")
	cacheFlag(cmd, &cacheDir)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if modelsFile == "" && len(names) > 0 {
			return usageErrorf("setup takes roles of a models file: name the file with --models")
		}
		store, err := a.openCache(cmd.Context(), cacheDir, false)
		if err != nil {
			return err
		}
		hub := model.NewHub(-1)
		err = a.setup(model.WithHub(engine.WithStore(cmd.Context(), store), hub), modelsFile, names)
		return all(err, hub.Close(), store.Close())
	}
	return cmd
}

func (a *app) setup(ctx context.Context, modelsFile string, names []string) error {
	if modelsFile == "" {
		if err := model.InstallWorker(ctx); err != nil {
			return err
		}
		a.printf("the worker is installed; name a file with --models to fetch its models too\n")
		return nil
	}
	roles, err := loadRoles(ctx, modelsFile, names)
	if err != nil {
		return err
	}
	var errs []error
	for _, r := range roles {
		if r.Backend != model.Local {
			a.printf("%s: nothing to fetch for the %s backend\n", r, r.Backend)
			continue
		}
		a.console.log.Info().Msgf("%s: fetching %s", r, r.Name)
		if commit, err := r.Fetch(ctx); err != nil {
			errs = append(errs, fmt.Errorf("model %s: %w", r, err))
		} else {
			a.printf("%s: %s is ready (%s)\n", r, r.Name, cmp.Or(commit, "a folder"))
		}
	}
	return all(errs...)
}

// A roleList is a node that names roles. Planning it decodes and checks them as a run would.
type roleList struct {
	Roles []*model.Role `param:"roles"`
}

func (roleList) Run(context.Context) (ir.Text, error) { return ir.Text{}, nil }

// loadRoles returns the named roles of a models file, or all of them.
func loadRoles(ctx context.Context, modelsFile string, names []string) ([]*model.Role, error) {
	var entries map[string]any
	text, _ := os.ReadFile(modelsFile)
	_ = yaml.Unmarshal(text, &entries) // pipeline.Load reports any fault, with its place
	known := slices.Sorted(maps.Keys(entries))
	for _, name := range names {
		if len(known) > 0 && !slices.Contains(known, name) {
			return nil, usageErrorf("%s has no role %q%s", modelsFile, name, pipeline.Suggest(name, known))
		}
	}
	if len(names) == 0 {
		names = known
	}
	dir, err := engine.Store(ctx).TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	list, _ := json.Marshal(append([]string{}, names...)) // strings always encode
	path := filepath.Join(dir, "setup")
	if err := os.WriteFile(path, fmt.Appendf(nil, "{nodes: {setup: {use: setup, roles: %s}}, output: setup}", list), 0o666); err != nil {
		return nil, err
	}
	file, err := pipeline.Load(path, modelsFile)
	if err != nil {
		return nil, err
	}
	var faults pipeline.Diagnostics
	plan, err := engine.NewPlan(file, []engine.Kind{engine.Define("setup", roleList{})}, engine.Request{Variants: []pipeline.Variant{file.Run("", &faults)}})
	if err != nil {
		return nil, err
	}
	return plan.Steps[0].Config().(roleList).Roles, nil
}
