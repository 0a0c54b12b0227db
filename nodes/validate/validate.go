// Package validate checks a submission against COLIEE's rules and the task's
// data. It holds no node kinds, and reads the data through the loaders.
package validate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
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
	req.Task = strings.TrimPrefix(strings.ToLower(req.Task), "task")
	check, ok := tasks[req.Task]
	if !ok {
		return Report{}, engine.BadInput("--task", 0, "%q is not one of %s", req.Task, strings.Join(Tasks(), ", "))
	}
	text, err := textfile.Read(ctx, req.File)
	if err != nil {
		return Report{}, err
	}
	c := &checker{Request: req, text: text}
	if c.isDescription() {
		check = description
	}
	if hasByteOrderMark(req.File) {
		c.problemf(1, "the file starts with a byte order mark: save it as UTF-8 without one")
	}
	err = check(ctx, c)
	return c.Report, err
}

// hasByteOrderMark finds what textfile.Read hides.
func hasByteOrderMark(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var start [3]byte
	_, _ = f.ReadAt(start[:], 0) // a shorter file leaves zeros
	return start == [3]byte{0xEF, 0xBB, 0xBF} || start[0] >= 0xFE && start[1] >= 0xFE
}

// A checker gathers the problems of one submission.
type checker struct {
	Request
	Report
	text string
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

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
