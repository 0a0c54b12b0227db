package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"colieeflow/engine/pipeline"
)

// A node may name files, programs and models that are not on this machine. That
// is an error only if the node is needed.

// require reports what a needed node, and each above it, lacks.
func (b *builder) require(n *built) {
	if n.required {
		return
	}
	n.required = true
	for _, in := range n.inputs {
		b.require(in)
	}
	d := n.decl
	if d == nil {
		return
	}
	if b.used = append(b.used, d); !d.reported {
		d.reported = true
		for _, what := range d.absent {
			b.noticef("%s goes without %s", d.name, what)
		}
		b.report(d.name, b.missing(d))
	}
}

// lacks reports whether require would find a fault.
func (b *builder) lacks(n *built) bool {
	if n.lacking == nil {
		n.lacking = new(n.decl != nil && len(b.missing(n.decl)) > 0 || slices.ContainsFunc(n.inputs, b.lacks))
	}
	return *n.lacking
}

func (p *planner) missing(d *declaration) pipeline.Diagnostics {
	ds := slices.Clone(d.Unmet)
	if !p.WithoutModels {
		ds = append(ds, d.Unmodelled...)
	}
	for _, use := range d.paths {
		if use.path == "" && use.from.SplitKey == pipeline.LabelsKey {
			ds.Addf(use.from.Pos, "the split %s has no labels", d.Split)
		} else if use.path != "" && p.pathFault(use) != nil {
			ds.Addf(use.from.Pos, "%s: %v", use.path, p.pathFault(use))
		}
	}
	for _, o := range d.outside {
		if c, ok := o.value.(Command); ok {
			name := "\x00" + c.Argv[0]
			if _, ok := p.faults[name]; !ok {
				_, p.faults[name] = c.findProgram()
			}
			if err := p.faults[name]; err != nil {
				ds.Addf(d.at, "%v", err)
			}
		}
	}
	return ds
}

// MaxText is the size of the largest file that a Path tagged "text" may name.
const MaxText = 1 << 30

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxText>>20)

func (p *planner) pathFault(use pathUse) error {
	err, ok := p.faults[use.path]
	if !ok {
		var info fs.FileInfo
		info, err = os.Stat(use.path)
		if pe, ok := errors.AsType[*fs.PathError](err); ok {
			err = pe.Err
		} else if err == nil && info.Mode().IsRegular() && info.Size() > MaxText {
			err = errTooLarge
		}
		p.faults[use.path] = err
	}
	if errors.Is(err, errTooLarge) && !use.text {
		return nil
	}
	return err
}
