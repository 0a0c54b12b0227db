package engine

import (
	"cmp"
	"reflect"
	"slices"

	"colieeflow/engine/pipeline"
)

// targets builds what the variant is asked for, and checks the rest of the file.
func (b *builder) targets() *Variant {
	v := &Variant{Name: b.variant.Name}
	b.fillUsedRoles()
	outputs := b.file.Output
	if b.Outputs != nil {
		outputs = b.named(b.Outputs)
	}
	if !b.OnlyInspect {
		v.Outputs = b.each(outputs, b.checkOutput)
		metrics := map[string]string{}
		v.Reports = b.each(b.file.Report, func(name *pipeline.Value, n *built) bool { return b.checkReport(name, n, metrics) })
	}
	v.Inspected = b.each(b.named(b.Inspect), func(_ *pipeline.Value, n *built) bool { return !b.Optional || !b.lacks(n) })
	v.declarations = b.used
	b.checkUnused(v)
	return v
}

func (b *builder) named(names []string) (values []*pipeline.Value) {
	for _, name := range names {
		values = append(values, &pipeline.Value{Pos: b.file.Pos, Shape: pipeline.Scalar, Text: name})
	}
	return values
}

func (b *builder) each(names []*pipeline.Value, accept func(*pipeline.Value, *built) bool) (targets []Target) {
	seen := map[string]bool{}
	for _, name := range names {
		e, ok := b.edgeTo(name, &b.errors)
		if !ok || seen[name.Text] {
			continue
		}
		seen[name.Text] = true
		if n := b.follow(e, view{split: b.Split, evaluated: true}); n != nil && accept(name, n) {
			b.require(n)
			targets = append(targets, Target{name.Text, n.step})
		}
	}
	return targets
}

func (b *builder) checkOutput(name *pipeline.Value, n *built) bool {
	t := n.step.Kind.Output
	if !t.Implements(reflect.TypeFor[Exporter]()) && !t.Implements(reflect.TypeFor[FolderExporter]()) {
		b.errors.Addf(name.Pos, "%s cannot be an output: %s has no file form", name.Text, typeName(t))
	}
	return b.checkLeak(name, cmp.Or(n.seen, n.gold))
}

func (b *builder) checkReport(name *pipeline.Value, n *built, metrics map[string]string) bool {
	reporter, ok := n.step.Config().(Reporter)
	if !ok {
		b.errors.Addf(name.Pos, "%s cannot be reported: %s makes no metrics", name.Text, n.step.Kind.Name)
		return false
	}
	for _, metric := range reporter.MetricNames() {
		if other, ok := metrics[metric]; ok {
			b.errors.Addf(name.Pos, "%s and %s both report %s", other, name.Text, metric)
		}
		metrics[metric] = name.Text
	}
	if n.unlabelled != "" {
		b.noticef("%s is skipped: %s", name.Text, n.unlabelled)
		return false
	}
	if b.Split == "" {
		return b.checkScoring(name, n)
	}
	return b.checkLeak(name, n.seen)
}

// checkUnused finds the faults of nodes that the variant does not need, and
// tells of a --set that changes nothing. A large grid has the whole file checked
// in its first cell, and in the others only the nodes that they override.
func (b *builder) checkUnused(v *Variant) {
	nodes := b.file.Order
	if b.variant.Name != b.Variants[0].Name && len(b.Variants) > 16 {
		nodes = nil
	}
	for _, o := range b.variant.Overrides {
		name, _ := o.Target()
		if b.file.Nodes[name] != nil {
			nodes = append(slices.Clip(nodes), name)
		}
		if o.Key.Source.IsFlag() && len(b.Variants) == 1 && !b.OnlyInspect && !v.Reads(name) {
			b.noticef("%s changes nothing that the run %s needs", o.Key.Source.Name, b.variant.Name)
		}
	}
	for _, node := range nodes {
		b.follow(edge{node: node, at: b.file.Pos}, view{split: b.Split, fold: min(b.Folds, 1), evaluated: true})
	}
}
