package model_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// The test binary doubles as a user's command, and as a server for `start`.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "child":
		fakeChild()
	case len(os.Args) > 1 && os.Args[1] == "serve":
		fakeServer(os.Args[2], os.Args[3])
	default:
		os.Exit(m.Run())
	}
}

func logEvent(format string, args ...any) {
	file, _ := os.OpenFile("events", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	defer file.Close()
	fmt.Fprintf(file, format+"\n", args...)
}

// occupy stands for loading a model. Its lock, like a GPU's memory, is held until the process is gone.
func occupy(name string) {
	gpu := flock.New("gpu")
	if free, _ := gpu.TryLock(); !free {
		logEvent("collision")
	}
	heldGPU = gpu
	logEvent("load %s", name)
}

var heldGPU *flock.Flock

func fakeServer(address, name string) {
	if name == "broken" {
		fmt.Println("no such file, with api_key=" + os.Getenv("TEST_KEY"))
		os.Exit(1)
	}
	occupy(name)
	_ = http.ListenAndServe(address, &modeltest.Fake{Chat: func(q modeltest.Request) string {
		if _, err := os.Stat("crashed"); q.Text() == "crash once" && err != nil {
			_ = os.WriteFile("crashed", nil, 0o666)
			os.Exit(1)
		}
		return name
	}})
}

// fakeChild scores a document by its length, and misbehaves as documents tell it to.
func fakeChild() {
	if slices.Contains(os.Args, "broken") {
		fmt.Fprintln(os.Stderr, "ModuleNotFoundError: No module named 'torch'")
		os.Exit(1)
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var req struct {
			Op, Weights, Checkpoints, Output string
			Model                            struct{ Name string }
			Items                            []struct{ Query, Document string }
		}
		_ = json.Unmarshal(lines.Bytes(), &req)
		if heldGPU == nil {
			occupy(req.Model.Name)
		}
		logEvent("%s %d", req.Op, len(req.Items))
		if req.Op == "train" {
			fmt.Println(fakeTraining(req.Checkpoints, req.Output))
			continue
		}
		adapter, _ := os.ReadFile(filepath.Join(req.Weights, "lora", "adapter"))
		var results []string
		line := ""
		for _, it := range req.Items {
			result := fmt.Sprintf(`{"score":%d,"tokens":10}`, len(it.Document)+len(adapter))
			switch {
			case it.Query == "large" && len(req.Items) > 5:
				line = `{"error":"CUDA out of memory","out_of_memory":true}`
			case it.Document == "die":
				os.Exit(3)
			case it.Document == "be killed once" && len(events(".", "load")) == 1:
				me, _ := os.FindProcess(os.Getpid())
				_ = me.Kill()
			case it.Document == "raise":
				line = `{"error":"ValueError"}`
			case it.Document == "chatter":
				fmt.Println("Loading weights...")
			case it.Document == "reply twice":
				line = "{\"results\":[{\"score\":1}]}\n{\"results\":[{\"score\":1}]}"
			case it.Document == "hang":
				time.Sleep(time.Minute)
			case it.Document == "cut":
				result = `{"score":1,"tokens":10,"cut":30}`
			case strings.HasPrefix(it.Document, "say "):
				result = it.Document[4:]
			}
			results = append(results, result)
		}
		if line == "" {
			line = `{"results":[` + strings.Join(results, ",") + `]}`
		}
		fmt.Println(line)
	}
}

// fakeTraining dies halfway, unless it finds its checkpoint.
func fakeTraining(checkpoints, output string) string {
	fmt.Println(`{"progress":[1,2]}`)
	if _, err := os.Stat(filepath.Join(checkpoints, "half")); err != nil {
		_ = os.WriteFile(filepath.Join(checkpoints, "half"), nil, 0o666)
		_ = os.WriteFile(filepath.Join(output, "partial"), nil, 0o666)
		os.Exit(1)
	}
	_ = os.Mkdir(filepath.Join(output, "lora"), 0o777)
	_ = os.WriteFile(filepath.Join(output, "lora", "adapter"), []byte("1234567"), 0o666)
	return `{"results":[{"loss":0.5}]}`
}

func self(t testing.TB, dir string, args ...string) engine.Command {
	program, err := os.Executable()
	must(t, err)
	return engine.Command{Argv: append([]string{program}, args...), Dir: dir}
}

func commandRole(t testing.TB, dir, name string, args ...string) *model.Role {
	r := new(model.Role)
	r.Defaults(name)
	r.Backend, r.Name, r.Command = model.Command, name, self(t, dir, append([]string{"child"}, args...)...)
	return r
}

func events(dir, prefix string) (found []string) {
	text, _ := os.ReadFile(filepath.Join(dir, "events"))
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, prefix) {
			found = append(found, strings.TrimSpace(line))
		}
	}
	return found
}

func TestChildBadItemsAreNamedAndTheRestKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, r := modeltest.Context(t), commandRole(t, dir, "m")
	bad := []string{"die", "raise", `say {"error":"too odd"}`, `say {"score":NaN}`, `say {"score":null}`, "say 0.5", `say {"score":"1"}`}
	_, err := r.Score(ctx, pairs("q", append(numbered(40), bad...)...), model.ScoreOptions{})
	wantError(t, err, "7 of 47", "d40: the process died: exit status 3", "d41: ValueError", "d42: too odd")
	before := len(events(dir, ""))
	scores, err := r.Score(ctx, pairs("q", numbered(40)...), model.ScoreOptions{})
	must(t, err)
	want(t, "score", scores[39], float64(len("text number 39")))
	want(t, "requests", len(events(dir, "")), before)
}

func TestChildRestartsAfterAKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := commandRole(t, dir, "m").Score(modeltest.Context(t), pairs("q", "be killed once"), model.ScoreOptions{})
	must(t, err)
	want(t, "loads", len(events(dir, "load")), 2)
}

func TestChildOutOfMemoryHalvesTheBatch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := commandRole(t, dir, "m").Score(modeltest.Context(t), pairs("large", numbered(64)...), model.ScoreOptions{})
	must(t, err)
	want(t, "batches", strings.Join(events(dir, "score"), ","), "score 32,score 16,score 8"+strings.Repeat(",score 4", 16))
}

func TestChildThatCannotWork(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), modeltest.Context(t)
	_, err := commandRole(t, dir, "m", "broken").Score(ctx, pairs("q", numbered(100)...), model.ScoreOptions{})
	wantError(t, err, "before it reads a request", "No module named 'torch'")
	r := commandRole(t, dir, "m")
	_, err = r.Score(ctx, pairs("q", "chatter"), model.ScoreOptions{})
	wantError(t, err, "Loading weights", "standard error")
	scores, err := r.Score(ctx, pairs("q", "ab"), model.ScoreOptions{})
	must(t, err)
	want(t, "the score after a stray line", scores[0], 2)
	r.Timeout = 100 * time.Millisecond
	_, err = r.Score(ctx, pairs("q", "hang"), model.ScoreOptions{})
	wantError(t, err, "no reply for 100ms")
}

func TestASecondReplyIsNotTakenForTheNext(t *testing.T) {
	t.Parallel()
	ctx, r := modeltest.Context(t), commandRole(t, t.TempDir(), "m")
	_, err := r.Score(ctx, pairs("q", "reply twice"), model.ScoreOptions{})
	must(t, err)
	time.Sleep(200 * time.Millisecond)
	_, err = r.Score(ctx, pairs("q", "next"), model.ScoreOptions{})
	wantError(t, err, "a line after its reply")
}

func TestCutTextIsNotedFromTheCacheToo(t *testing.T) {
	t.Parallel()
	base, r := modeltest.Context(t), commandRole(t, t.TempDir(), "m")
	for range 2 {
		ctx, notes := engine.CollectNotes(base)
		_, err := r.Score(ctx, pairs("q", "cut", "whole"), model.ScoreOptions{})
		must(t, err)
		want(t, "note", strings.Join(notes(), ""), "1 of 2 pairs were cut to fit the model, and lost 30 tokens (75% of their length)")
	}
}

func TestOtherWeightsBehindAScriptAreNoticed(t *testing.T) {
	t.Parallel()
	dir, store := t.TempDir(), t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "weights"), 0o777))
	for _, step := range []struct {
		file, content string
		loads         int
	}{{"script", "a", 1}, {"script", "a", 1}, {"script", "b", 2}, {"weights/w", "c", 3}} {
		must(t, os.WriteFile(filepath.Join(dir, step.file), []byte(step.content), 0o666))
		r, hub := commandRole(t, dir, "m", "script"), model.NewHub(-1)
		r.Files = []engine.Path{engine.Path(filepath.Join(dir, "weights"))}
		_, err := r.Score(modeltest.ContextIn(t, store, hub), pairs("q", "d"), model.ScoreOptions{})
		must(t, errors.Join(err, hub.Close()))
		want(t, "loads after writing "+step.file, len(events(dir, "load")), step.loads)
	}

	ctx, r := modeltest.Context(t), commandRole(t, dir, "m", "script")
	_, err := r.Identity(ctx)
	must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "script"), []byte("edited"), 0o666)))
	_, err = r.Score(ctx, pairs("q", "d"), model.ScoreOptions{})
	wantError(t, err, "changed during the run")
}

// together runs the calls at once.
func together(t *testing.T, calls ...func() error) {
	t.Helper()
	errs := make([]error, len(calls))
	var wg sync.WaitGroup
	for i, call := range calls {
		wg.Go(func() { errs[i] = call() })
	}
	wg.Wait()
	must(t, errors.Join(errs...))
}

