package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"colieeflow/cache"
)

// An attempt is one try at computing a step from particular inputs.
type attempt struct {
	step     *Step
	inputs   []*product
	settled  []byte
	manifest string
	// anew runs the step even if it has a record, whose value is damaged.
	anew bool
	// stored, if set, is called once the output is durable.
	stored func()
}

func (a *attempt) lockName() string { return a.step.Kind.Name + "\n" + a.manifest }

// errBusy says that another command, or an equal step, holds the step's lock.
var errBusy = errors.New("the step is running elsewhere")

// A damagedInput says which input could not be read back.
type damagedInput struct {
	index int
	error
}

// obtain gives a step its product, from the cache or by running it. It never
// waits for another step while it holds a slot or a lock.
func (r *Result) obtain(s *Step, anew bool) (Outcome, error) {
	for {
		a, err := r.prepare(s, anew)
		if err != nil {
			return Outcome{}, err
		}
		if o, hit, err := r.lookup(a); hit || err != nil {
			return o, err
		}
		o, err := r.execute(a)
		if damaged, ok := errors.AsType[damagedInput](err); ok {
			err = r.heal(s.Inputs[damaged.index].Step, a.inputs[damaged.index], damaged.error)
		} else if errors.Is(err, errBusy) {
			var unlock func()
			if unlock, err = r.store.Lock(r.ctx, a.lockName()); err == nil {
				unlock()
			}
		} else {
			return o, err
		}
		if err != nil {
			return Outcome{}, err
		}
	}
}

func (r *Result) prepare(s *Step, anew bool) (*attempt, error) {
	a := &attempt{step: s, anew: anew, inputs: make([]*product, len(s.Inputs))}
	records := make([]*cache.Record, len(s.Inputs))
	for i, in := range s.Inputs {
		a.inputs[i] = r.task(in.Step).product.Load()
		records[i] = a.inputs[i].record
	}
	var err error
	a.settled, err = r.keys.settled(r.ctx, s)
	a.manifest = withInputs(a.settled, s, records)
	return a, err
}

func (r *Result) lookup(a *attempt) (o Outcome, hit bool, err error) {
	if a.anew || r.opts.Verify || r.opts.Again != nil && r.opts.Again(a.step) {
		return o, false, nil
	}
	record, err := r.store.Lookup(a.manifest)
	if record == nil {
		return o, false, err
	}
	record.Manifest = "" // nothing reads it again, and a large plan has many
	p := r.newProduct(a, record)
	p.stored = true
	r.task(a.step).product.Store(p)
	return Outcome{Cached: true, Saved: record.Seconds, Digest: record.Digest, Size: record.Size, Notes: record.Notes}, true, nil
}

// heal runs a step again because its stored value is damaged.
func (r *Result) heal(s *Step, damaged *product, cause error) error {
	t := r.task(s)
	t.healing.Lock()
	defer t.healing.Unlock()
	if t.product.Load() != damaged {
		return nil
	}
	r.store.Notify(fmt.Sprintf("%v; running %s again", cause, s.Name()))
	if _, err := r.obtain(s, true); err != nil {
		return &StepError{s, err}
	}
	return nil
}

// workingSet is how many times the size of its inputs a step is taken to need.
const workingSet = 3

// admit waits for a slot and for the step's share of the memory budget.
// Memory comes first, because a step that is Waiting keeps it and not its slot.
func (r *Result) admit(a *attempt) (leave func(), err error) {
	var need int64
	for _, in := range a.inputs {
		need = min(need+workingSet*in.size, r.opts.Memory)
	}
	if err := r.memory.Acquire(r.ctx, need); err != nil {
		return nil, err
	}
	if err := r.slots.Acquire(r.ctx, 1); err != nil {
		r.memory.Release(need)
		return nil, err
	}
	return func() {
		r.memory.Release(need)
		r.slots.Release(1)
	}, nil
}

// aside frees a running step's slot for the length of a wait. It takes the slot
// back even after cancellation, when the others are about to end.
func (r *Result) aside(wait func()) {
	r.slots.Release(1)
	defer func() { _ = r.slots.Acquire(context.WithoutCancel(r.ctx), 1) }()
	wait()
}

