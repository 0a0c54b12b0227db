package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/engine/slurm"
)

// placement returns what a job's calls ask of the cluster. Its Shards is 0 where
// they are sent from here, as by default to a server that runs anyway.
func (j *job) placement(ctx context.Context) slurm.Resources {
	c, step, r := j.hub.Cluster, engine.StepOf(ctx), j.role
	if c == nil || step == nil || r.Backend == OpenAI && len(r.Start.Argv) == 0 && !c.NamesRole(r.role) {
		return slurm.Resources{}
	}
	return c.For(step.Kind.Name, r.role)
}

// A consignment is a set of items that one job array answers. Its folder lies
// beside those of the same model and operation, and lists its keys, so that any
// step which wants one of them finds it, in this command or a later one.
//
// Jobs record raw results. They are checked and stored here, as those of any backend.
type consignment struct {
	*job
	array *slurm.Array
	// unlock ends our turn to follow it. inherited says that another command sent it.
	unlock    func()
	inherited bool
	// wanted maps each key to the index of its item, or to -1 once it is stored.
	wanted map[cache.Digest]int
	// read is how much of each journal has been taken.
	read map[string]int64
}

const keysFile = "keys"

// farm is fetch for a cluster.
func (j *job) farm(ctx context.Context, missing []int, resources slurm.Resources) (err error) {
	// Inherited consignments add items that the caller did not ask for.
	own := len(j.items)
	j.items = slices.Clip(j.items)
	defer func() { j.items, j.keys, j.answers = j.items[:own], j.keys[:own], j.answers[:own] }()
	engine.Waiting(ctx, func() {
		for err == nil && len(missing) > 0 {
			if err = j.farmOnce(ctx, missing, resources); err == nil {
				missing, err = j.lookUp(ctx, slices.DeleteFunc(missing, j.settled))
			}
		}
	})
	return err
}

func (j *job) settled(i int) bool { return j.answers[i].payload != nil || j.failures[i] != nil }

func (j *job) farmOnce(ctx context.Context, missing []int, resources slurm.Resources) error {
	ours, theirs, err := j.consign(ctx, missing, resources)
	stopped := errors.Is(err, errMaxCalls)
	errs := make([]error, len(ours))
	var wg sync.WaitGroup
	for i, c := range ours {
		wg.Go(func() {
			defer c.unlock()
			if err == nil || stopped {
				errs[i] = c.follow(ctx)
			}
		})
	}
	wg.Wait()
	if err = cmp.Or(errors.Join(errs...), err); err != nil {
		return err
	}
	for _, folder := range theirs {
		unlock, err := engine.Store(ctx).Lock(ctx, lockOf(folder))
		if err != nil {
			return err
		}
		unlock()
	}
	return nil
}

func lockOf(folder slurm.Folder) string { return "its jobs make the same calls\n" + string(folder) }

// consign takes over the abandoned consignments that hold some of the missing
// items, lists those that others follow, and makes one of the items in none.
func (j *job) consign(ctx context.Context, missing []int, resources slurm.Resources) (ours []*consignment, theirs []slurm.Folder, err error) {
	store, group := engine.Store(ctx), j.hub.Cluster.Path("calls", j.common().String()[:32])
	unlock, err := store.Lock(ctx, "it is preparing jobs\n"+group)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	entries, err := os.ReadDir(group)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	free := make(map[cache.Digest]bool, len(missing))
	for _, i := range missing {
		free[j.keys[i]] = true
	}
	for _, e := range entries {
		folder := slurm.Folder(filepath.Join(group, e.Name()))
		var keys []cache.Digest
		if !folder.Ready() || slurm.ReadMessage(folder.Path(keysFile), &keys) != nil {
			folder.Remove() // a kill cut its making or its removal short
			continue
		}
		before := len(free)
		for _, key := range keys {
			delete(free, key)
		}
		if len(free) == before {
			continue
		}
		c, err := j.takeUp(ctx, folder, resources)
		if c != nil && err == nil {
			ours, err = append(ours, c), c.inherit(ctx, keys)
		} else {
			theirs = append(theirs, folder)
		}
		if err != nil {
			return ours, nil, err
		}
	}
	// A consignment that has just been removed may have answered some.
	rest, err := j.lookUp(ctx, slices.DeleteFunc(slices.Clone(missing), func(i int) bool { return !free[j.keys[i]] }))
	if err != nil || len(rest) == 0 {
		return ours, theirs, err
	}
	n := j.hub.admit(len(rest))
	if n > 0 {
		c, err := j.takeUp(ctx, slurm.Folder(filepath.Join(group, strings.ToLower(rand.Text()))), resources)
		if c == nil {
			return ours, nil, cmp.Or(err, errors.New("a new folder of jobs is locked"))
		}
		if ours, err = append(ours, c), c.write(ctx, rest[:n]); err != nil {
			return ours, nil, err
		}
	}
	if n < len(rest) {
		err = errMaxCalls
	}
	return ours, theirs, err
}

