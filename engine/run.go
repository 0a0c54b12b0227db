package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"colieeflow/cache"
)

// Options adjusts a run. None of them changes the value of a step.
type Options struct {
	// Jobs is how many steps may run at once; 0 means one for each core.
	Jobs int
	// Memory is the budget in bytes for running steps and the values that wait
	// between them; 0 means none. A step that needs more runs alone.
	Memory int64
	// Dry runs the steps that are not cached and stores nothing.
	Dry bool
	// Only, if not nil, skips all but these steps and those above them.
	Only []*Step
	// Verify runs cached steps again, and fails those whose output differs.
	Verify bool
	// Again, if not nil, selects steps to run even though they are cached.
	Again func(*Step) bool
	// Executor, if not nil, runs some steps in other processes.
	Executor Executor
	// Observer, if not nil, is told of progress, from many goroutines.
	Observer Observer
}

// An Observer follows a run.
type Observer interface {
	// Started is called when a step that is not cached begins its work. A step
	// that has finished is not announced again when it is rerun to mend its value.
	Started(s *Step)
	Progress(s *Step, done, total int)
	// Finished is called for every step.
	Finished(s *Step, o Outcome)
}

// An Outcome is what became of a step.
type Outcome struct {
	Cached bool
	// Seconds is the step's own work, without reading inputs or storing output.
	Seconds float64
	// Saved is what a cached step took when it ran.
	Saved  float64
	Digest cache.Digest
	Size   int64
	Notes  []string
	// Err is the step's own failure.
	Err error
	// Guessed is set in a dry run when the value, or the failure, comes of a placeholder.
	Guessed bool
	// Skipped is set when an input failed, the run was cancelled or Options.Only left the step out.
	Skipped bool
}

// Done reports whether the step has a value.
func (o Outcome) Done() bool { return o.Err == nil && !o.Skipped }

// A StepError is the failure of one step.
type StepError struct {
	Step *Step
	Err  error
}

func (e *StepError) Error() string { return e.Step.Name() + ": " + e.Err.Error() }
func (e *StepError) Unwrap() error { return e.Err }

// A Result is a plan that has been run. Its values can be read while the store is open.
type Result struct {
	Plan *Plan

	opts    Options
	ctx     context.Context
	store   *cache.Store
	keys    *keyer
	tasks   []task
	slots   *semaphore.Weighted
	memory  *semaphore.Weighted
	shelf   shelf
	storing sync.WaitGroup
}

// A task is a step's state in a run.
type task struct {
	outcome   Outcome
	storeErr  error
	product   atomic.Pointer[product]
	healing   sync.Mutex
	consumers []*Step
	// unwanted is set by Options.Only.
	unwanted bool
	// waiting counts unfinished inputs, and unread the consumers yet to finish.
	waiting, unread int
}

func (r *Result) task(s *Step) *task { return &r.tasks[s.index-1] }

// lookahead is how many steps beyond the running ones may be looking for their
// record or waiting for a slot.
const lookahead = 64

// Run runs the steps that are not cached. A failed step stops only those that
// depend on it; see Result.Errors. The error is about the run as a whole.
func (p *Plan) Run(ctx context.Context, store *cache.Store, opts Options) (*Result, error) {
	opts.Jobs, opts.Memory = cmp.Or(opts.Jobs, runtime.GOMAXPROCS(0)), cmp.Or(opts.Memory, math.MaxInt64)
	r := &Result{
		Plan: p, opts: opts, ctx: WithStore(ctx, store), store: store, tasks: make([]task, len(p.Steps)),
		slots: semaphore.NewWeighted(int64(opts.Jobs)), memory: semaphore.NewWeighted(opts.Memory),
		shelf: shelf{budget: opts.Memory / 4},
	}
	var err error
	if r.keys, err = newKeyer(r.ctx); err != nil {
		return nil, err
	}
	if opts.Only != nil {
		for i := range r.tasks {
			r.tasks[i].unwanted = true
		}
		for _, s := range withAncestors(opts.Only) {
			r.task(s).unwanted = false
		}
	}
	r.schedule()
	r.storing.Wait()
	return r, nil
}

