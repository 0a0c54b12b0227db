// Package worker embeds the Python program behind the local backend, and
// installs it on first need.
package worker

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"colieeflow/engine"
)

//go:embed colieeflow_worker/*.py
var source embed.FS

//go:embed requirements.txt
var requirements []byte

// pythonVersion is the version for which requirements.txt is resolved.
const pythonVersion = "3.15"

// ErrNoUV is returned when the environment must be made and uv is missing.
var ErrNoUV = errors.New("local models need uv, which is not on PATH: install it with `pip install uv` or `brew install uv`, " +
	"or set COLIEEFLOW_PYTHON to an interpreter that has torch, transformers, sentence-transformers and peft")

// Command returns the argv that starts the worker, whose program it keeps in
// dir. The interpreter is python, or else $COLIEEFLOW_PYTHON, or else that of an
// environment that uv makes once: it takes gigabytes, so all caches share it.
func Command(ctx context.Context, dir, python string) ([]string, error) {
	program, err := unpack(dir)
	if err != nil {
		return nil, fmt.Errorf("writing the worker: %w", err)
	}
	if python = cmp.Or(python, os.Getenv("COLIEEFLOW_PYTHON")); python == "" {
		if python, err = environment(ctx); err != nil {
			return nil, err
		}
	}
	return []string{python, program}, nil
}

// unpack writes the worker as a zip file that Python can run. One file can be
// put in place by one rename, so a concurrent command never sees half of it.
func unpack(dir string) (string, error) {
	var program bytes.Buffer
	archive := zip.NewWriter(&program)
	entry, err := archive.Create("__main__.py")
	if err != nil {
		return "", err
	}
	_, err = io.WriteString(entry, "from colieeflow_worker.serve import main\n\nmain()\n")
	if err := errors.Join(err, archive.AddFS(source), archive.Close()); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "worker-"+digest(program.Bytes())+".pyz")
	return path, engine.WriteFile(path, program.Bytes())
}

// environment returns the interpreter of the pinned environment. Once that is
// complete, it needs neither uv nor a network.
func environment(ctx context.Context) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "colieeflow", "python-"+digest(requirements))
	python, complete := filepath.Join(dir, "bin", "python"), filepath.Join(dir, "complete")
	ready := func() bool { return exists(complete) && exists(python) }
	if ready() {
		return python, nil
	}
	if _, err := exec.LookPath("uv"); err != nil {
		return "", ErrNoUV
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }() // the kernel drops the lock in any case
	if ready() {
		return python, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := uv(ctx, "venv", "--no-project", "--python", pythonVersion, dir); err != nil {
		return "", err
	}
	// Compiled ahead, the packages import several times faster where Python may not write beside them.
	if err := uv(ctx, "pip", "install", "--python", python, "--compile-bytecode", "--requirements", "-"); err != nil {
		return "", err
	}
	return python, os.WriteFile(complete, nil, 0o666)
}

// uv runs uv with the requirements on its standard input.
func uv(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, "uv", args...)
	cmd.Stdin = bytes.NewReader(requirements)
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("installing the worker's packages: uv %s: %w\n%s", args[0], err, bytes.TrimSpace(output)))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