// takeUp returns nil if someone else follows the folder.
func (j *job) takeUp(ctx context.Context, folder slurm.Folder, resources slurm.Resources) (*consignment, error) {
	unlock, err := engine.Store(ctx).TryLock(lockOf(folder))
	if unlock == nil {
		return nil, err
	}
	if j.trains {
		// Checkpoints outlive the consignment.
		j.trainDir = j.hub.Cluster.Path(j.trainName())
	}
	c := &consignment{job: j, unlock: unlock, wanted: map[cache.Digest]int{}, read: map[string]int64{}}
	c.array = &slurm.Array{
		Cluster: j.hub.Cluster, Folder: folder, Resources: resources, Name: engine.StepOf(ctx).Name(), Work: ShardWork, Secret: j.role.KeyEnv,
		Harvest: func() error { return c.harvest(ctx) },
	}
	return c, nil
}

// inherit finds the items of a consignment that the cache still lacks, and adds to the job those that it does not have.
func (c *consignment) inherit(ctx context.Context, keys []cache.Digest) error {
	c.inherited = true
	raw := make([][]byte, len(keys))
	for n := range keys {
		raw[n] = keys[n][:]
	}
	stored, err := engine.Store(ctx).Answers(raw)
	if err != nil {
		return err
	}
	first := make(map[cache.Digest]int, len(c.keys))
	for i, key := range slices.Backward(c.keys) {
		first[key] = i
	}
	for n, key := range keys {
		i, known := first[key]
		if stored[n] != nil {
			i = -1
		} else if !known {
			i = len(c.items)
			c.items, c.keys, c.answers = append(c.items, item{id: "an earlier command's item"}), append(c.keys, key), append(c.answers, answer{})
			c.total++
		}
		c.wanted[key] = i
	}
	return nil
}

// follow stores the answers as they come, until the jobs have ended.
func (c *consignment) follow(ctx context.Context) error {
	folder := c.array.Folder
	if c.inherited {
		if !folder.Ready() { // whoever followed it has just finished
			return nil
		}
		if following, err := c.array.Attach(ctx); err != nil {
			return err
		} else if !following {
			// What is left is shared out anew, under today's cluster file.
			return c.finish(ctx)
		}
	}
	outcomes, err := c.array.Run(ctx)
	if err != nil {
		if c.array.Idle() {
			_ = c.finish(ctx) // the first error is the one to report
		}
		return err
	}
	defer folder.Remove()
	return c.noteFailures(outcomes)
}

// finish takes the last results and removes the folder. It keeps results that could not be stored.
func (c *consignment) finish(ctx context.Context) error {
	err := c.harvest(ctx)
	if err == nil || c.failedInARow.Load() >= hopeless {
		c.array.Folder.Remove()
	}
	return err
}

func (c *consignment) noteFailures(outcomes []slurm.Outcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range outcomes {
		var failures map[cache.Digest]string
		if err := engine.Unmarshal(o.Result, &failures); err != nil {
			return err
		}
		for key, message := range failures {
			if i, ok := c.wanted[key]; ok && i >= 0 {
				c.failures[i] = errors.New(message + " (see " + o.Log + ")")
			}
		}
	}
	for _, i := range c.wanted {
		if i >= 0 && c.failures[i] == nil {
			return errors.New("its jobs ended, and some of their answers are not in the shared folder: run the command again")
		}
	}
	return nil
}

// harvest takes the entries that the jobs have added to their journals.
func (c *consignment) harvest(ctx context.Context) error {
	return readJournals(c.array.Folder, "", c.read, func(e journalEntry) error {
		var facts journalEntry
		var indices []int
		var results []result
		for n, key := range e.Keys {
			switch i, isItem := c.wanted[cache.Digest(key)]; {
			case !isItem:
				facts.Keys, facts.Values = append(facts.Keys, key), append(facts.Values, e.Values[n])
			case i >= 0:
				indices, results = append(indices, i), append(results, unpackResult(e.Values[n]))
			}
		}
		if len(facts.Keys) > 0 {
			if _, err := engine.Store(ctx).PutAnswers(facts.Keys, facts.Values); err != nil {
				return err
			}
		}
		if len(indices) == 0 {
			return nil
		}
		a, giveUp := c.accept(indices, results)
		if err := c.store(ctx, a); err != nil {
			return err
		}
		for _, i := range a.indices {
			c.wanted[c.keys[i]] = -1
		}
		return giveUp
	})
}
