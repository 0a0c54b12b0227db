package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/nodes/model"
)

func (a *app) exportCommand() *cobra.Command {
	var file, grid string
	cmd := a.pipelineCommand(&cobra.Command{
		Use:   "export FILE [PIPELINE]",
		Short: "Write model answers to a file, for another machine",
		Long: `Write model answers, pinned commits and trained weights to FILE. With a pipeline
and the flags of a finished run, write only what that run needs; without, write
all. No model is called.`,
		Example: `  colieeflow cache export all.zip
  colieeflow cache export run2.zip pipelines/task1.yaml --run run2 --models pipelines/models/small.yaml`,
		Args: cobra.RangeArgs(1, 2),
	}, func(ctx context.Context, s *session, _ []string) error {
		used, err := s.replay(ctx, grid)
		if err != nil {
			return err
		}
		return a.export(s.store, file, used)
	})
	cmd.Flags().StringVar(&grid, "grid", "", "export what the grid `NAME` needs")
	ofRun := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file = args[0]
		// With the arguments swapped, this would be the pipeline.
		if old, err := cache.OpenExport(file); err == nil {
			_ = old.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return usageErrorf("%s exists and is not an export, so it is left as it is: name a new file", file)
		}
		dir := cmd.Flag("cache").Value.String()
		if err := requireCache(dir); err != nil {
			return err
		}
		if len(args) == 2 {
			return ofRun(cmd, args[1:])
		}
		for _, flag := range []string{"run", "grid", "split", "folds", "limit", "set", "models"} {
			if cmd.Flags().Changed(flag) {
				return usageErrorf("--%s needs a pipeline after the file", flag)
			}
		}
		store, err := a.openCache(cmd.Context(), dir, false)
		if err != nil {
			return err
		}
		return all(a.export(store, file, nil), store.Close())
	}
	return cmd
}

// replay runs again the steps that call models, with no call allowed, and returns the answers that they read.
func (s *session) replay(ctx context.Context, grid string) (*cache.Selection, error) {
	plan, err := s.planOrGrid(ctx, grid)
	if err != nil {
		return nil, err
	}
	opts, err := s.options()
	if err != nil {
		return nil, err
	}
	store, err := s.cache(ctx)
	if err != nil {
		return nil, err
	}
	s.models.maxCalls, opts.Again = 0, callsModels
	used := store.Track()
	result, err := plan.Run(s.startModels(ctx), store, opts)
	if err != nil {
		return nil, err
	}
	errs := result.Errors()
	for _, err := range errs {
		if step, _ := errors.AsType[*engine.StepError](err); errors.Is(err, engine.ErrStopped) {
			return nil, usageErrorf("the cache lacks answers that %s needs: finish the run first, or leave out the pipeline to export all that there is", step.Step.Name())
		}
	}
	return used, all(append(errs, ctx.Err())...)
}

func (a *app) export(store *cache.Store, file string, only *cache.Selection) error {
	if err := model.ReplayJournals(store); err != nil {
		return err
	}
	var moved cache.Moved
	opened := false
	err := engine.WriteDurably(file, 0o666, func(w io.Writer) (err error) {
		opened = true
		moved, err = store.Export(w, only)
		return err
	})
	if !opened {
		return usageErrorf("cannot write the export to %s: %w", file, err)
	} else if err != nil {
		return err
	}
	a.reportMoved("wrote %s to %s\n", moved, file)
	return nil
}

func (a *app) reportMoved(format string, m cache.Moved, place string) {
	a.result["moved"] = m
	a.printf(format, fmt.Sprintf("%s answers and %s files of weights", comma(m.Answers), comma(m.Files)), place)
}

func (a *app) importCommand(dir *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "import FILE",
		Short:   "Add the model answers of an export to the cache",
		Example: "  colieeflow cache import run2.zip",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			archive, err := cache.OpenExport(args[0])
			if err != nil {
				return usageErrorf("cannot import %s: %w", args[0], err)
			}
			defer archive.Close()
			store, err := a.openCache(cmd.Context(), *dir, false)
			if err != nil {
				return err
			}
			moved, err := store.Import(archive)
			if errors.Is(err, cache.ErrBadExport) {
				err = usageErrorf("cannot import all of %s: %w", args[0], err)
			}
			if err == nil {
				a.reportMoved("read %s into %s\n", moved, store.Dir())
			}
			if err == nil && moved.Differing > 0 {
				a.console.log.Warn().Msgf("the cache already held other answers or commits for %s of them, and keeps those: to replay the run exactly, import into a new cache", comma(moved.Differing))
			}
			return all(err, store.Close())
		},
	}
	a.jsonFlag(cmd)
	return cmd
}
