package engine

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"colieeflow/cache"
)

// An Executor runs whole steps in other processes of this program, which call RunParcel.
type Executor interface {
	// Takes reports whether a step should run elsewhere. It is not asked about
	// a step that names a model, whose calls need the memo.
	Takes(s *Step) bool
	// Run returns what RunParcel returned, and a function to call once the
	// output is stored. A parcel keeps its manifest across commands.
	Run(ctx context.Context, s *Step, p Parcel) (Receipt, func(), error)
}

// A Parcel is a step and its inputs, as bytes.
type Parcel struct {
	Manifest string
	Step     []byte
	// Values holds the inputs, each in parts.
	Values map[cache.Digest][][]byte
}

// A Receipt is the result of a parcel.
type Receipt struct {
	Value   []byte
	Notes   []string
	Seconds float64
}

type packedStep struct {
	Kind              string
	Settings, Settled []byte
	Inputs            []packedInput
}

type packedInput struct {
	Field, Type string
	Digest      cache.Digest
}

func fullName(t reflect.Type) string { return t.PkgPath() + " " + t.String() }

// perform runs a step's node, here or through the executor, and returns the time of its own work.
func (r *Result) perform(ctx context.Context, a *attempt, values []any) (value any, seconds float64, err error) {
	s, executor := a.step, r.opts.Executor
	if executor == nil || len(s.Models) > 0 || s.Added() || !executor.Takes(s) {
		start := time.Now()
		value, err = s.call(ctx, values)
		return value, (time.Since(start) - scopeOf(ctx).queued).Seconds(), err
	}
	p, err := a.pack(values)
	if err != nil {
		return nil, 0, err
	}
	var receipt Receipt
	Waiting(ctx, func() { receipt, a.stored, err = executor.Run(ctx, s, p) })
	if err != nil {
		return nil, 0, err
	}
	scopeOf(ctx).notes = receipt.Notes
	value, err = decode(s.Kind.Output, receipt.Value)
	return value, receipt.Seconds, err
}

func (a *attempt) pack(values []any) (p Parcel, err error) {
	p = Parcel{Manifest: a.manifest, Values: map[cache.Digest][][]byte{}}
	step := packedStep{Kind: a.step.Kind.Name, Settled: a.settled}
	if step.Settings, err = PackSettings(a.step.Config()); err != nil {
		return p, err
	}
	for i, in := range a.inputs {
		// The value may not have reached the store yet.
		parts, _, err := encode(in.typ, values[i])
		if err != nil {
			return p, err
		}
		digest := cache.Sum(parts...)
		p.Values[digest] = parts
		step.Inputs = append(step.Inputs, packedInput{a.step.Inputs[i].Field.Name, fullName(in.typ), digest})
	}
	p.Step, err = Marshal(step)
	return p, err
}

// RunParcel runs a Parcel's Step. It calls read for each of the parcel's values.
func RunParcel(ctx context.Context, kinds []Kind, data []byte, read func(cache.Digest) ([]byte, error)) (r Receipt, err error) {
	var packed packedStep
	if err := Unmarshal(data, &packed); err != nil {
		return r, err
	}
	s, values, err := packed.unpack(kinds, read)
	if err == nil {
		err = packed.checkFiles(ctx, s)
	}
	if err != nil {
		return r, err
	}
	progress := scopeOf(ctx).progress
	ctx, notes := CollectNotes(ctx)
	scopeOf(ctx).progress = progress
	start := time.Now()
	value, err := s.call(ctx, values)
	r.Seconds = time.Since(start).Seconds()
	if err == nil {
		err = packed.checkFiles(ctx, s)
	}
	if err != nil {
		return r, err
	}
	parts, _, err := encode(s.Kind.Output, value)
	r.Value, r.Notes = slices.Concat(parts...), notes()
	return r, err
}

func (p *packedStep) unpack(kinds []Kind, read func(cache.Digest) ([]byte, error)) (s *Step, values []any, err error) {
	s, types := &Step{}, map[string]reflect.Type{}
	for i := range kinds {
		if types[fullName(kinds[i].Output)] = kinds[i].Output; kinds[i].Name == p.Kind {
			s.Kind = &kinds[i]
		}
	}
	if s.Kind == nil {
		return nil, nil, fmt.Errorf("there is no kind %s", p.Kind)
	}
	s.config = reflect.New(s.Kind.defaults.Type()).Elem()
	s.config.Set(s.Kind.defaults)
	if err := fromPlace(p.Settings, s.config); err != nil {
		return nil, nil, err
	}
	keyed := renderer{forKey: true}
	s.key = keyed.settings(s.config)
	s.outside = keyed.outside
	for _, in := range p.Inputs {
		data, err := read(in.Digest)
		if err != nil {
			return nil, nil, err
		}
		value, err := decode(types[in.Type], data)
		if err != nil {
			return nil, nil, err
		}
		field := slices.IndexFunc(s.Kind.Fields, func(f Field) bool { return f.Input && f.Name == in.Field })
		s.Inputs, values = append(s.Inputs, Input{Field: &s.Kind.Fields[field]}), append(values, value)
	}
	return s, values, nil
}

// checkFiles fails unless the step has the key here that it had where it was packed.
func (p *packedStep) checkFiles(ctx context.Context, s *Step) error {
	workspaceOf(ctx).forget()
	keys, err := newKeyer(ctx)
	if err != nil {
		return err
	}
	here, err := keys.settled(ctx, s)
	if err != nil {
		return err
	}
	return SameLines(parseLines(string(p.Settled)), parseLines(string(here)))
}

// SameLines fails unless a job sees the lines of a key that its coordinator saw.
func SameLines(there, here []Line) error {
	reasons := changes(string(appendLines(nil, there)), string(appendLines(nil, here)))
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("the job sees other files than the coordinator did (%s): they must not change during a run, and a program must be the same one on both machines",
		strings.Join(reasons, ", "))
}

// WithProgress returns a context for work outside a run, in which Progress calls report.
func WithProgress(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, scopeKey{}, &scope{progress: report})
}

// StepOf returns the step that ctx belongs to, or nil outside a run.
func StepOf(ctx context.Context) *Step { return scopeOf(ctx).step }
