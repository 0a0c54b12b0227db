package cli

import (
	"errors"
	"fmt"
	"slices"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// Exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitStopped = 3
)

var errInterrupted = fmt.Errorf("%w by a signal; the same command carries on from here", engine.ErrStopped)

// A usageError is a fault in the arguments.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// failures is several errors that are printed apart.
type failures []error

func (f failures) Error() string { return errors.Join(f...).Error() }

// all returns nil, or one error that holds each of errs that is not nil.
func all(errs ...error) error {
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) == 0 {
		return nil
	}
	return failures(errs)
}

// A failure is one error as the user sees it.
type failure struct {
	Node    string `json:"node"`
	Message string `json:"message"`
	text    string
	code    int
}

func flatten(err error) (list []failure) {
	if err == nil {
		return nil
	}
	if several, ok := errors.AsType[failures](err); ok {
		seen := map[[2]string]bool{}
		for _, each := range several {
			for _, f := range flatten(each) {
				// One bad file fails a step in each split and fold.
				if id := [2]string{f.Node, f.Message}; !seen[id] {
					list, seen[id] = append(list, f), true
				}
			}
		}
		return list
	}
	if ds, ok := errors.AsType[pipeline.Diagnostics](err); ok {
		for _, d := range ds {
			list = append(list, failure{d.Node, d.Error(), d.Error(), exitUsage})
		}
		return list
	}
	f := failure{Message: err.Error(), text: err.Error(), code: codeOf(err)}
	if step, ok := errors.AsType[*engine.StepError](err); ok {
		f.Node, f.Message = step.Step.Node, step.Err.Error()
	}
	return []failure{f}
}

func codeOf(err error) int {
	switch {
	case errors.As(err, new(*engine.InputError)), errors.As(err, new(usageError)):
		return exitUsage
	case errors.Is(err, engine.ErrStopped):
		return exitStopped
	}
	return exitFailed
}

// exitCode picks the code of the failure that the user must deal with first.
func exitCode(list []failure) int {
	for _, code := range []int{exitUsage, exitFailed, exitStopped} {
		if slices.ContainsFunc(list, func(f failure) bool { return f.code == code }) {
			return code
		}
	}
	return 0
}

// interrupted returns the failures of a command that a signal stopped. Steps that
// had already failed are still told of, but the exit code is that of a stop.
func interrupted(list []failure) []failure {
	list = slices.DeleteFunc(list, func(f failure) bool { return f.Node == "" || f.code == exitStopped })
	for i := range list {
		list[i].code = exitStopped
	}
	return append(list, flatten(errInterrupted)...)
}
