// Package slurm runs work as Slurm job arrays, which exchange files with their
// coordinator through a shared folder. It needs only sbatch, squeue and scancel,
// and knows nothing of models.
package slurm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"colieeflow/cache"
	"colieeflow/engine"
)

// A Cluster is the coordinator's side of one command's jobs.
type Cluster struct {
	*Config
	// Secrets holds the environment variables that Slurm must not see. Every job
	// gets those that are true, and the others only if its Array asks.
	Secrets map[string]bool

	root string
	// digest is that of the running program.
	digest string
	queue  queue
	// written maps a digest to a file that held it, which another folder can link to.
	written sync.Map
}

// Open prepares to run jobs for the cache in ctx.
func Open(ctx context.Context, config *Config) (*Cluster, error) {
	for _, tool := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(tool); err != nil {
			return nil, fmt.Errorf("%s is not on PATH: run this on a machine that can submit Slurm jobs", tool)
		}
	}
	c := &Cluster{Config: config}
	own, err := engine.Store(ctx).Scratch("slurm")
	if err != nil {
		return nil, err
	}
	name, err := cacheName(ctx, filepath.Join(own, "name"))
	if err != nil {
		return nil, err
	}
	if c.root = filepath.Join(own, name); config.Shared != "" {
		c.root = filepath.Join(string(config.Shared), name)
	}
	if c.digest, err = engine.Program(ctx); err != nil {
		return nil, err
	}
	return c, os.MkdirAll(c.Path("logs"), 0o777)
}

// cacheName returns a name that lasts as long as the cache. The cache's locks
// say who follows a job, so each cache needs a part of the shared folder to itself.
func cacheName(ctx context.Context, file string) (string, error) {
	unlock, err := engine.Store(ctx).Lock(ctx, file)
	if err != nil {
		return "", err
	}
	defer unlock()
	name, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		name = []byte(strings.ToLower(rand.Text()[:tagLength]))
		err = Write(file, name)
	}
	return string(name), err
}

// Path returns a path in the shared folder.
func (c *Cluster) Path(elems ...string) string { return filepath.Join(c.root, filepath.Join(elems...)) }

// Share is Folder.Put for content whose digest is known, and that other folders may hold too.
func (c *Cluster) Share(f Folder, digest cache.Digest, parts [][]byte) error {
	earlier, _ := c.written.Swap(digest, f.file(digest))
	if path, ok := earlier.(string); ok && os.Link(path, f.file(digest)) == nil {
		return nil
	}
	return Write(f.file(digest), parts...)
}

// program returns the path that a folder's jobs run. A copy keeps a rebuild
// from reaching jobs that are still in the queue.
func (c *Cluster) program(f Folder) (string, error) {
	if c.Program != "" {
		return string(c.Program), nil
	}
	named, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := f.Path("program-"+c.digest[:tagLength], filepath.Base(named))
	earlier, _ := c.written.Swap(c.digest, path)
	if from, ok := earlier.(string); ok && os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.Link(from, path) == nil {
		return path, nil
	}
	running, err := engine.ProgramPath()
	if err != nil {
		return "", err
	}
	return path, Copy(running, path)
}
