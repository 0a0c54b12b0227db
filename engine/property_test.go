package engine_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"colieeflow/engine"
)

// A sketch is a node of a random graph. Its inputs come before it.
type sketch struct {
	name, text, mood string
	keep, pad, file  int // file is 0 for none
	inputs           []int
}

// A world is a random graph with its input files, and a model of the cache: the
// set of computations that have been done.
type world struct {
	nodes []sketch
	files [3]string
	done  map[string]bool
}

var letters = rapid.StringOfN(rapid.RuneFrom([]rune("ab")), 2, 2, -1)

func drawSketch(t *rapid.T, place int) sketch {
	s := sketch{
		name: fmt.Sprint("n", place), text: letters.Draw(t, "text")[:rapid.IntRange(0, 1).Draw(t, "length")], mood: "calm",
		keep: rapid.IntRange(1, 5).Draw(t, "keep"), file: rapid.IntRange(0, 2).Draw(t, "file"),
		pad: rapid.SampledFrom([]int{0, 0, 0, 3, 20000}).Draw(t, "pad"),
	}
	if place > 0 {
		s.inputs = rapid.SliceOfN(rapid.IntRange(0, place-1), 0, 3).Draw(t, "inputs")
	}
	return s
}

// save writes the world, with its nodes in a random order.
func (w *world) save(t *rapid.T, p *project) {
	var lines, names []string
	for _, s := range w.nodes {
		var inputs []string
		for _, in := range s.inputs {
			inputs = append(inputs, w.nodes[in].name)
		}
		file := [...]string{"null", "f1", "f2"}[s.file]
		names = append(names, s.name)
		lines = append(lines, fmt.Sprintf("  %s: {use: test.mix, text: %q, keep: %d, pad: %d, file: %s, mood: %s, inputs: [%s]}\n",
			s.name, s.text, s.keep, s.pad, file, s.mood, strings.Join(inputs, ", ")))
	}
	lines = rapid.Permutation(lines).Draw(t, "order")
	write(t, p.path("p.yaml"), "nodes:\n"+strings.Join(lines, "")+"output: ["+strings.Join(names, ", ")+"]\n")
	write(t, p.path("f1"), w.files[1])
	write(t, p.path("f2"), w.files[2])
}

// evaluate works out each node's text without the engine, and what it computes
// from what: two nodes with the same work should share one execution.
func (w *world) evaluate() (texts, work map[string]string) {
	texts, work = map[string]string{}, map[string]string{}
	for _, s := range w.nodes {
		all, from := "", ""
		for _, in := range s.inputs {
			text := texts[w.nodes[in].name]
			all, from = all+text, from+fmt.Sprintf("%q/%d", text, w.nodes[in].pad)
		}
		all += w.files[s.file] + s.text
		texts[s.name] = all[max(0, len(all)-s.keep):]
		work[s.name] = fmt.Sprintf("%s %q %q %d %d", from, w.files[s.file], s.text, s.keep, s.pad)
	}
	return texts, work
}

func (w *world) edit(t *rapid.T) {
	place := rapid.IntRange(0, len(w.nodes)-1).Draw(t, "node")
	switch s := &w.nodes[place]; rapid.IntRange(0, 4).Draw(t, "edit") {
	case 0:
		*s = drawSketch(t, place)
	case 1:
		w.files[rapid.IntRange(1, 2).Draw(t, "which")] = letters.Draw(t, "content")
	case 2:
		s.name += "x"
	case 3:
		s.mood = "cross"
	case 4:
		w.nodes = append(w.nodes, drawSketch(t, len(w.nodes)))
	}
}

func TestCachedRunsEqualCleanOnesAndRepeatNothing(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			must(t, 0, flag.Set(name, value))
		}
	}
	newDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		p := &project{dir: newDir(), kinds: []engine.Kind{mixKind}}
		p.cache.HashBits = rapid.SampledFrom([]int{0, 4}).Draw(t, "hash bits")
		w := &world{files: [3]string{"", "aa", "ab"}, done: map[string]bool{}}
		for place := range rapid.IntRange(1, 12).Draw(t, "nodes") {
			w.nodes = append(w.nodes, drawSketch(t, place))
		}
		for range 6 {
			w.save(t, p)
			p.options = engine.Options{
				Jobs: rapid.SampledFrom([]int{1, 8}).Draw(t, "jobs"), Memory: rapid.SampledFrom([]int64{0, 100}).Draw(t, "memory"),
			}
			tr := p.run(t)
			texts, work := w.evaluate()
			var want, got []string
			for _, s := range w.nodes {
				if value := tr.values[s.name].(word); value.Text != texts[s.name] || len(value.Pad) != s.pad ||
					s.pad > 0 && value.Pad[s.pad-1] != float32(s.pad-1) {
					t.Fatalf("%s is %q with %d numbers, want %q with %d", s.name, value.Text, len(value.Pad), texts[s.name], s.pad)
				}
				if !w.done[work[s.name]] {
					w.done[work[s.name]], want = true, append(want, work[s.name])
				}
			}
			for _, name := range tr.ran {
				got = append(got, work[name])
			}
			slices.Sort(want)
			if slices.Sort(got); !reflect.DeepEqual(got, want) {
				t.Fatalf("ran %q, want %q", got, want)
			}
			w.edit(t)
		}
	})
}
