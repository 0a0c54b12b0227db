package engine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Command is a setting written as an argv list. The key holds argv and the
// content of the program and of every argument that names a file.
type Command struct {
	Argv []string
	// Dir is the folder in which the command runs.
	Dir string
}

// Program returns the path of the program that the command runs. It is looked
// for once in a run, so the program in a step's key is the one that runs.
func (c Command) Program(ctx context.Context) (string, error) {
	return once(&workspaceOf(ctx).programs, [2]string{c.Dir, c.Argv[0]}, c.findProgram)
}

func (c Command) findProgram() (string, error) {
	name := c.Argv[0]
	if filepath.Base(name) != name {
		name = c.resolve(name)
	}
	path, err := exec.LookPath(name)
	if ee, ok := errors.AsType[*exec.Error](err); ok {
		return "", BadInput(c.Argv[0], 0, "cannot run this program: %w", ee.Err)
	}
	return path, err
}

func (c Command) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// Identity returns the command's lines of a model's identity. The folders of its
// files are left out, so that a project can move and keep its answers.
func (c Command) Identity(ctx context.Context) ([]Line, error) {
	argv, contents, err := c.contents(ctx)
	if err != nil {
		return nil, err
	}
	return append([]Line{argvLine(argv)}, contents...), nil
}

func argvLine(argv []string) Line {
	text := make([]byte, 0, 64)
	for _, arg := range argv {
		text = append(strconv.AppendQuote(text, arg), ' ')
	}
	return Line{"argv", string(text[:len(text)-1])}
}

// contents returns a line for the program and for each file that an argument
// names, and argv with their absolute paths cut to the last element.
func (c Command) contents(ctx context.Context) (argv []string, lines []Line, err error) {
	program, err := c.Program(ctx)
	if err != nil {
		return nil, nil, err
	}
	argv = slices.Clone(c.Argv)
	for i, arg := range c.Argv {
		flag, file := "", program
		if i > 0 {
			flag, file = c.namedFile(arg)
		}
		if file == "" {
			continue
		}
		digest, err := HashPath(ctx, file)
		if err != nil {
			return nil, nil, err
		}
		if filepath.IsAbs(arg[len(flag):]) {
			argv[i] = flag + filepath.Base(file)
		}
		lines = append(lines, Line{"content of " + strconv.Quote(argv[i]), digest})
	}
	return argv, lines, nil
}

// flagOf returns the "--flag=" that an argument starts with, or "".
func flagOf(arg string) string {
	if !strings.HasPrefix(arg, "-") {
		return ""
	}
	return arg[:strings.IndexByte(arg, '=')+1]
}

// namedFile returns the regular file that an argument names, alone or after
// "--flag=", or "".
func (c Command) namedFile(arg string) (flag, file string) {
	flag = flagOf(arg)
	file = c.resolve(arg[len(flag):])
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	return flag, file
}
