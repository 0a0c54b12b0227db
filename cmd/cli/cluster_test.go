//go:build unix

package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"colieeflow/nodes/model/modeltest"
)

// These tests need the cluster that `.ci/slurm start $COLIEEFLOW_TEST_SLURM` starts.
// The project in testdata/cluster has twelve texts and a model that can be held half way.
const clusterTexts = 12

type campus struct {
	*night
	env []string
}

func newCampus(t *testing.T, name, clusterFile string) *campus {
	state := os.Getenv("COLIEEFLOW_TEST_SLURM")
	if state == "" {
		t.Skip("set COLIEEFLOW_TEST_SLURM to the folder of a cluster that .ci/slurm started")
	}
	c := &campus{&night{T: t, dir: filepath.Join(t.TempDir(), name)}, append(os.Environ(), "SLURM_CONF="+filepath.Join(state, "slurm.conf"))}
	// A file that this process wrote could still be open in a child, and so fail to run.
	c.check(exec.Command("cp", "-R", "testdata/cluster", c.dir).Run())
	c.write("c.yaml", "poll: 1s\nshared: shared\n"+clusterFile)
	return c
}

func (c *campus) command(program string, args ...string) *nightRun {
	r := &nightRun{Cmd: exec.Command(program, args...)}
	r.Dir, r.Env, r.Stdout, r.Stderr = c.dir, c.env, &r.stdout, &r.stderr
	c.check(r.Start())
	c.Cleanup(func() { _ = r.Process.Signal(os.Interrupt) })
	return r
}

func (c *campus) slurm(tool string, args ...string) string {
	c.Helper()
	r := c.command(tool, args...)
	if err := r.Wait(); err != nil {
		c.Fatalf("%s: %v\n%s", tool, err, &r.stderr)
	}
	return r.stdout.String()
}

var runFlags = []string{"--models", "m.yaml", "--cache", "cache", "--json", "--executor", "slurm", "--cluster", "c.yaml"}

func (c *campus) run(args ...string) *nightRun {
	return c.command("colieeflow", slices.Concat([]string{"run", "p.yaml"}, runFlags, args)...)
}

// embedArgs run no more than the embedding of the texts.
var embedArgs = append([]string{"run", "embed.yaml"}, runFlags...)

func (c *campus) embed(args ...string) *nightRun {
	return c.command("colieeflow", slices.Concat(embedArgs, args)...)
}

// calls returns the fields of each line that the model has noted: item, task and node.
func (c *campus) calls() (calls [][]string) {
	for line := range strings.Lines(c.read("calls")) {
		calls = append(calls, strings.Fields(line))
	}
	return calls
}

func (c *campus) await(what string, happened func() bool) {
	c.Helper()
	for start := time.Now(); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			c.Fatalf("%s did not happen\n%s", what, c.read("calls"))
		}
	}
}

func heldCampus(t *testing.T) *campus {
	c := newCampus(t, "project", "default: {shards: 2}")
	c.write("hold", "")
	return c
}

// awaitHold returns one of the two tasks, and the text at which each is held, starting with its own.
func (c *campus) awaitHold() (task string, held []string) {
	c.await("the hold", func() bool { return len(c.calls()) == 8 })
	// The last answers are on their way to the journal.
	time.Sleep(time.Second)
	seen := map[string]int{}
	for _, call := range c.calls() {
		if seen[call[1]]++; seen[call[1]] == 4 {
			task, held = cmp.Or(task, call[1]), append(held, call[0])
		}
	}
	return task, held
}

func (c *campus) release() { c.check(os.Remove(filepath.Join(c.dir, "hold"))) }

func (c *campus) queued(task string) bool {
	job, _, _ := strings.Cut(task, "_")
	return c.slurm("squeue", "--noheader", "--jobs", job) != ""
}

// wantVectors requires the output of a local run, with only the given items sent twice.
func (c *campus) wantVectors(repeated ...string) {
	c.Helper()
	var sent []string
	want := slices.Clone(repeated)
	for _, call := range c.calls() {
		sent = append(sent, call[0])
	}
	for i := range clusterTexts {
		want = append(want, strconv.Itoa(i+1))
	}
	if slices.Sort(sent); !slices.Equal(sent, slices.Sorted(slices.Values(want))) {
		c.Errorf("the model was sent %v, and only %v should be there twice", sent, repeated)
	}
	c.finish(c.embed("--executor", "local", "--cache", "local-cache", "--out", "local"), 0)
	c.wantSameFiles("out", "local")
}

