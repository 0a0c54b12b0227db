package exec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Text runs a command in the pipeline's folder and keeps what it prints. No
// shell is involved unless the command names one.
//
// The step runs again when argv changes, or the content of an input, of the
// program, of one of `files` or of a file that an argument names. It fails if one
// of those files changes while it runs. The environment is not in the key.
type Text struct {
	// Command is the program and its arguments.
	Command engine.Command `param:"command,required"`
	// Inputs are each added to argv as the path of a private copy: text as it is,
	// a Ranking as a TREC run, anything else as JSON Lines. The paths differ from run to
	// run, so one that the command prints is shortened to the like of input1.txt.
	Inputs []engine.Exporter `in:"inputs,optional"`
	// Files lists further files and folders that the command reads.
	Files []engine.Path `param:"files"`
}

// maxOutput bounds what a command may print, so that a runaway one cannot fill memory.
const maxOutput = 1 << 30

// Run implements engine.Node.
func (n Text) Run(ctx context.Context) (ir.Text, error) {
	program, err := n.Command.Program(ctx)
	if err != nil {
		return ir.Text{}, err
	}
	argv := slices.Clone(n.Command.Argv)
	prefix := engine.Store(ctx).TempName() + "-"
	for i, input := range n.Inputs {
		path := prefix + "input" + strconv.Itoa(i+1) + filepath.Ext(input.FileName("input"))
		defer os.Remove(path)
		if err := export(input, path); err != nil {
			return ir.Text{}, err
		}
		argv = append(argv, path)
	}
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	stdout, stderr := &bounded{}, &tail{}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = n.Command.Dir, stdout, stderr, 5*time.Second
	err = runConfined(cmd)
	if stdout.full {
		return ir.Text{}, fmt.Errorf("%s printed more than %d GiB", argv[0], maxOutput>>30)
	}
	if err != nil {
		return ir.Text{}, fmt.Errorf("%s: %w%s", argv[0], err, strings.TrimRight("\n"+string(stderr.data), "\n"))
	}
	text := strings.ReplaceAll(strings.ReplaceAll(stdout.text.String(), prefix, ""), filepath.Base(prefix), "")
	return ir.Text{Data: text}, nil
}

func export(value engine.Exporter, path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	return errors.Join(value.Export(w), w.Flush(), f.Close())
}

// bounded collects output up to maxOutput.
type bounded struct {
	text strings.Builder
	full bool
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.full = b.text.Len()+len(p) > maxOutput; b.full {
		return 0, bytes.ErrTooLarge
	}
	return b.text.Write(p)
}

// ReadFrom spares each of many short commands a large copying buffer.
func (b *bounded) ReadFrom(r io.Reader) (int64, error) { return copySmall(b, r) }

func copySmall(w io.Writer, r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, 4096))
}

// tail keeps the end of the error output, where the cause usually stands.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-4096):]
	return len(p), nil
}

func (t *tail) ReadFrom(r io.Reader) (int64, error) { return copySmall(t, r) }
