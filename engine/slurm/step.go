package slurm

import (
	"context"

	"colieeflow/cache"
	"colieeflow/engine"
)

// StepWork names the jobs that StepHandler runs.
const StepWork = "step"

// Takes implements engine.Executor.
func (c *Cluster) Takes(s *engine.Step) bool {
	return c.kinds.Get(s.Kind.Name) != nil && c.For(s.Kind.Name, "").Shards > 0
}

// Run implements engine.Executor. The step's lock keeps other commands from its folder.
func (c *Cluster) Run(ctx context.Context, s *engine.Step, p engine.Parcel) (r engine.Receipt, stored func(), err error) {
	folder := Folder(c.Path("steps", cache.Sum([]byte(p.Manifest)).String()[:32]))
	a := &Array{Cluster: c, Folder: folder, Resources: c.For(s.Kind.Name, ""), Name: s.Name(), Work: StepWork}
	// A job that ended while nobody followed it may have left its result. With
	// none, the parcel is written anew, since its paths may have changed.
	var following bool
	if folder.Ready() {
		if following, err = a.Attach(ctx); err != nil {
			return r, nil, err
		}
	}
	if !following && ReadMessage(folder.outcome(0), new(Outcome)) != nil {
		if err := c.ship(folder, p); err != nil {
			return r, nil, err
		}
	}
	outcomes, err := a.Run(ctx)
	if err != nil {
		if a.Idle() {
			folder.Remove()
		}
		return r, nil, err
	}
	data, err := folder.Get(cache.Digest(outcomes[0].Result))
	if err == nil {
		err = engine.Unmarshal(data, &r)
	}
	if err != nil {
		folder.Remove()
	}
	return r, folder.Remove, err
}

func (c *Cluster) ship(folder Folder, p engine.Parcel) error {
	folder.Remove()
	input, err := folder.Put(p.Step)
	if err != nil {
		return err
	}
	for digest, parts := range p.Values {
		if err := c.Share(folder, digest, parts); err != nil {
			return err
		}
	}
	return folder.SetTasks([]cache.Digest{input})
}

// StepHandler runs whole steps of the given kinds.
func StepHandler(kinds []engine.Kind) Handler {
	return func(ctx context.Context, t Task) ([]byte, error) {
		ctx, closeStore, err := t.WithStore(ctx, nil)
		if err != nil {
			return nil, err
		}
		defer closeStore()
		receipt, err := engine.RunParcel(ctx, kinds, t.Input, t.Folder.Get)
		if err != nil {
			return nil, err
		}
		data, err := engine.Marshal(receipt)
		if err != nil {
			return nil, err
		}
		digest, err := t.Folder.Put(data)
		return digest[:], err
	}
}
