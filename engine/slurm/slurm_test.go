//go:build unix

package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"colieeflow/cache"
	"colieeflow/engine/pipeline"
)

func load(t *testing.T, text string) *Config {
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	var ds pipeline.Diagnostics
	c := Load(path, []string{"embed.model"}, nil, &ds)
	if err := ds.Err(); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestRoleOverridesKindOverridesDefault(t *testing.T) {
	c := load(t, `
default: {partition: cpu, account: lab, time: 1h30m10s, memory: 8 gb, options: --qos=low}
kinds: {embed.model: {partition: gpu, gpus: 1, cpus: 4}}
models: {big: {gpus: "a100:2", time: 1-12:00:00, options: []}, tiny: {gpus: 0}}`)
	for _, test := range [][3]string{
		{"other", "", "--partition=cpu --account=lab --mem=8G --time=91 --qos=low"},
		{"embed.model", "big", "--partition=gpu --account=lab --gres=gpu:a100:2 --cpus-per-task=4 --mem=8G --time=1-12:00:00"},
		{"embed.model", "tiny", "--partition=gpu --account=lab --cpus-per-task=4 --mem=8G --time=91 --qos=low"},
	} {
		if got := strings.Join(c.For(test[0], test[1]).flags(), " "); got != test[2] {
			t.Errorf("%s %s: %s", test[0], test[1], got)
		}
	}
}

// A controller can take a job and yet time out before it says so.
func TestATimedOutSubmissionIsNotRepeated(t *testing.T) {
	dir := t.TempDir()
	for name, script := range map[string]string{
		"sbatch": `for arg; do case $arg in --job-name=*) echo "7|0|RUNNING|None|${arg#*=}" >>queue ;; esac; done; echo 'Socket timed out' >&2; exit 1`,
		"squeue": `echo >>polls; [ "$(wc -l <polls)" -gt 1 ] && cat queue`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	c := &Cluster{Config: load(t, "{poll: 100ms, program: unused}"), root: dir, digest: cache.Sum().String()}
	a := &Array{Cluster: c, Folder: Folder(c.Path("work"))}
	if err := a.Folder.SetTasks(make([]cache.Digest, 1)); err != nil {
		t.Fatal(err)
	}
	a.Harvest = func() error {
		if polls, _ := os.ReadFile("polls"); len(polls) < 4 {
			return nil
		}
		return WriteMessage(a.Folder.outcome(0), Outcome{Result: []byte("done")})
	}
	outcomes, err := a.Run(t.Context())
	if err != nil || !slices.Equal(outcomes[0].Result, []byte("done")) {
		t.Fatal(outcomes, err)
	}
	if queue, _ := os.ReadFile("queue"); len(parseListings(string(queue))) != 1 {
		t.Errorf("the queue holds\n%s", queue)
	}
}
