//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"colieeflow/nodes/model/modeltest"
)

// These tests put the real binary through what a night can bring, while it
// embeds a thousand texts, one a call.
const (
	nightCalls       = 1000
	nightConcurrency = 8
)

type night struct {
	*testing.T
	dir, address string
	server       *http.Server
	// received counts the calls, and at, if set, is told of each before it is answered.
	received atomic.Int64
	at       func(call int64)
}

func newNight(t *testing.T, at func(call int64)) *night {
	n := &night{T: t, dir: t.TempDir(), address: "127.0.0.1:0", at: at}
	n.serve()
	var texts strings.Builder
	for i := range nightCalls {
		fmt.Fprintf(&texts, "d%d\ttext number %d\n", i, i)
	}
	n.write("texts.tsv", texts.String())
	n.write("p.yaml", "{nodes: {texts: {use: load.docs, file: texts.tsv}, vectors: {use: embed.model, docs: texts, model: m}}, output: vectors}")
	n.write("m.yaml", fmt.Sprintf(`m: {backend: openai, name: m, url: "http://%s/v1", batch: 1, concurrency: %d}`, n.address, nightConcurrency))
	return n
}

func (n *night) check(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func (n *night) write(name, text string) {
	n.check(os.WriteFile(filepath.Join(n.dir, name), []byte(text), 0o777))
}

func (n *night) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(n.dir, name))
	return string(text)
}

func (n *night) serve() {
	l, err := net.Listen("tcp", n.address)
	n.check(err)
	server := &http.Server{Handler: &modeltest.Fake{Embed: func(text string) []float32 {
		if call := n.received.Add(1); n.at != nil {
			n.at(call)
		}
		return modeltest.BagOfWords(text)[:32]
	}}}
	n.address, n.server = l.Addr().String(), server
	go func() { _ = server.Serve(l) }()
	n.Cleanup(func() { _ = server.Close() })
}

type nightRun struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (n *night) start(program string, args ...string) *nightRun {
	r := &nightRun{Cmd: exec.Command(program, append([]string{"run", "p.yaml", "--models", "m.yaml", "--cache", "cache", "--json"}, args...)...)}
	r.Dir, r.Stdout, r.Stderr = n.dir, &r.stdout, &r.stderr
	n.check(r.Start())
	n.Cleanup(func() { _ = r.Process.Kill() })
	return r
}

type nightResult struct {
	Calls struct{ Sent, Cached int } `json:"model_calls"`
}

func (n *night) finish(r *nightRun, code int) (result nightResult) {
	n.Helper()
	if _ = r.Wait(); r.ProcessState.ExitCode() != code {
		n.Fatalf("%s, want exit code %d\n%s", r.ProcessState, code, &r.stderr)
	}
	if code >= 0 {
		n.check(json.Unmarshal(r.stdout.Bytes(), &result))
	}
	return result
}

// wantCleanOutput compares the output with that of an uninterrupted run.
func (n *night) wantCleanOutput() {
	n.Helper()
	n.finish(n.start("colieeflow", "--cache", "clean-cache", "--out", "clean", "--set", "models.m.batch=50"), 0)
	if got := n.read("out/default/vectors.jsonl"); got == "" || got != n.read("clean/default/vectors.jsonl") {
		n.Error("the output differs from an uninterrupted run's")
	}
}

// holdFrom makes the server hold each call from the given one on, until release.
func holdFrom(first int64) (at func(int64), reached <-chan struct{}, release func()) {
	there, free := make(chan struct{}), make(chan struct{})
	return func(call int64) {
		if call == first {
			close(there)
		}
		if call >= first {
			<-free
		}
	}, there, sync.OnceFunc(func() { close(free) })
}

