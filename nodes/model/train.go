package model

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"colieeflow/cache"
	"colieeflow/engine"
)

// Train sends op with data as its one item, and returns the files that it
// leaves in its output folder. It is memoised like any item, and after a kill
// it is given the same checkpoint folder.
func (r *Role) Train(ctx context.Context, op Op, data any) (Weights, error) {
	it, err := jsonItem(op.Name, data)
	if err != nil {
		return Weights{}, err
	}
	for {
		w, fresh, err := r.train(ctx, op, it)
		if err != nil || fresh {
			return w, err
		}
		if _, err := w.paths(ctx); !errors.Is(err, cache.ErrDamaged) {
			return w, err
		}
		// An answer is never replaced, so one whose files are lost is followed by another.
		it.digest = digestOf(it.digest.String(), "again")
	}
}

func (r *Role) train(ctx context.Context, op Op, it item) (w Weights, fresh bool, err error) {
	j, err := r.newJob(ctx, op, []item{it})
	if err != nil {
		return w, false, err
	}
	j.trains = true
	j.pack = func(r result) ([]byte, error) {
		files, err := storeFiles(engine.Store(ctx), filepath.Join(j.trainDir, "output"))
		return mustJSON(Weights{Base: j.identity.digest.String(), Files: files, Report: string(r.raw)}), err
	}
	j.placeholder = func(int) []byte {
		return mustJSON(Weights{Base: j.identity.digest.String(), Report: "{}", Files: map[string]string{"not yet trained": j.keys[0].String()}})
	}
	if err := j.run(ctx); err != nil {
		if failed, ok := errors.AsType[*ItemErrors](err); ok {
			err = failed.Items[0].Err
		}
		return w, false, err
	}
	noteCuts(ctx, "sets of training data", j.answers)
	err = json.Unmarshal(j.answers[0].payload, &w)
	if j.trainDir != "" {
		err = errors.Join(err, os.RemoveAll(j.trainDir))
	}
	return w, j.trainDir != "" || engine.Dry(ctx), err
}

func (j *job) trainName() string { return "train-" + j.keys[0].String()[:32] }

func (j *job) prepareTraining(ctx context.Context, req *request) (err error) {
	if j.trainDir == "" {
		if j.trainDir, err = engine.Store(ctx).Scratch(j.trainName()); err != nil {
			return err
		}
	}
	req.Checkpoints, req.Output = filepath.Join(j.trainDir, "checkpoints"), filepath.Join(j.trainDir, "output")
	return errors.Join(os.RemoveAll(req.Output), os.MkdirAll(req.Output, 0o777), os.MkdirAll(req.Checkpoints, 0o777))
}

func storeFiles(store *cache.Store, dir string) (map[string]string, error) {
	files, root := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		digest, err := store.PutAnswerFile(file)
		files[name] = digest.String()
		return err
	})
	if err == nil && len(files) == 0 {
		err = errors.New("training left no files in its output folder")
	}
	return files, err
}
