package model

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"colieeflow/engine"
)

// A process is a worker or a server that we started, with its descendants.
type process struct {
	// stdin and lines are a worker's. A server's output goes to the log.
	stdin *os.File
	lines chan []byte
	// tooLong is set, before lines is closed, by a line over maxLine.
	tooLong atomic.Bool

	// crashed says that it ended before it was asked to.
	crashed         atomic.Bool
	log             *tail
	exited, stopped chan struct{}
	state           *os.ProcessState // once exited
	terminate, kill func()
	stopOnce        sync.Once
}

// maxLine bounds a worker's reply, which may hold a few hundred long vectors as text.
const maxLine = 256 << 20

func startProcess(ctx context.Context, c engine.Command, isWorker bool, secret string) (*process, error) {
	program, err := c.Program(ctx)
	if err != nil {
		return nil, err
	}
	p := &process{log: &tail{logger: zerolog.Ctx(ctx), secret: secret}, exited: make(chan struct{}), stopped: make(chan struct{})}
	cmd := exec.Command(program, c.Argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, p.log, p.log
	// A descendant that keeps the log open must not hide the exit.
	cmd.WaitDelay = 200 * time.Millisecond
	// A script that forgets to flush would otherwise hang, and one that reads text would follow the locale.
	cmd.Env = append(cmd.Environ(), "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8")
	if isWorker {
		stdin, ours, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer stdin.Close()
		output, stdout, err := os.Pipe()
		if err != nil {
			return nil, errors.Join(err, ours.Close())
		}
		defer stdout.Close()
		cmd.Stdin, cmd.Stdout, p.stdin, p.lines = stdin, stdout, ours, make(chan []byte)
		go p.readLines(output)
	}
	if p.terminate, p.kill, err = startGroup(cmd); err != nil {
		_ = p.stdin.Close()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the state says it all
		p.state = cmd.ProcessState
		select {
		case <-p.stopped:
		default:
			p.crashed.Store(true)
		}
		close(p.exited)
	}()
	return p, nil
}

func (p *process) readLines(output *os.File) {
	defer close(p.lines)
	defer output.Close()
	scanner := bufio.NewScanner(output)
	scanner.Buffer(make([]byte, 1<<16), maxLine)
	for scanner.Scan() {
		if line := bytes.TrimSpace(scanner.Bytes()); len(line) > 0 {
			select {
			case p.lines <- bytes.Clone(line):
			case <-p.stopped:
				return
			}
		}
	}
	p.tooLong.Store(errors.Is(scanner.Err(), bufio.ErrTooLong))
}

func (p *process) awaitExit(d time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(d):
	}
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// stop returns once the process and its descendants are gone.
func (p *process) stop() {
	p.stopOnce.Do(func() {
		close(p.stopped)
		// A server may have a container to stop. A worker has nothing to save.
		patience := 20 * time.Second
		if p.stdin != nil {
			_ = p.stdin.Close()
			p.awaitExit(100 * time.Millisecond)
			patience = 2 * time.Second
		}
		p.terminate()
		p.awaitExit(patience)
		p.kill()
		<-p.exited
	})
}

// obituary stops the process, and says how it ended and what it last wrote.
func (p *process) obituary() string {
	p.awaitExit(time.Second)
	p.stop()
	return p.state.String() + p.log.String()
}

// A tail keeps the end of a process's log, and passes it all to the debug log.
type tail struct {
	logger *zerolog.Logger

	mu     sync.Mutex
	text   []byte
	logged int // how much of text the logger has seen
	// secret is kept out of both, since a server may print its own settings.
	secret string
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if end := bytes.LastIndexAny(t.text, "\r\n") + 1; end > t.logged {
		t.logger.Debug().Msg(hide(strings.TrimSpace(string(t.text[t.logged:end])), t.secret))
		t.logged = end
	}
	if extra := len(t.text) - 1<<16; extra > 0 {
		t.text, t.logged = t.text[extra:], max(t.logged-extra, 0)
	}
	return len(p), nil
}

// String returns the last lines, each on an indented line of its own.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.FieldsFunc(hide(string(t.text), t.secret), func(r rune) bool { return r == '\n' || r == '\r' })
	var b strings.Builder
	for _, line := range lines[max(0, len(lines)-10):] {
		b.WriteString("\n    " + excerpt(line))
	}
	return b.String()
}

func hide(text, secret string) string {
	if secret == "" {
		return text
	}
	return strings.ReplaceAll(text, secret, "[key]")
}
