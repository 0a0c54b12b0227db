package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"colieeflow/cache"
	"colieeflow/engine"
)

// An Outcome is how a task ended when it was not cut short.
type Outcome struct {
	// Log is the path of the task's log.
	Log string `cbor:"-"`
	Job string
	// Result is what the Handler returned.
	Result []byte
	// Error is a failure that another try would not mend. The flags keep its exit code.
	Error             string
	BadInput, Stopped bool
}

type jobError struct {
	text  string
	class error
}

func (e *jobError) Error() string { return e.text }
func (e *jobError) Unwrap() error { return e.class }

func (o *Outcome) failure(where string) error {
	e := &jobError{text: o.Error + "\n  " + where}
	if o.BadInput {
		e.class = &engine.InputError{Err: errors.New(o.Error)}
	} else if o.Stopped {
		e.class = engine.ErrStopped
	}
	return e
}

// A Task is one job's share of a folder.
type Task struct {
	Folder Folder
	Index  int
	Input  []byte
	// Local is an empty folder on this machine, for a detached store.
	Local string
}

// A Handler does one sort of work in a job. It may be run again on the same task.
type Handler func(ctx context.Context, t Task) (result []byte, err error)

// RunTask is the whole of a job. Its arguments are those that the script passes
// to JobCommand: the work, the folder, the task and the coordinator's digest.
func RunTask(ctx context.Context, handlers map[string]Handler, args [4]string) error {
	index, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	t := Task{Folder: Folder(args[1]), Index: index}
	if _, err := os.Stat(t.Folder.outcome(index)); err == nil {
		return nil
	}
	inputs, err := t.Folder.tasks()
	if err != nil {
		return err
	}
	handler := handlers[args[0]]
	if handler == nil || index < 0 || index >= len(inputs) {
		return fmt.Errorf("%s has no task %s %d", t.Folder, args[0], index)
	}
	if t.Local, err = os.MkdirTemp("", "colieeflow-job-"); err != nil {
		return err
	}
	defer os.RemoveAll(t.Local)
	o := Outcome{Job: os.Getenv("SLURM_ARRAY_JOB_ID")}
	if err = cmp.Or(t.checkProgram(ctx, args[3]), t.Folder.unseal()); err == nil {
		t.Input, err = t.Folder.Get(inputs[index])
	}
	if err == nil {
		now := rate.Sometimes{Interval: time.Minute}
		o.Result, err = handler(engine.WithProgress(ctx, func(done, total int) {
			now.Do(func() { zerolog.Ctx(ctx).Info().Int("done", done).Int("of", total).Msg("running") })
		}), t)
	}
	if err != nil {
		// Slurm signals every process of a job, and a child may die of it before we hear.
		_ = engine.Sleep(ctx, time.Second)
		o.Error, o.BadInput, o.Stopped = err.Error(), errors.As(err, new(*engine.InputError)), errors.Is(err, engine.ErrStopped)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !t.Folder.Ready() {
		return errors.Join(err, fmt.Errorf("%s has been removed", t.Folder))
	}
	return errors.Join(err, WriteMessage(t.Folder.outcome(index), o))
}

// WithStore returns a context with a store that opens no database, and a function that closes it.
func (t Task) WithStore(ctx context.Context, answers cache.AnswerTable) (context.Context, func(), error) {
	store, err := cache.OpenDetached(ctx, t.Local, answers)
	if err != nil {
		return nil, nil, err
	}
	return engine.WithStore(ctx, store), func() { _ = store.Close() }, nil
}

func (t Task) checkProgram(ctx context.Context, want string) error {
	ctx, closeStore, err := t.WithStore(ctx, nil)
	if err != nil {
		return err
	}
	defer closeStore()
	got, err := engine.Program(ctx)
	if err == nil && got != want {
		err = fmt.Errorf("the job refuses to run, because its program %s (SHA-256 %.12s) differs from the coordinator's (%.12s): use one build for both",
			os.Args[0], got, want)
	}
	return err
}
