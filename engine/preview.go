package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"colieeflow/cache"
)

// A Forecast says what a run would do with a step.
type Forecast struct {
	Step   *Step
	Cached bool
	// Reasons says why the step will run. If it is empty and the step is not
	// cached, the step runs only if one of the inputs in After comes out changed.
	Reasons []string
	// After holds the inputs that are not cached.
	After []*Step
}

// recordName is what ties a step to its earlier runs. It is no part of the key.
func (p *Plan) recordName(s *Step) string {
	return filepath.Base(p.File.Source.Name) + " " + s.nameInRun()
}

// Preview forecasts each step of the plan, and runs none.
func (p *Plan) Preview(ctx context.Context, store *cache.Store) ([]Forecast, error) {
	ctx = WithStore(ctx, store)
	keys, err := newKeyer(ctx)
	if err != nil {
		return nil, err
	}
	records, err := store.Records()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(records, func(a, b *cache.Record) int { return cmp.Compare(b.Made, a.Made) })
	// A step's earlier runs have its name or, if it was renamed or merged with another, its settings.
	named, alike := map[string][]*cache.Record{}, map[string][]*cache.Record{}
	for _, r := range records {
		named[r.Name] = append(named[r.Name], r)
		settled := settledPart(r.Manifest)
		alike[settled] = append(alike[settled], r)
	}
	forecasts := make([]Forecast, len(p.Steps))
	found := map[*Step]*cache.Record{}
	for i, s := range p.Steps {
		f := Forecast{Step: s}
		inputs := make([]*cache.Record, len(s.Inputs))
		for j, in := range s.Inputs {
			if inputs[j] = found[in.Step]; inputs[j] == nil && !slices.Contains(f.After, in.Step) {
				f.After = append(f.After, in.Step)
			}
		}
		settled, err := keys.settled(ctx, s)
		if err != nil {
			return nil, &StepError{s, err}
		}
		manifest := withInputs(settled, s, inputs)
		if found[s], err = store.Lookup(manifest); err != nil {
			return nil, err
		}
		if f.Cached = found[s] != nil; !f.Cached {
			if len(f.After) == 0 || len(nearest(alike[string(settled)], manifest)) > 0 {
				f.Reasons = nearest(named[p.recordName(s)], manifest)
			}
		}
		forecasts[i] = f
	}
	return forecasts, nil
}

// nearest explains a manifest by the closest of the latest records.
func nearest(latestFirst []*cache.Record, manifest string) []string {
	best := []string{"not run before"}
	for i, r := range latestFirst[:min(len(latestFirst), 50)] {
		if reasons := changes(r.Manifest, manifest); i == 0 || len(reasons) < len(best) {
			best = reasons
		}
	}
	return best
}
