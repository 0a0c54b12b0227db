package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"colieeflow/engine"
)

// A backend answers the items that the cache lacks.
type backend interface {
	// open makes the model ready for a job, and keeps it so until release.
	open(ctx context.Context, j *job) (release func(), err error)
	// batching says how to group a job's items.
	batching(j *job) batching
	// send returns one result for each item.
	send(ctx context.Context, j *job, items []item) ([]result, error)
}

type batching struct {
	// items and tokens bound a batch; tokens may be 0.
	items, tokens int
	// longestFirst saves padding, and meets a lack of memory at the start of a night.
	longestFirst bool
	// together, if set, says whether two items may share a batch.
	together func(a, b item) bool
	// slots has room for the requests that the model takes at once, from all steps.
	slots chan struct{}
	// ceiling, unless 0, is the batch size that the model's refusals have taught us.
	ceiling *atomic.Int64
}

func (b batching) size() int {
	if ceiling := int(b.ceiling.Load()); ceiling > 0 {
		return min(b.items, ceiling)
	}
	return b.items
}

// pollEvery paces the waits for a device, and for calls that another step is making.
const pollEvery = 25 * time.Millisecond

// fetch sends the missing items and records their answers. It is the only place
// from which a job reaches a model.
func (j *job) fetch(ctx context.Context, missing []int) (err error) {
	if j.hub.spent() {
		return errMaxCalls
	}
	release, err := j.backend.open(ctx, j)
	if err != nil {
		return err
	}
	defer release()
	log, err := openJournal(engine.Store(ctx))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.close()) }()
	b := j.backend.batching(j)
	if b.longestFirst {
		slices.SortStableFunc(missing, func(x, y int) int { return cmp.Compare(j.items[y].tokens, j.items[x].tokens) })
	}
	for {
		d := &dispatch{job: j, batching: b, journal: log, queue: missing}
		if missing, err = d.run(ctx); err != nil || len(missing) == 0 {
			return err
		}
		if err := engine.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

// A dispatch is one pass over a job's missing items.
type dispatch struct {
	*job
	batching
	journal *journal

	queueMu sync.Mutex
	queue   []int
	// elsewhere holds the items that another step or command was sending.
	elsewhere []int
	stopped   atomic.Bool
}

// mostAhead bounds the items that are claimed ahead, since each lock slows the next.
const mostAhead = 512

// run returns the items that must be looked at again.
func (d *dispatch) run(ctx context.Context) ([]int, error) {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	var wg sync.WaitGroup
	// Batches are claimed and looked up ahead, so that the slots stay full through a slow commit.
	slots := cap(d.slots)
	ahead := max(slots, min(7*slots, mostAhead/d.size()))
	for range min(slots+ahead, len(d.queue)) {
		wg.Go(func() {
			for ctx.Err() == nil && !d.stopped.Load() {
				batch := d.next()
				if len(batch) == 0 {
					return
				}
				if err := d.handle(ctx, halt, batch); err != nil {
					halt(err)
				}
			}
		})
	}
	wg.Wait()
	switch {
	case d.done+len(d.failures) == d.total && len(d.failures) < hopeless:
		return nil, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case d.stopped.Load():
		return nil, errMaxCalls
	}
	return d.elsewhere, nil
}

func (d *dispatch) next() []int {
	d.queueMu.Lock()
	defer d.queueMu.Unlock()
	n, tokens := 0, 0
	for ; n < min(d.size(), len(d.queue)); n++ {
		head, it := d.job.items[d.queue[0]], d.job.items[d.queue[n]]
		tokens += it.tokens
		if n > 0 && (d.tokens > 0 && tokens > d.tokens || d.together != nil && !d.together(head, it)) {
			break
		}
	}
	batch := d.queue[:n]
	d.queue = d.queue[n:]
	return batch
}

func (d *dispatch) handle(ctx context.Context, halt context.CancelCauseFunc, batch []int) error {
	mine, taken, err := d.hub.claims.take(engine.Store(ctx), d.keys, batch)
	defer d.hub.claims.release(d.keys, mine)
	d.queueMu.Lock()
	d.elsewhere = append(d.elsewhere, taken...)
	d.queueMu.Unlock()
	if err != nil || len(mine) == 0 {
		return err
	}
	// Whoever held a claim before us may have answered the item.
	if batch, err = d.lookUp(ctx, mine); err != nil || len(batch) == 0 {
		return err
	}
	select {
	case d.slots <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if n := d.hub.admit(len(batch)); n < len(batch) {
		d.stopped.Store(true)
		batch = batch[:n]
	}
	t := &turn{dispatch: d}
	sendErr := t.sendInParts(ctx, batch, d.size())
	if sendErr != nil {
		// Before the slot is free, or the next batch would go to a model that has failed.
		halt(sendErr)
	}
	<-d.slots
	for _, a := range t.arrivals {
		if err := d.store(ctx, a); err != nil {
			return err
		}
		sendErr = errors.Join(sendErr, d.journal.committed())
	}
	return sendErr
}

// A turn is the use of one slot for one batch, which may take several requests.
type turn struct {
	*dispatch
	// arrivals are in the journal, and are stored once the slot is free.
	arrivals []arrival
}

func (t *turn) sendInParts(ctx context.Context, batch []int, size int) error {
	for len(batch) > 0 {
		n := min(size, t.size(), len(batch))
		if err := t.send(ctx, batch[:n]); err != nil {
			return err
		}
		batch = batch[n:]
	}
	return nil
}

// send gets a batch's answers, splitting it where that can get round a failure.
func (t *turn) send(ctx context.Context, batch []int) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	items := make([]item, len(batch))
	for n, i := range batch {
		items[n] = t.job.items[i]
	}
	results, err := t.backend.send(ctx, t.job, items)
	switch kind := kindOf(err); {
	case err == nil:
		a, err := t.accept(batch, results)
		if len(a.indices) == 0 {
			return err
		}
		t.arrivals = append(t.arrivals, a)
		return errors.Join(err, t.journal.write(a.journalEntry))
	case kind == fatal:
		return err
	case len(batch) == 1:
		return t.fail(batch[0], err)
	case kind == tooMany && (len(batch)+1)/2 < t.size():
		t.ceiling.Store(int64(len(batch)+1) / 2)
	}
	return t.sendInParts(ctx, batch, (len(batch)+1)/2)
}
