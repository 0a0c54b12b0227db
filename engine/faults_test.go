package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"colieeflow/engine"
)

const diamond = `
params: {last: z}
nodes:
  top:    {use: test.mix, text: a, pad: 20000}
  left:   {use: test.mix, inputs: top, text: b}
  right:  {use: test.mix, inputs: top, text: c, pad: 30000}
  bottom: {use: test.mix, inputs: [left, right], text: $last, pad: 40000}
output: bottom`

// A disk that is full for one write fails that write alone. A crash is imitated
// by failing every write from some point on.
func TestEveryFailedWriteIsReportedAndResumes(t *testing.T) {
	want := newProject(t, diamond).run(t).values
	for _, crash := range []bool{false, true} {
		for n := int32(1); ; n++ {
			p := newProject(t, diamond)
			var writes atomic.Int32
			p.cache.Fault = func() error {
				if at := writes.Add(1); at == n || crash && at > n {
					return syscall.ENOSPC
				}
				return nil
			}
			tr := p.try(t.Context())
			if writes.Load() < n {
				if n < 20 {
					t.Fatalf("only %d writes were seen", n)
				}
				break
			}
			wantError(t, tr.err, syscall.ENOSPC.Error())
			p.cache.Fault = nil
			if got := p.run(t).values; !reflect.DeepEqual(got, want) {
				t.Fatalf("crash %v at write %d: the resumed run differs", crash, n)
			}
			wantRan(t, p.run(t))
		}
	}
}

var harms = map[string]func(path string, content []byte) error{
	"truncate": func(path string, content []byte) error { return os.Truncate(path, int64(len(content)/2)) },
	"delete":   func(path string, _ []byte) error { return os.Remove(path) },
	"flip": func(path string, content []byte) error {
		content[len(content)/2] ^= 1
		return os.WriteFile(path, content, 0o666)
	},
}

func harm(t *testing.T, how string, paths ...string) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, 0, harms[how](path, must(t, content, err)))
	}
}

func TestDamagedValuesHeal(t *testing.T) {
	edit := []string{"left.text=B", "last=y"}
	clean := newProject(t, diamond)
	want := clean.run(t).values
	clean.sets = edit
	wantEdited := clean.run(t).values
	for how := range harms {
		for which := range 4 { // each of the three files, and then all
			p := newProject(t, diamond)
			p.options.Jobs = 1
			var notices atomic.Int32
			p.cache.Notify = func(string) { notices.Add(1) }
			p.run(t)
			files, err := filepath.Glob(p.path("cache/values/*"))
			if must(t, files, err); which < 3 {
				files = files[which : which+1]
			}
			harm(t, how, files...)
			got := p.run(t).values
			p.sets = edit
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(p.run(t).values, wantEdited) || int(notices.Load()) != len(files) {
				t.Fatalf("%s %d: wrong values, or %d notices for %d files", how, which, notices.Load(), len(files))
			}
		}
	}
}

func TestADamagedIndexIsReportedOrHarmless(t *testing.T) {
	p := newProject(t, diamond)
	want := p.run(t).values
	path := p.path("cache/steps.db")
	sound, err := os.ReadFile(path)
	used := len(strings.TrimRight(string(must(t, sound, err)), "\x00"))
	cases := map[string][]byte{"empty": {}, "cut": sound[:used/2], "garbage": []byte(strings.Repeat("x", len(sound)))}
	for page := 0; page < used; page += 4096 {
		for _, offset := range []int{0, 8, 10, 20, 28, 300} {
			flipped := slices.Clone(sound)
			flipped[page+offset] ^= 0x44
			cases[fmt.Sprint("flip ", page+offset)] = flipped
		}
	}
	reported := 0
	for name, content := range cases {
		must(t, 0, os.Remove(path))
		write(t, path, string(content))
		switch tr := p.try(t.Context()); {
		case tr.err != nil:
			wantError(t, tr.err, "steps.db is damaged")
			reported++
		case !strings.HasPrefix(name, "flip") || !reflect.DeepEqual(tr.values, want):
			t.Fatalf("%s: no error, and the values are right: %v", name, reflect.DeepEqual(tr.values, want))
		}
	}
	if reported <= 3 {
		t.Fatal("no flipped byte was reported")
	}
}

// A census follows a run, and counts the steps that have started and not finished.
type census struct{ running sync.Map }

func (c *census) Started(s *engine.Step)                    { c.running.Store(s, true) }
func (*census) Progress(*engine.Step, int, int)             {}
func (c *census) Finished(s *engine.Step, _ engine.Outcome) { c.running.Delete(s) }

// A progress bar that never ends would keep the command from ending.
func TestHealingLeavesNoStepRunning(t *testing.T) {
	p, c := newProject(t, diamond), &census{}
	p.run(t)
	must(t, 0, os.RemoveAll(p.path("cache/values")))
	p.sets, p.options.Observer = []string{"last=y"}, c
	p.run(t)
	for s := range c.running.Range {
		t.Errorf("%s started and never finished", s.(*engine.Step).Name())
	}
}
