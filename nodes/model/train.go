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
	var dir string
	j.amend = func(req *request) (err error) {
		if dir, err = engine.Store(ctx).Scratch("train-" + j.keys[0].String()[:32]); err != nil {
			return err
		}
		req.Checkpoints, req.Output = filepath.Join(dir, "checkpoints"), filepath.Join(dir, "output")
		return errors.Join(os.RemoveAll(req.Output), os.Mkdir(req.Output, 0o777), os.MkdirAll(req.Checkpoints, 0o777))
	}
	j.pack = func(r result) ([]byte, error) {
		files, err := storeFiles(engine.Store(ctx), filepath.Join(dir, "output"))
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
	if dir != "" {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return w, dir != "" || engine.Dry(ctx), err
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