func (r *Result) execute(a *attempt) (Outcome, error) {
	leave, err := r.admit(a)
	if err != nil {
		return Outcome{}, err
	}
	defer leave()
	unlock := func() {}
	if !r.opts.Dry {
		if unlock, err = r.store.TryLock(a.lockName()); unlock == nil {
			return Outcome{}, cmp.Or(err, errBusy)
		}
	}
	// Whoever held the lock last may have finished since the first look.
	o, hit, err := r.lookup(a)
	var p *product
	var parts [][]byte
	if !hit && err == nil {
		p, parts, o, err = r.compute(a)
	}
	if p == nil || r.opts.Dry {
		unlock()
		return o, err
	}
	// Consumers go ahead while the value is written, and commits gather into groups.
	r.storing.Go(func() {
		defer unlock()
		if err := r.store.Put(p.record, parts); err != nil {
			r.task(a.step).storeErr = fmt.Errorf("cannot store its output: %w", err)
			return
		}
		r.shelf.markStored(p)
		if a.stored != nil {
			a.stored()
		}
	})
	return o, nil
}

// compute runs a step and publishes its product.
func (r *Result) compute(a *attempt) (*product, [][]byte, Outcome, error) {
	s := a.step
	values := make([]any, len(a.inputs))
	for i, in := range a.inputs {
		var err error
		if values[i], err = r.shelf.load(r.store, in); errors.Is(err, cache.ErrDamaged) {
			return nil, nil, Outcome{}, damagedInput{i, err}
		} else if err != nil {
			return nil, nil, Outcome{}, err
		}
	}
	work := &scope{step: s, aside: r.aside, dry: r.opts.Dry, guessedInput: r.guessedInput(s)}
	if observer := r.opts.Observer; observer != nil && !a.anew {
		observer.Started(s)
		work.progress = func(done, total int) { observer.Progress(s, done, total) }
	}
	value, seconds, err := r.perform(context.WithValue(r.ctx, scopeKey{}, work), a, values)
	o := Outcome{Seconds: seconds, Guessed: work.guess.Load()}
	if err == nil {
		// A node that was cancelled may have returned part of its work.
		err = errors.Join(r.ctx.Err(), r.checkOutside(a))
	}
	if err != nil {
		return nil, nil, o, err
	}
	parts, value, err := encode(s.Kind.Output, value)
	if err != nil {
		return nil, nil, o, fmt.Errorf("cannot encode its output: %w", err)
	}
	parts = a.storedForm(parts)
	o.Digest, o.Notes = cache.Sum(parts...), slices.Compact(slices.Sorted(slices.Values(work.notes)))
	for _, part := range parts {
		o.Size += int64(len(part))
	}
	if err := r.verify(a, o.Digest); err != nil {
		return nil, nil, o, err
	}
	p := r.newProduct(a, &cache.Record{
		Manifest: a.manifest, Digest: o.Digest, Size: o.Size, Notes: o.Notes, Name: r.Plan.recordName(s), Made: time.Now().UnixNano(),
		Seconds: o.Seconds,
	})
	r.shelf.put(p, value)
	r.task(s).product.Store(p)
	return p, parts, o, nil
}

// call runs the node on the values of its inputs.
func (s *Step) call(ctx context.Context, values []any) (value any, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic in %s: %v\n%s", s.Kind.Name, p, debug.Stack())
		}
	}()
	node := reflect.New(s.config.Type()).Elem()
	node.Set(s.config)
	for i := range s.Kind.Fields {
		if f := &s.Kind.Fields[i]; f.Input {
			node.FieldByIndex(f.index).SetZero()
		}
	}
	for i, in := range s.Inputs {
		dst, v := node.FieldByIndex(in.Field.index), reflect.ValueOf(values[i])
		switch dst.Kind() {
		case reflect.Slice:
			dst.Set(reflect.Append(dst, v))
		case reflect.Pointer:
			dst.Set(reflect.New(in.Field.elem()))
			dst.Elem().Set(v)
		default:
			dst.Set(v)
		}
	}
	return s.Kind.run(ctx, node.Interface())
}

// checkOutside fails a step whose files are no longer those in its key, since
// its output may then belong to either version.
func (r *Result) checkOutside(a *attempt) error {
	if len(a.step.outside) == 0 {
		return nil
	}
	workspaceOf(r.ctx).forget()
	now, err := r.keys.settled(r.ctx, a.step)
	if err != nil || bytes.Equal(now, a.settled) {
		return err
	}
	return fmt.Errorf("a file that the step depends on changed while it ran (%s); a step may read its files but not write them",
		changes(string(a.settled), string(now))[0])
}

func (r *Result) verify(a *attempt, digest cache.Digest) error {
	if !r.opts.Verify || a.anew {
		return nil
	}
	record, err := r.store.Lookup(a.manifest)
	if record != nil && record.Digest != digest {
		return errors.New("its output differs from the cached one: it depends on something that is not in its key")
	}
	return err
}
