// Package validate checks a submission against COLIEE's rules and the task's
// data. It holds no node kinds, and reads the data through the loaders.
package validate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"colieeflow/engine"
)

// A Request names a submission and the data that it answers.
type Request struct {
	Task string
	File string
	// Data is a folder laid out like the examples, or the split's folder in it.
	Data string
	// Split is the folder under Data that the submission answers.
	Split string
	// Queries and Docs replace the paths under Data, for the official folders.
	Queries, Docs string
	// Cutoff is the day, as YYYY-MM-DD, before which the models of a system
	// description must have been released. Without it, DefaultCutoff holds for
	// Tasks 3 and 4.
	Cutoff string
}

// A Report is the verdict on a submission that could be read.
type Report struct {
	// Summary says what the file holds.
	Summary string
	// Problems holds an engine.InputError for each broken rule.
	Problems []error
}

// tasks holds each task's check. A check returns an error only when it cannot
// go on, and records the submission's faults with problemf.
var tasks = map[string]func(context.Context, *checker) error{
	"1":     task1,
	"2":     task2,
	"3":     task3,
	"4":     task4,
	"pilot": pilot,
}

// Tasks lists the tasks that can be checked.
func Tasks() []string { return slices.Sorted(maps.Keys(tasks)) }

// Check validates a submission.
func Check(ctx context.Context, req Request) (Report, error) {
	check, ok := tasks[strings.TrimPrefix(strings.ToLower(req.Task), "task")]
	if !ok {
		return Report{}, engine.BadInput("--task", 0, "%q is not one of %s", req.Task, strings.Join(Tasks(), ", "))
	}
	if isDescription(ctx, req.File) {
		check = description
	}
	c := &checker{Request: req}
	err := check(ctx, c)
	return c.Report, err
}

// A checker gathers the problems of one submission.
type checker struct {
	Request
	Report
}

// problemf records a fault of the submission. line is 0 for the whole file.
func (c *checker) problemf(line int, format string, args ...any) {
	c.Problems = append(c.Problems, engine.BadInput(c.File, line, format, args...))
}

// path returns given if it is set, and otherwise the first of names that exists
// in the split's folder or in the data folder itself.
func (c *checker) path(given string, names ...string) (string, error) {
	if given != "" {
		return given, nil
	}
	split := cmp.Or(c.Split, "test")
	for _, dir := range []string{filepath.Join(c.Data, split), c.Data} {
		for _, name := range names {
			if exists(filepath.Join(dir, name)) {
				return filepath.Join(dir, name), nil
			}
		}
	}
	return "", &engine.InputError{File: cmp.Or(c.Data, "--data"), Err: fmt.Errorf(
		"there is no %s in it or in its %s folder: name the files with --docs and --queries if they lie elsewhere", names[0], split)}
}
