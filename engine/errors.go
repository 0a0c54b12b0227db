package engine

import (
	"errors"
	"fmt"
)

// ErrStopped marks a step that stopped early and that the same command will
// carry on: wrap it in the step's error.
var ErrStopped = errors.New("stopped")

// An InputError is a fault in a file that the user supplied.
type InputError struct {
	File string
	Line int // from 1; 0 when the fault is not on one line
	Err  error
}

// BadInput returns an InputError.
func BadInput(file string, line int, format string, args ...any) error {
	return &InputError{File: file, Line: line, Err: fmt.Errorf(format, args...)}
}

func (e *InputError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
	}
	return fmt.Sprintf("%s: %v", e.File, e.Err)
}

func (e *InputError) Unwrap() error { return e.Err }