func (c *campus) wantSameFiles(a, b string) {
	c.Helper()
	if files, _ := filepath.Glob(filepath.Join(strings.ReplaceAll(c.dir, `\`, `\\`), a, "*", "*")); len(files) == 0 {
		c.Fatalf("%s is empty", a)
	}
	c.slurm("diff", "-r", a, b)
}

func wantText(t *testing.T, text fmt.Stringer, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text.String(), part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

func TestClusterKeepsOddPathsAsText(t *testing.T) {
	t.Parallel()
	c := newCampus(t, "it's \"a\" $(touch hit) `touch hit` 100%j \\n; x", "default: {shards: 4, time: 5m, memory: 1GB, setup: 'export WHERE=job'}\nkinds: {exec.text: {}}")
	c.finish(c.embed("--output", "vectors,count"), 0)
	nodes := map[string]int{}
	for _, call := range c.calls() {
		nodes[call[2]]++
	}
	if got := c.read("out/default/count.txt"); len(nodes) != 2 || got != "12\njob\n" {
		t.Errorf("the calls ran on %v, and the step printed %q", nodes, got)
	}
	if left := c.slurm("find", ".", "-name", "hit", "-o", "-path", "./shared/*", "-type", "f", "!", "-name", "*.log"); left != "" {
		t.Errorf("these files should not exist:\n%s", left)
	}
	c.check(os.Remove(filepath.Join(c.dir, "out/default/count.txt")))
	c.wantVectors()
}

func TestClusterGridWithTraining(t *testing.T) {
	t.Parallel()
	c := newCampus(t, "project", "default: {shards: 2}\nkinds: {retrieve.maxsim: {}, learn.triples: {}}")
	grid := func(args ...string) *nightRun {
		r := c.command("colieeflow", slices.Concat([]string{"grid", "p.yaml", "depth"}, runFlags, args)...)
		c.finish(r, 0)
		return r
	}
	wantText(t, &grid().stderr, "submitted job=", "step=dense@test", "step=reranked@test", "is submitted again")
	// The training queries are among the texts, and another step embeds them.
	if calls, trainings := len(c.calls()), strings.Count(c.read("trainings"), "\n"); calls != clusterTexts+3 || trainings != 2*4 || strings.Contains(c.read("trainings"), "here") {
		t.Errorf("%d texts were embedded, and the trainings were\n%s", calls, c.read("trainings"))
	}
	grid("--executor", "local", "--cache", "local-cache", "--out", "local")
	c.wantSameFiles("out", "local")

	c.write("c.yaml", "default: {partition: nowhere}")
	if again := grid(); strings.Contains(again.stdout.String(), `"cached":false`) {
		t.Errorf("the cluster file is in a key:\n%s", &again.stdout)
	}
}

func TestClusterTaskIsCancelled(t *testing.T) {
	t.Parallel()
	c := heldCampus(t)
	run := c.embed()
	task, held := c.awaitHold()
	c.slurm("scancel", task)
	c.await("the second try", func() bool { return len(c.calls()) == 9 })
	c.release()
	c.finish(run, 0)
	wantText(t, &run.stderr, "(cancelled), and is submitted again")
	c.wantVectors(held[0])
}

// It takes the whole cluster, and so does not run beside the others.
func TestClusterTasksArePreempted(t *testing.T) {
	c := heldCampus(t)
	run := c.embed()
	_, held := c.awaitHold()
	c.slurm("sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap", "true")
	c.await("the second tries", func() bool { return len(c.calls()) == 10 })
	c.release()
	c.finish(run, 0)
	wantText(t, &run.stderr, "(preempted), and is submitted again")
	c.wantVectors(held...)
}

func TestClusterCoordinatorIsStopped(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		signal syscall.Signal
		code   int
		// unwatched lets the jobs finish before the second command starts, and rebuilt makes that another build.
		unwatched, rebuilt bool
		says               string
		// cancels says that the jobs end, and so their held calls are sent again.
		cancels bool
	}{
		"kill":              {signal: syscall.SIGKILL, code: -1, says: "reattached to job"},
		"kill and wait":     {signal: syscall.SIGKILL, code: -1, unwatched: true},
		"kill and rebuild":  {signal: syscall.SIGKILL, code: -1, rebuilt: true, says: "runs another build", cancels: true},
		"lose the terminal": {signal: syscall.SIGHUP, code: exitStopped, says: "reattached to job"},
		"interrupt":         {signal: syscall.SIGINT, code: exitStopped, says: "submitted", cancels: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := heldCampus(t)
			first := c.embed()
			task, repeated := c.awaitHold()
			if !test.cancels {
				repeated = nil
			}
			c.check(first.Process.Signal(test.signal))
			c.finish(first, test.code)
			if c.queued(task) == (test.signal == syscall.SIGINT) {
				t.Fatal("only an interrupt should cancel the jobs")
			}
			if test.unwatched {
				c.release()
				c.await("the end of the jobs", func() bool { return !c.queued(task) })
			}
			program := "colieeflow"
			if test.rebuilt {
				program = c.rebuild()
			}
			second := c.command("sh", slices.Concat([]string{"-c", `exec "$@" 2>log`, "sh", program}, embedArgs)...)
			c.await(test.says, func() bool { return strings.Contains(c.read("log"), test.says) })
			if !test.unwatched {
				c.await("the repeats", func() bool { return len(c.calls()) == 8+len(repeated) })
				c.release()
			}
			if calls := c.finish(second, 0).Calls; calls.Sent+calls.Cached != clusterTexts {
				t.Errorf("the second command counts %+v", calls)
			}
			if strings.Contains(c.read("log"), "submitted") != test.cancels {
				t.Errorf("the second command logged\n%s", c.read("log"))
			}
			c.wantVectors(repeated...)
		})
	}
}

// rebuild returns a copy of the program with one more byte.
func (c *campus) rebuild() string {
	c.slurm("sh", "-c", `mkdir new && cp "$(command -v colieeflow)" new/colieeflow && echo >>new/colieeflow`)
	return filepath.Join(c.dir, "new", "colieeflow")
}

func TestClusterReattachesToAWholeStep(t *testing.T) {
	t.Parallel()
	c := newCampus(t, "project", "kinds: {exec.text: {}}")
	c.write("p.yaml", "{nodes: {slow: {use: exec.text, command: [sh, -c, 'echo x >>calls; until [ -e go ]; do sleep 0.1; done; echo done']}}, output: slow}")
	first := c.run()
	c.await("the start", func() bool { return len(c.calls()) == 1 })
	c.check(first.Process.Kill())
	c.finish(first, -1)
	second := c.run()
	c.write("go", "")
	c.finish(second, 0)
	if got := c.read("out/default/slow.txt"); got != "done\n" || len(c.calls()) != 1 {
		t.Errorf("the step ran %d times and gave %q", len(c.calls()), got)
	}
}

func TestClusterFailuresReachTheUser(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		cluster, touch string
		flags          []string
		code           int
		says           []string
	}{
		"model":     {touch: "broken", code: exitFailed, says: []string{"the weights are missing", "whose log is"}},
		"item":      {touch: "refuse-3", code: exitFailed, says: []string{"1 of 12 calls failed", "d3: no such luck", "_0.log"}},
		"set-up":    {cluster: "default: {retries: 1, setup: [module load cuda]}", code: exitFailed, says: []string{"(failed) on try 2 of 2; its log is", "module: command not found"}},
		"partition": {cluster: "models: {m: {partition: nowhere}}", code: exitFailed, says: []string{"invalid partition specified: nowhere"}},
		"program":   {cluster: "program: new/colieeflow", code: exitFailed, says: []string{"differs from the coordinator's"}},
		"files":     {cluster: "default: {setup: 'echo >>worker'}", code: exitFailed, says: []string{"the job sees other files", "worker"}},
		"input":     {cluster: "kinds: {load.docs: {}}", flags: []string{"--set", "texts.file=c.yaml"}, code: exitUsage, says: []string{"c.yaml", "whose log is"}},
		"max-calls": {flags: []string{"--max-calls", "5"}, code: exitStopped, says: []string{"with 5 of 12 calls answered"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCampus(t, "project", test.cluster)
			if test.touch != "" {
				c.write(test.touch, "")
			} else if name == "program" {
				c.rebuild()
			}
			run := c.embed(test.flags...)
			c.finish(run, test.code)
			wantText(t, &run.stderr, test.says...)
			if test.touch != "" {
				c.check(os.Remove(filepath.Join(c.dir, test.touch)))
				if calls := c.finish(c.embed(), 0).Calls; (calls.Sent == 1) != (name == "item") {
					t.Errorf("once mended, the run counts %+v", calls)
				}
			}
		})
	}
}

func TestClusterWritesNoKey(t *testing.T) {
	t.Parallel()
	key := "sk-" + rand.Text()
	fake := &modeltest.Fake{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fake.ServeHTTP(w, r)
	}))
	defer server.Close()
	c := heldCampus(t)
	c.env = append(c.env, "HOSTED_KEY="+key)
	c.write("m.yaml", c.read("m.yaml")+fmt.Sprintf("hosted: {backend: openai, name: h, url: %q, key_env: HOSTED_KEY, probe: false}", server.URL+"/v1"))
	search := func(dirs ...string) {
		for _, dir := range dirs {
			_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error {
				if e != nil && e.Type().IsRegular() {
					if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(key)) {
						t.Errorf("%s holds the key", path)
					}
				}
				return nil
			})
		}
	}
	run := c.embed()
	c.awaitHold()
	search(c.dir, os.Getenv("COLIEEFLOW_TEST_SLURM"))
	c.release()
	c.finish(run, 0)

	c.write("prompt.txt", "{{.Query}}\nAnswer: Yes")
	c.write("p.yaml", `
nodes:
  texts: {use: load.docs, file: texts.tsv}
  vectors: {use: embed.model, docs: texts, model: hosted}
  dense: {use: retrieve.maxsim, queries: vectors, docs: vectors, k: 2}
  reranked: {use: rerank.model, ranking: dense, queries: texts, docs: texts, model: hosted}
  prompts: {use: llm.prompt, queries: texts, template: prompt.txt}
  replies: {use: llm.ask, prompts: prompts, model: hosted, temperature: 0}
output: [vectors, reranked, replies]`)
	run = c.run("--cache", "local-cache", "--out", "local")
	if c.finish(run, 0); strings.Contains(run.stderr.String(), "submitted") {
		t.Error("a hosted model should be called by the coordinator")
	}
	c.write("c.yaml", "{poll: 1s, shared: shared, models: {hosted: {shards: 2}}}")
	run = c.run("--out", "jobs")
	c.finish(run, 0)
	wantText(t, &run.stderr, "step=vectors tasks=2", "step=reranked tasks=2", "step=replies tasks=2")
	c.wantSameFiles("jobs", "local")
	search(c.dir, os.Getenv("COLIEEFLOW_TEST_SLURM"))
}

func TestClusterTask1OnALocalModel(t *testing.T) {
	modeltest.Local(t, "")
	t.Parallel()
	c := newCampus(t, "project", "default: {shards: 2, setup: export OMP_NUM_THREADS=1}\nkinds: {retrieve.maxsim: {}}")
	c.write("m.yaml", "embed_a: {backend: local, name: sentence-transformers/all-MiniLM-L6-v2, max_length: 128}")
	task1, err := filepath.Abs("../../pipelines/task1.yaml")
	c.check(err)
	run := func(out string, args ...string) (metrics map[string]float64, ranking []string) {
		r := c.command("colieeflow", slices.Concat([]string{"run", task1, "--run", "run1", "--out", out,
			"--set", "shortlist={use: cutoff.top, ranking: dense_a, k: 20}", "--set", "reranked.ranking=shortlist",
			"--set", "answer={use: cutoff.top, ranking: reranked, k: 3}"}, runFlags, args)...)
		c.finish(r, 0)
		var result struct{ Runs map[string]runSummary }
		c.check(json.Unmarshal(r.stdout.Bytes(), &result))
		if strings.Contains(r.stderr.String(), "tasks=2") != (args == nil) {
			t.Errorf("the run in %s logged\n%s", out, &r.stderr)
		}
		return result.Runs["run1"].Metrics, strings.Fields(c.read(result.Runs["run1"].Files["ranking"]))
	}
	metrics, ranking := run("out")
	localMetrics, localRanking := run("local", "--executor", "local", "--cache", "local-cache")
	if got := c.read("out/run1/task1.run1"); got == "" || got != c.read("local/run1/task1.run1") || len(ranking) != len(localRanking) || len(metrics) == 0 {
		t.Fatal("the submissions differ")
	}
	var worst float64
	for name, value := range metrics {
		worst = max(worst, math.Abs(value-localMetrics[name]))
	}
	for i := 4; i < len(ranking); i += 6 {
		a, _ := strconv.ParseFloat(ranking[i], 64)
		b, _ := strconv.ParseFloat(localRanking[i], 64)
		worst = max(worst, math.Abs(a-b))
	}
	if t.Logf("%d scores and %d metrics differ by at most %g", len(ranking)/6, len(metrics), worst); worst > 1e-4 {
		t.Fail()
	}
}