func TestModelsOnOneDeviceLoadInTurn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, second string
		commands     int
		collisions   int
	}{{"one device", "cuda:0", 1, 0}, {"two commands", "cuda:0", 2, 0}, {"two devices", "cuda:1", 1, 1}} {
		dir, store := t.TempDir(), t.TempDir()
		contexts := []context.Context{modeltest.ContextIn(t, store, model.NewHub(-1)), modeltest.ContextIn(t, store, model.NewHub(-1))}
		roles := []*model.Role{commandRole(t, dir, "a"), commandRole(t, dir, "b")}
		roles[1].Device = c.second
		var steps []func() error
		for i := range 6 {
			steps = append(steps, func() error {
				_, err := roles[i%2].Score(contexts[i%c.commands], pairs(fmt.Sprint(i), numbered(100)...), model.ScoreOptions{})
				return err
			})
		}
		together(t, steps...)
		want(t, c.name+": collisions", len(events(dir, "collision")), c.collisions)
		want(t, c.name+": loads", len(events(dir, "load")), 2)
	}
}

func freeAddress(t testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	return l.Addr().String()
}

func TestStartServesRolesInTurnOnOnePort(t *testing.T) {
	t.Parallel()
	dir, address, ctx := t.TempDir(), freeAddress(t), modeltest.Context(t)
	var steps []func() error
	for _, name := range []string{"a", "b"} {
		r := modeltest.Role("http://" + address + "/v1")
		r.Name, r.Start = name, self(t, dir, "serve", address, name)
		steps = append(steps, func() error {
			replies, err := r.Chat(ctx, prompts(append(numbered(20), "crash once")...), model.ChatOptions{})
			if slices.ContainsFunc(replies, func(r model.Reply) bool { return r.Text != name }) {
				return fmt.Errorf("%s got another model's replies: %v", name, replies)
			}
			return err
		})
	}
	together(t, steps...)
	together(t, steps...)
	want(t, "collisions", len(events(dir, "collision")), 0)
	want(t, "loads, with one after the crash", len(events(dir, "load")), 3)
}

func TestStartThatFails(t *testing.T) {
	t.Setenv("TEST_KEY", "sk-0123456789")
	address, ctx := freeAddress(t), modeltest.Context(t)
	r := modeltest.Role("http://" + address + "/v1")
	r.Start, r.KeyEnv = self(t, t.TempDir(), "serve", address, "broken"), "TEST_KEY"
	_, err := chatOnce(ctx, r)
	wantError(t, err, "ended before its server answered", "api_key=[key]")

	_, occupied := serve(t, nil)
	occupied.Start = r.Start
	_, err = chatOnce(ctx, occupied)
	wantError(t, err, "something already answers")
}

func TestTrainingResumesAndIsMemoised(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), modeltest.Context(t)
	r := commandRole(t, dir, "m")
	train := func() model.Weights {
		w, err := r.Train(ctx, model.Op{Name: "train"}, object{"examples": 3})
		must(t, err)
		return w
	}
	w := train()
	want(t, "report", train().Report, `{"loss":0.5}`)
	want(t, "files", len(w.Files), 1)
	want(t, "requests, with the one that died", len(events(dir, "train")), 2)

	for weights, score := range map[*model.Weights]float64{nil: 1, &w: 8} {
		got, err := r.Score(ctx, pairs("q", "d"), model.ScoreOptions{Weights: weights})
		must(t, err)
		want(t, "score", got[0], score)
	}
	_, err := commandRole(t, dir, "other").Score(ctx, pairs("q", "d"), model.ScoreOptions{Weights: &w})
	wantError(t, err, "trained on another model")

	must(t, os.RemoveAll(filepath.Join(engine.Store(ctx).Dir(), "answers")))
	out := t.TempDir()
	must(t, train().ExportFolder(ctx, out))
	text, err := os.ReadFile(filepath.Join(out, "lora", "adapter"))
	must(t, err)
	want(t, "the export, after lost files were trained again", string(text), "1234567")
}

func TestCall(t *testing.T) {
	t.Parallel()
	type span struct{ From, To int }
	items := []model.Item{{ID: "good", Value: object{"document": `say {"from":1,"to":4}`}}, {ID: "bad", Value: object{"document": `say {"from":"x"}`}}}
	ctx, r := modeltest.Context(t), commandRole(t, t.TempDir(), "m")
	_, err := model.Call[span](ctx, r, model.Op{Name: "spans"}, items)
	wantError(t, err, "1 of 2", "bad:")
	got, err := model.Call[span](ctx, r, model.Op{Name: "spans"}, items[:1])
	must(t, err)
	want(t, "span", got[0], span{1, 4})
}
