package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
	"github.com/spf13/cobra"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// A session is a command that works on a pipeline: its flags, and what they open.
type session struct {
	*app
	runs, sets, outputs []string
	split, modelsFile   string
	folds, limit, jobs  int
	outDir, cacheDir    string
	memory              string
	verify              bool
	models              modelState
	cluster             clusterState

	file *pipeline.File
	// overrides holds the --set flags, and faults the load errors so far.
	overrides []pipeline.Override
	faults    pipeline.Diagnostics
	noticed   []string
	store     *cache.Store
}

// pipelineCommand gives a command the shared flags. Its first argument is the
// pipeline, which is loaded before do is called with the others.
func (a *app) pipelineCommand(cmd *cobra.Command, do func(ctx context.Context, s *session, args []string) error) *cobra.Command {
	s := &session{app: a}
	f := cmd.Flags()
	f.StringSliceVar(&s.runs, "run", nil, "runs, as `A,B` (default: the pipeline's)")
	f.StringVar(&s.split, "split", "", "evaluate the split `S` (default: the pipeline's)")
	f.IntVar(&s.folds, "folds", 0, "cross-validate on the training split, in `K` folds")
	f.IntVar(&s.limit, "limit", 0, "evaluate only the first `N` queries")
	f.StringArrayVar(&s.sets, "set", nil, "override a param, node, field or model, as `KEY=VALUE`; may be repeated")
	f.StringVar(&s.modelsFile, "models", "", "the `FILE` that maps roles to models")
	f.StringSliceVar(&s.outputs, "output", nil, "write these `NODES` in place of the pipeline's outputs")
	f.StringVar(&s.outDir, "out", "out", "write outputs under `DIR`, in a folder for each run; --folds and --limit add a folder to the default")
	cacheFlag(cmd, &s.cacheDir)
	f.IntVar(&s.jobs, "jobs", 0, "run up to `N` steps at once (default: one for each core)")
	f.StringVar(&s.memory, "memory", "", "start steps together only within this `SIZE`, such as 8GB (default: half the machine's)")
	f.BoolVar(&s.verify, "verify", false, "run cached steps again and fail if their output differs")
	s.modelFlags(cmd)
	s.clusterFlags(cmd)
	a.jsonFlag(cmd)
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := s.load(cmd, args[0]); err != nil {
			return err
		}
		ctx := s.startModels(cmd.Context())
		err := all(do(ctx, s, args[1:]), s.stopModels())
		if s.store != nil {
			err = all(err, s.store.Close())
		}
		return err
	}
	return cmd
}

func cacheFlag(cmd *cobra.Command, dir *string) {
	cmd.PersistentFlags().StringVar(dir, "cache", cmp.Or(os.Getenv("COLIEEFLOW_CACHE"), ".colieeflow"),
		"keep the cache in `DIR`; COLIEEFLOW_CACHE sets the default")
}

// maxFolds is far past leave-one-out on any set that this is meant for.
const maxFolds = 5000

func (s *session) load(cmd *cobra.Command, path string) (err error) {
	given := cmd.Flags().Changed
	switch {
	case given("folds") && (s.folds < 2 || s.folds > maxFolds):
		return usageErrorf("--folds takes a number from 2 to %d", maxFolds)
	case given("folds") && given("split") && s.split != "train":
		return usageErrorf("--folds divides the training split, and cannot go with --split %s", s.split)
	case given("output") && len(s.outputs) == 0:
		return usageErrorf("--output takes the names of nodes")
	case given("limit") && s.limit < 1, given("jobs") && s.jobs < 1:
		return usageErrorf("--limit and --jobs take a number above 0")
	}
	// A trial must not replace the real submission.
	if !given("out") && s.folds > 0 {
		s.outDir = filepath.Join(s.outDir, "folds-"+strconv.Itoa(s.folds))
	}
	if !given("out") && s.limit > 0 {
		s.outDir = filepath.Join(s.outDir, "limit-"+strconv.Itoa(s.limit))
	}
	if s.file, err = pipeline.Load(path, s.modelsFile); err == nil {
		s.runs, s.overrides = s.file.JoinCells(s.runs), pipeline.ParseSets(s.sets, &s.faults)
		err = s.loadCluster()
	}
	return err
}

// variant returns a run with the --set flags applied; "" is the default run.
func (s *session) variant(run string) pipeline.Variant {
	return s.file.Run(run, &s.faults).With(s.overrides...)
}

// request returns what the flags ask for.
func (s *session) request() engine.Request {
	req := engine.Request{Split: s.split, Folds: s.folds, Limit: s.limit, Outputs: s.outputs}
	for i, run := range s.runs {
		if !slices.Contains(s.runs[:i], run) {
			req.Variants = append(req.Variants, s.variant(run))
		}
	}
	if len(s.runs) == 0 {
		req.Variants = append(req.Variants, s.variant(""))
	}
	return req
}

// plan plans a request and logs its notices. It fails with every load error so far.
func (s *session) plan(req engine.Request) (*engine.Plan, error) {
	plan, err := engine.NewPlan(s.file, s.kinds, req)
	found, _ := errors.AsType[pipeline.Diagnostics](err)
	if err := append(found, s.faults...).Err(); err != nil {
		return nil, err
	}
	for _, notice := range plan.Notices {
		if !slices.Contains(s.noticed, notice) {
			s.noticed = append(s.noticed, notice)
			s.console.log.Warn().Msg(notice)
		}
	}
	return plan, nil
}

func (a *app) openCache(ctx context.Context, dir string, alone bool) (*cache.Store, error) {
	store, err := cache.Open(ctx, dir, cache.Options{Alone: alone, Notify: func(m string) { a.console.log.Warn().Msg(m) }})
	if err != nil {
		return nil, usageErrorf("cannot open the cache: %w", err)
	}
	return store, nil
}

// cache opens the cache on first need.
func (s *session) cache(ctx context.Context) (_ *cache.Store, err error) {
	if s.store == nil {
		s.store, err = s.openCache(ctx, s.cacheDir, false)
	}
	return s.store, err
}

// options returns the engine's options as the flags set them.
func (s *session) options() (engine.Options, error) {
	budget := memory.TotalMemory() / 2
	if s.memory != "" {
		var err error
		if budget, err = humanize.ParseBytes(s.memory); err != nil || budget == 0 {
			return engine.Options{}, usageErrorf("--memory takes a size such as 8GB, not %q", s.memory)
		}
	}
	return engine.Options{Jobs: s.jobs, Memory: int64(min(budget, math.MaxInt64)), Verify: s.verify}, nil
}

// execute runs a plan while showing its progress. The errors of steps are in the result.
func (s *session) execute(ctx context.Context, plan *engine.Plan) (*engine.Result, error) {
	opts, err := s.options()
	if err != nil {
		return nil, err
	}
	store, err := s.cache(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.useCluster(ctx, plan, &opts); err != nil {
		return nil, err
	}
	watcher := s.console.watch(plan)
	defer watcher.close()
	opts.Observer = watcher
	result, err := plan.Run(ctx, store, opts)
	if err != nil {
		return nil, err
	}
	return result, ctx.Err()
}