func TestSignalAt900Calls(t *testing.T) {
	for signal, c := range map[syscall.Signal]struct{ code, repeats int }{
		syscall.SIGKILL: {-1, nightConcurrency},
		syscall.SIGTERM: {exitStopped, 0}, // the replies under way arrive in time to be stored
	} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			at, reached, release := holdFrom(900)
			defer release()
			n := newNight(t, at)
			first := n.start("colieeflow")
			<-reached
			n.check(first.Process.Signal(signal))
			time.Sleep(100 * time.Millisecond)
			release()
			n.finish(first, c.code)
			second := n.finish(n.start("colieeflow"), 0)
			repeats := int(n.received.Load()) - nightCalls
			t.Logf("the second run sent %d calls, of which %d were repeats", second.Calls.Sent, repeats)
			if repeats > c.repeats || second.Calls.Sent+second.Calls.Cached != nightCalls {
				t.Errorf("%d calls were repeated, and the second run counts %+v", repeats, second.Calls)
			}
			n.wantCleanOutput()
		})
	}
}

func TestServerGoesDownAndComesBack(t *testing.T) {
	t.Parallel()
	at, reached, release := holdFrom(500)
	defer release()
	n := newNight(t, at)
	run := n.start("colieeflow", "--set", "models.m.retries=1")
	<-reached
	n.check(n.server.Close())
	release()
	time.Sleep(1500 * time.Millisecond)
	n.serve()
	if result := n.finish(run, 0); result.Calls.Sent != nightCalls {
		t.Errorf("the run counts %+v", result.Calls)
	}
	n.wantCleanOutput()
}

func TestRebuiltBinaryNeedsNoServer(t *testing.T) {
	t.Parallel()
	n := newNight(t, nil)
	n.finish(n.start("colieeflow", "--set", "models.m.batch=50"), 0)
	n.check(n.server.Close())
	// The executable's identity is its digest, so one more byte is a new build.
	// A shell makes the copy, since a file that this process wrote could still be open in a child.
	rebuild := exec.Command("sh", "-c", `mkdir new && cp "$(command -v colieeflow)" new/colieeflow && echo >> new/colieeflow`)
	rebuild.Dir = n.dir
	n.check(rebuild.Run())
	if got := n.finish(n.start(filepath.Join(n.dir, "new", "colieeflow")), 0).Calls; got.Sent != 0 || got.Cached != nightCalls {
		t.Errorf("the step should run again on stored answers, and counts %+v", got)
	}
}

func TestTwoCommandsShareCalls(t *testing.T) {
	t.Parallel()
	n := newNight(t, func(int64) { time.Sleep(2 * time.Millisecond) })
	// The query prefix is empty, so the steps differ and their calls do not.
	a, b := n.start("colieeflow"), n.start("colieeflow", "--set", "vectors.side=query", "--out", "other")
	sent := n.finish(a, 0).Calls.Sent + n.finish(b, 0).Calls.Sent
	if received := n.received.Load(); sent != nightCalls || received != nightCalls {
		t.Errorf("the commands sent %d calls, and the server had %d", sent, received)
	}
}

func TestNoWorkerOutlivesAKill(t *testing.T) {
	t.Parallel()
	n := newNight(t, nil)
	// At its 900th call the worker starts a child, and both ignore their input and SIGTERM.
	// They hold a named pipe, whose reader sees its end when both are gone.
	n.write("worker", `#!/bin/sh
calls=0
while read -r line; do
	calls=$((calls + 1))
	if [ $calls = 900 ]; then
		trap '' TERM
		exec 3> alive
		sleep 60 &
		sleep 60
	fi
	echo '{"results": [{"vector": [1, 2]}]}'
done`)
	n.write("m.yaml", "m: {backend: command, command: [sh, worker], batch: 1}")
	n.check(syscall.Mkfifo(filepath.Join(n.dir, "alive"), 0o666))
	first := n.start("colieeflow")
	alive, err := os.Open(filepath.Join(n.dir, "alive"))
	n.check(err)
	defer alive.Close()
	n.check(first.Process.Kill())
	killed := time.Now()
	if _, _ = alive.Read(make([]byte, 1)); time.Since(killed) > 30*time.Second {
		t.Error("the worker outlived the kill")
	}
	n.finish(first, -1)
	if got := n.finish(n.start("colieeflow"), 0).Calls; got.Sent != nightCalls-899 {
		t.Errorf("the second run counts %+v", got)
	}
}
