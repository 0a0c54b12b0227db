package cli

import (
	"context"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"colieeflow/cache"
	"colieeflow/engine"
)

func (a *app) cacheCommand() *cobra.Command {
	var dir string
	// with gives a command the cache, which must exist.
	with := func(cmd *cobra.Command, alone bool, do func(context.Context, *cache.Store) error) *cobra.Command {
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			if err := requireCache(dir); err != nil {
				return err
			}
			store, err := a.openCache(cmd.Context(), dir, alone)
			if err != nil {
				return err
			}
			return all(do(cmd.Context(), store), store.Close())
		}
		a.jsonFlag(cmd)
		return cmd
	}
	root := with(&cobra.Command{Use: "cache", Short: "Measure, check, prune, export or import the cache", Example: "  colieeflow cache size"}, false, a.cacheSize)
	cacheFlag(root, &dir)

	var p pruning
	prune := with(&cobra.Command{
		Use:   "prune",
		Short: "Remove step outputs that this program can no longer use",
		Long: `Remove the outputs of other builds of colieeflow, and what killed commands left
behind. Model answers stay unless --answers is given. Pruning waits for running
commands to end.`,
		Example: "  colieeflow cache prune\n  colieeflow cache prune --days 30",
	}, true, func(ctx context.Context, store *cache.Store) error {
		if err := p.apply(ctx, store); err != nil {
			return err
		}
		return a.cacheSize(ctx, store)
	})
	prune.Flags().UintVar(&p.days, "days", 0, "also remove outputs made more than `N` days ago")
	prune.Flags().BoolVar(&p.all, "all", false, "remove every step output")
	prune.Flags().BoolVar(&p.answers, "answers", false, "remove every model answer, trained weight and checkpoint")

	root.AddCommand(prune, a.exportCommand(), a.importCommand(&dir),
		with(&cobra.Command{Use: "size", Short: "Say how much the cache holds", Example: "  colieeflow cache size"}, false, a.cacheSize),
		with(&cobra.Command{Use: "check", Short: "Read the whole cache and report damage", Example: "  colieeflow cache check"}, false,
			func(_ context.Context, store *cache.Store) error {
				faults := store.Check()
				if a.result["ok"] = len(faults) == 0; len(faults) == 0 {
					a.printf("%s is sound\n", store.Dir())
				}
				return all(faults...)
			}),
	)
	return root
}

func requireCache(dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return usageErrorf("there is no cache at %s", dir)
	}
	return nil
}

func (a *app) cacheSize(_ context.Context, store *cache.Store) error {
	u, err := store.Usage()
	if err != nil {
		return err
	}
	a.result["dir"], a.result["size"] = store.Dir(), u
	size := func(n int64) string { return humanize.Bytes(uint64(n)) }
	a.printf("%s\n%d step outputs, %s\n%d model answers, %s\nwork in progress, %s\n",
		store.Dir(), u.Steps, size(u.StepBytes), u.Answers, size(u.AnswerBytes), size(u.OtherBytes))
	return nil
}

// pruning holds the flags of `cache prune`.
type pruning struct {
	days         uint
	all, answers bool
}

func (p *pruning) apply(ctx context.Context, store *cache.Store) error {
	program, err := engine.Program(engine.WithStore(ctx, store))
	if err != nil {
		return err
	}
	before := time.Now().AddDate(0, 0, -int(min(p.days, 36500))).UnixNano()
	// A step's output may point to an answer, such as weights, so it goes with them.
	err = store.Prune(func(r *cache.Record) bool {
		return p.all || p.answers || !engine.MadeBy(r, program) || p.days > 0 && r.Made < before
	})
	if err != nil || !p.answers {
		return err
	}
	return store.PruneAnswers()
}
