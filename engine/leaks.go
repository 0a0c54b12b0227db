package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"colieeflow/engine/pipeline"
)

// No query is predicted by anything that saw its label. The builder marks each
// node that reads the evaluated labels, and passes the mark down the graph.

// A trail is a path through the graph, for messages.
type trail struct {
	node string
	from *trail
}

func (t *trail) then(node string) *trail {
	if t == nil {
		return nil
	}
	return &trail{node, t}
}

func (t *trail) names() []string {
	if t == nil {
		return nil
	}
	return append(t.from.names(), t.node)
}

// markLabels records that a node reads the evaluated split's labels, or under
// --folds cuts them to what the fold may train on.
func (b *builder) markLabels(n *built, at nodeInView) {
	use, ok := b.labelsRead(n.decl, at.split)
	switch {
	case !ok:
	case at.evaluated:
		n.gold = &trail{node: at.node}
		if use.path == "" {
			n.unlabelled = "the split " + b.Split + " has no labels"
		} else if errors.Is(b.pathFault(use), fs.ErrNotExist) {
			n.unlabelled = "the split " + b.Split + " has no labels (" + use.path + " does not exist)"
		}
	case at.fold == 0:
		n.seen = &trail{node: at.node + "@" + at.split}
	case n.step.Kind.join == nil:
		b.errors.Addf(n.decl.at, "%s reads the training labels, and --folds cannot divide its %s by query", at.node, typeName(n.step.Kind.Output))
	default:
		n.step, n.fitted = b.cut(n.step, share{Fold: at.fold, Rest: true}), true
	}
}

// labelsRead finds the evaluated split's labels among a node's paths. A file
// may hold both queries and labels, so one that arrives through another key of
// the split counts only in a field that is tagged as reading labels.
func (b *builder) labelsRead(d *declaration, split string) (pathUse, bool) {
	if b.Split == "" {
		return pathUse{}, false
	}
	uses := slices.Clone(d.paths)
	for _, command := range d.commands {
		for _, arg := range command.Items {
			file := *arg
			file.Text = arg.Text[len(flagOf(arg.Text)):]
			uses = append(uses, pathUse{path: absolute(&file), from: arg})
		}
	}
	i := slices.IndexFunc(uses, func(use pathUse) bool {
		key := use.from.SplitKey
		if key == "" {
			return use.path != "" && use.path == b.labelsPath()
		}
		// Another split may point at the very same labels.
		return (key == pipeline.LabelsKey || use.labels) && (split == b.Split || d.id == b.declare(b.scope, d.name, b.Split).id)
	})
	if i < 0 {
		return pathUse{}, false
	}
	return uses[i], true
}

// labelsPath returns where the evaluated split's labels lie, or "".
func (b *builder) labelsPath() string {
	if b.labels == nil {
		b.labels = new(string)
		r := pipeline.Resolver{Scope: b.scope, Split: b.Split}
		if v := r.SplitValue(pipeline.LabelsKey, b.file.Pos); v != nil {
			*b.labels = absolute(v)
		}
	}
	return *b.labels
}

// checkLeak refuses a target that the evaluated labels reach by the path, if there is one.
func (b *builder) checkLeak(name *pipeline.Value, path *trail) bool {
	if path == nil {
		return true
	}
	advice := "train on another split, as in labels@" + trainSplit
	if b.Split == trainSplit && b.Folds == 0 {
		advice = "score the training split with --folds K"
	}
	b.errors.Addf(name.Pos, "%s would be predicted from the labels of the evaluated split, %s (%s); %s",
		name.Text, b.Split, strings.Join(path.names(), " -> "), advice)
	return false
}

// checkScoring keeps the rule in a pipeline with no splits, where only a report
// can say which labels are the evaluated ones: those that it takes directly.
func (b *builder) checkScoring(name *pipeline.Value, report *built) bool {
	trails := map[*built]*trail{}
	scored := func(n *built) bool {
		return slices.ContainsFunc(n.decl.paths, func(use pathUse) bool { return use.labels }) &&
			slices.ContainsFunc(report.inputs, func(in *built) bool { return in.decl.id == n.decl.id })
	}
	var find func(*built) *trail
	find = func(n *built) *trail {
		path, known := trails[n]
		if known {
			return path
		}
		if scored(n) {
			path = &trail{node: n.decl.name}
		}
		for _, in := range n.inputs {
			path = cmp.Or(path, find(in).then(n.decl.name))
		}
		trails[n] = path
		return path
	}
	for _, in := range report.inputs {
		if path := find(in); path != nil && !scored(in) {
			b.errors.Addf(name.Pos, "%s would score predictions against the labels that they were made from (%s); add `splits`, and train on labels@%s",
				name.Text, strings.Join(path.names(), " -> "), trainSplit)
			return false
		}
	}
	return true
}
