package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"colieeflow/engine"
)

// A console is standard error: log lines, above progress bars on a terminal.
type console struct {
	log      zerolog.Logger
	terminal bool

	mu  sync.Mutex
	out io.Writer
}

func newConsole() *console {
	c := &console{out: os.Stderr, terminal: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"}
	format := zerolog.ConsoleWriter{Out: c, NoColor: !c.terminal || os.Getenv("NO_COLOR") != "", TimeFormat: time.TimeOnly}
	c.log = zerolog.New(format).Level(zerolog.InfoLevel).With().Timestamp().Logger()
	return c
}

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.out.Write(p)
}

func (c *console) redirect(w io.Writer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out = w
}

const (
	// barDelay keeps quick steps from flickering past.
	barDelay = 300 * time.Millisecond
	// logEvery is how often a long step logs its progress where there are no bars.
	logEvery = 15 * time.Second
)

// A watcher shows a run's progress. It implements engine.Observer.
type watcher struct {
	*console
	bars *mpb.Progress

	mu      sync.Mutex
	steps   activity
	running map[*engine.Step]*activity
	noted   map[string]bool
}

// An activity is a running step, or the run as a whole.
type activity struct {
	bar         *mpb.Bar
	timer       *time.Timer
	done, total int
}

func (c *console) watch(plan *engine.Plan) *watcher {
	w := &watcher{console: c, running: map[*engine.Step]*activity{}, noted: map[string]bool{}}
	if c.terminal {
		w.bars = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
		w.steps = activity{bar: w.addBar("steps", time.Now()), total: len(plan.Steps)}
		w.steps.draw()
		c.redirect(w.bars)
	}
	return w
}

// addBar returns nil once the terminal has gone, which must not end the run.
func (w *watcher) addBar(name string, start time.Time) *mpb.Bar {
	count := func(s decor.Statistics) string {
		if s.Total <= 0 {
			return ""
		}
		return fmt.Sprintf("%d/%d ", s.Current, s.Total)
	}
	bar, _ := w.bars.Add(0, mpb.BarStyle().Build(), mpb.PrependDecorators(decor.Name(name, decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.Any(count), decor.NewElapsed(decor.ET_STYLE_GO, start)))
	return bar
}

func (w *watcher) close() {
	if w.bars != nil {
		w.redirect(os.Stderr)
		w.steps.erase()
		w.bars.Wait()
	}
}

func (w *watcher) Started(s *engine.Step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	act, start, delay := &activity{}, time.Now(), logEvery
	if w.bars != nil {
		delay = barDelay
	}
	w.running[s] = act
	act.timer = time.AfterFunc(delay, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		switch {
		case w.running[s] != act:
		case w.bars != nil:
			act.bar = w.addBar(s.Name(), start)
			act.draw()
		default:
			event := w.log.Info().Str("step", s.Name())
			if act.total > 0 {
				event.Int("done", act.done).Int("of", act.total)
			}
			event.Msg("running")
			act.timer.Reset(logEvery)
		}
	})
}

func (act *activity) draw() {
	if act.bar != nil {
		act.bar.SetTotal(int64(act.total), false)
		act.bar.SetCurrent(int64(act.done))
	}
}

func (act *activity) erase() {
	if act.bar != nil {
		act.bar.Abort(true)
	}
}

func (w *watcher) Progress(s *engine.Step, done, total int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if act := w.running[s]; act != nil {
		act.done, act.total = done, total
		act.draw()
	}
}

func (w *watcher) Finished(s *engine.Step, o engine.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if act := w.running[s]; act != nil {
		delete(w.running, s)
		act.timer.Stop()
		act.erase()
	}
	w.steps.done++
	w.steps.draw()
	switch {
	case o.Err != nil:
		// The cause is printed at the end; a night-long run should not hide it until then.
		w.log.Error().Str("step", s.Name()).Msg("did not finish: " + firstLine(o.Err.Error()))
	case !o.Cached && !o.Skipped && !s.Added() && w.bars == nil:
		w.log.Info().Str("step", s.Name()).Str("kind", s.Kind.Name).Str("seconds", fmt.Sprintf("%.3f", o.Seconds)).Msg("ran")
	}
	for _, note := range o.Notes {
		if line := s.Name() + ": " + note; !w.noted[line] {
			w.noted[line] = true
			w.log.Info().Msg(line)
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
