package worker

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// isolate gives the test an empty home, and a PATH with only the given script as uv.
func isolate(t *testing.T, uv string) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("COLIEEFLOW_PYTHON", "")
	t.Setenv("PATH", home)
	if uv != "" {
		if err := os.WriteFile(filepath.Join(home, "uv"), []byte("#!/bin/sh\nPATH=/bin:/usr/bin\n"+uv), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWithoutUV(t *testing.T) {
	isolate(t, "")
	if _, err := Command(t.Context(), t.TempDir(), ""); !errors.Is(err, ErrNoUV) {
		t.Errorf("got %v, want ErrNoUV", err)
	}
	t.Setenv("COLIEEFLOW_PYTHON", "from-environment")
	for named, want := range map[string]string{"": "from-environment", "named": "named"} {
		if argv, err := Command(t.Context(), t.TempDir(), named); err != nil || argv[0] != want {
			t.Errorf("got %v, %v; want %s", argv, err, want)
		}
	}
}

func TestOnlyACompleteEnvironmentIsKept(t *testing.T) {
	// This uv fails its first install, and counts them.
	isolate(t, `if [ $1 = venv ]; then mkdir -p $5/bin; touch $5/bin/python; exit; fi
grep -c '^torch==' >> $HOME/installs
[ $(wc -l < $HOME/installs) -gt 1 ] || { echo no network; exit 1; }`)
	if _, err := Command(t.Context(), t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), "no network") {
		t.Fatalf("got %v, want uv's message", err)
	}
	for range 2 {
		if _, err := Command(t.Context(), t.TempDir(), ""); err != nil {
			t.Fatal(err)
		}
	}
	if installs, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), "installs")); string(installs) != "1\n1\n" {
		t.Errorf("installs: %q, want the failed one and one more", installs)
	}
}

func TestExitsWithItsInputInTheMiddleOfABatch(t *testing.T) {
	if os.Getenv("COLIEEFLOW_TEST_MODELS") != "1" {
		t.Skip("set COLIEEFLOW_TEST_MODELS=1 to test on real models")
	}
	argv, err := Command(t.Context(), t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintf(stdin, `{"op": "fit_lora", "model": {"name": "cross-encoder/ms-marco-MiniLM-L6-v2"}, "checkpoints": %q, `+
		`"items": [{"texts": ["a"], "train": [[0, 0, 1]], "held_out": []}], "options": {"scoring": {}, "stopping": {}, `+
		`"adapter": {"rank": 1, "alpha": 1, "dropout": 0}, "schedule": {"epochs": 100000, "batch": 1, "learning_rate": 0}}}`+"\n", t.TempDir())
	lines := bufio.NewScanner(stdout)
	for first := true; lines.Scan(); first = false {
		if !strings.HasPrefix(lines.Text(), `{"progress"`) {
			t.Fatalf("got %s, want only progress", lines.Text())
		}
		if first {
			stdin.Close()
		}
	}
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
