package cli

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

var shipped = []string{"task1", "task2", "task3", "task4", "pilot"}

func offlineRun(task, dir, out string) *exec.Cmd {
	return exec.Command("colieeflow", "run", "../../pipelines/"+task+".yaml", "--json", "--cache", filepath.Join(dir, "cache"), "--out", filepath.Join(dir, out))
}

// written returns the output files that a user would see.
func written(t *testing.T, dir string) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "[^.]*"))
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		}
		files[filepath.Base(path)] = string(content)
	}
	return files
}

// executed runs a command to its end, and counts the steps that were not cached.
func executed(t *testing.T, cmd *exec.Cmd) (count int) {
	out, err := cmd.Output()
	var result struct{ Steps []struct{ Cached bool } }
	if err != nil || json.Unmarshal(out, &result) != nil {
		t.Errorf("%v: %v\n%s", cmd.Args, err, out)
	}
	for _, step := range result.Steps {
		if !step.Cached {
			count++
		}
	}
	return count
}

// COLIEEFLOW_TEST_KILLS sets how many kills the five pipelines share.
func TestKilledRunsResumeToTheSameBytes(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("COLIEEFLOW_TEST_KILLS"), "20"))
	if err != nil {
		t.Fatal(err)
	}
	for seed, task := range shipped {
		t.Run(task, func(t *testing.T) {
			t.Parallel()
			clean, start := t.TempDir(), time.Now()
			executed(t, offlineRun(task, clean, "out"))
			span, want := time.Since(start), written(t, filepath.Join(clean, "out"))
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for left := kills / len(shipped); left > 0; {
				dir := t.TempDir()
				for range min(left, 3) {
					cmd := offlineRun(task, dir, "out")
					if err := cmd.Start(); err != nil {
						t.Fatal(err)
					}
					timer := time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = cmd.Process.Kill() })
					_ = cmd.Wait()
					timer.Stop()
					for name, content := range written(t, filepath.Join(dir, "out")) {
						if content != want[name] {
							t.Fatalf("after a kill, %s is there but not whole", name)
						}
					}
					if code := cmd.ProcessState.ExitCode(); code == 0 {
						break
					} else if left--; code > 0 {
						t.Fatalf("a resumed run exited with %d", code)
					}
				}
				if executed(t, offlineRun(task, dir, "out")); len(want) == 0 || !maps.Equal(written(t, filepath.Join(dir, "out")), want) {
					t.Fatal("the resumed run differs from a clean one")
				}
				if out, err := exec.Command("colieeflow", "cache", "check", "--cache", filepath.Join(dir, "cache")).CombinedOutput(); err != nil {
					t.Fatalf("%s", out)
				}
			}
		})
	}
}

func TestFourCommandsAndAPruneShareOneCache(t *testing.T) {
	t.Parallel()
	clean, dir := t.TempDir(), t.TempDir()
	steps := executed(t, offlineRun("task1", clean, "out"))
	if err := os.Mkdir(filepath.Join(dir, "cache"), 0o777); err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	var ran [4]int
	for i := range ran {
		wg.Go(func() { ran[i] = executed(t, offlineRun("task1", dir, strconv.Itoa(i))) })
	}
	for range 3 {
		if out, err := exec.Command("colieeflow", "cache", "prune", "--cache", filepath.Join(dir, "cache")).CombinedOutput(); err != nil {
			t.Errorf("%s", out)
		}
	}
	wg.Wait()
	for i := range ran {
		if !maps.Equal(written(t, filepath.Join(dir, strconv.Itoa(i))), written(t, filepath.Join(clean, "out"))) {
			t.Errorf("command %d wrote other bytes than a clean run", i)
		}
	}
	if ran[0]+ran[1]+ran[2]+ran[3] != steps {
		t.Errorf("the commands ran %v steps, and one alone runs %d", ran, steps)
	}
	if locks, _ := filepath.Glob(filepath.Join(dir, "cache", "locks", "????????????????????????????????")); len(locks) > 0 {
		t.Errorf("locks are left: %v", locks)
	}
}