// schedule starts each step once its inputs have finished. It takes the latest
// ready step first, so that a value is used and released soon after it is made.
func (r *Result) schedule() {
	var ready []*Step
	for _, s := range slices.Backward(r.Plan.Steps) {
		if r.task(s).waiting = len(s.Inputs); len(s.Inputs) == 0 {
			ready = append(ready, s)
		}
		for _, in := range s.Inputs {
			t := r.task(in.Step)
			t.consumers, t.unread = append(t.consumers, s), t.unread+1
		}
	}
	workers := min(r.opts.Jobs, math.MaxInt32) + lookahead
	work, finished := make(chan *Step), make(chan *Step, lookahead)
	defer close(work)
	for started, busy := 0, 0; busy > 0 || len(ready) > 0; {
		if len(ready) > 0 && busy < workers {
			if busy++; busy > started {
				started++
				go r.work(work, finished)
			}
			// A worker is free, or will be as soon as it has reported.
			work <- ready[len(ready)-1]
			ready = ready[:len(ready)-1]
			continue
		}
		busy--
		ready = r.release(<-finished, ready)
	}
}

func (r *Result) work(steps <-chan *Step, finished chan<- *Step) {
	for s := range steps {
		t := r.task(s)
		t.outcome = r.settle(s)
		if r.opts.Observer != nil {
			r.opts.Observer.Finished(s, t.outcome)
		}
		finished <- s
	}
}

// release lets go of the values that only s still needed, and adds the steps
// that waited only for s to ready.
func (r *Result) release(s *Step, ready []*Step) []*Step {
	for _, in := range s.Inputs {
		t := r.task(in.Step)
		if t.unread--; t.unread == 0 {
			r.shelf.retire(t.product.Load())
		}
	}
	for _, next := range r.task(s).consumers {
		t := r.task(next)
		if t.waiting--; t.waiting == 0 {
			ready = append(ready, next)
		}
	}
	return ready
}

func (r *Result) settle(s *Step) Outcome {
	for _, in := range s.Inputs {
		if !r.task(in.Step).outcome.Done() {
			return Outcome{Skipped: true}
		}
	}
	if r.ctx.Err() != nil || r.task(s).unwanted {
		return Outcome{Skipped: true}
	}
	o, err := r.obtain(s, false)
	if err != nil && r.ctx.Err() != nil {
		return Outcome{Skipped: true}
	}
	o.Err, o.Guessed = err, o.Guessed || r.guessedInput(s)
	return o
}

func (r *Result) guessedInput(s *Step) bool {
	return r.opts.Dry && slices.ContainsFunc(s.Inputs, func(in Input) bool { return r.task(in.Step).outcome.Guessed })
}

// Outcome returns what became of a step.
func (r *Result) Outcome(s *Step) Outcome { return r.task(s).outcome }

// Errors returns a StepError for each step that failed or could not be stored.
func (r *Result) Errors() (errs []error) {
	for i, s := range r.Plan.Steps {
		if err := errors.Join(r.tasks[i].outcome.Err, r.tasks[i].storeErr); err != nil {
			errs = append(errs, &StepError{s, err})
		}
	}
	return errs
}

// Value returns the output of a step that is Done.
func (r *Result) Value(s *Step) (any, error) {
	p := r.task(s).product.Load()
	if p == nil {
		return nil, &StepError{s, errors.New("it has not finished")}
	}
	value, err := r.shelf.load(r.store, p)
	if errors.Is(err, cache.ErrDamaged) {
		if err = r.heal(s, p, err); err == nil {
			value, err = r.shelf.load(r.store, r.task(s).product.Load())
		}
		r.storing.Wait()
	}
	return value, err
}

// Context returns the context that the steps ran in, which reaches the store.
func (r *Result) Context() context.Context { return r.ctx }
