package model

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"colieeflow/engine"
	"colieeflow/nodes/model/worker"
)

// workerCommand installs the worker if need be, and returns how to start it.
func workerCommand(ctx context.Context, python string) (c engine.Command, err error) {
	dir, err := engine.Store(ctx).Scratch("worker")
	if err == nil {
		c.Argv, err = worker.Command(ctx, dir, python)
	}
	return c, err
}

// InstallWorker makes the Python environment of the local backend.
func InstallWorker(ctx context.Context) error {
	_, err := workerCommand(ctx, "")
	return err
}

// Fetch downloads what a local model needs to work with no network. It returns
// the commit that it pinned, or "" for a folder.
func (r *Role) Fetch(ctx context.Context) (commit string, err error) {
	j, err := r.newJob(ctx, Op{Name: "fetch"}, nil)
	if err != nil {
		return "", err
	}
	release, err := j.backend.open(ctx, j)
	if err != nil {
		return "", err
	}
	defer release()
	results, err := j.backend.send(ctx, j, []item{{value: struct{}{}}})
	if err == nil {
		err = results[0].failure()
	}
	commit = j.identity.commit
	// A download by commit leaves no trace of the branch, which another cache would need to find it offline.
	if branch := cmp.Or(r.Revision, "main"); err == nil && commit != "" && commit != branch && filepath.IsLocal(branch) && downloadedCommit(r.Name, branch) == "" {
		ref := refFile(r.Name, branch)
		err = errors.Join(os.MkdirAll(filepath.Dir(ref), 0o777), os.WriteFile(ref, []byte(commit), 0o666))
	}
	return commit, err
}
