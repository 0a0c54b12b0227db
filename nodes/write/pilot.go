package write

import (
	"context"
	"errors"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/tortfile"
	"colieeflow/nodes/ir"
)

// Pilot writes a Pilot submission: the records of the judged cases, in the
// file's order and with all their fields, each label set to true or false. It
// is named STEM_TEAM_AFFILIATION_TAG.jsonl, after the file.
type Pilot struct {
	Judgments ir.Judgments `in:"judgments"`

	// File holds the cases that were judged.
	File engine.NamedPath `param:"file,required,text"`
	// Team is the team's name, in letters and digits.
	Team string `param:"team,required"`
	// Affiliation is the team's institution, in letters and digits.
	Affiliation string `param:"affiliation,required"`
	// Tag names the run, in letters and digits.
	Tag string `param:"tag,required"`
}

// Check implements engine.Checker.
func (n Pilot) Check() error {
	return errors.Join(tortfile.CheckName("team", n.Team), tortfile.CheckName("affiliation", n.Affiliation), tortfile.CheckName("tag", n.Tag))
}

// Run implements engine.Node.
func (n Pilot) Run(ctx context.Context) (ir.Text, error) {
	path := string(n.File)
	lines, err := tortfile.ReadEach(ctx, path, func(r *tortfile.Record) (string, error) {
		j, ok := n.Judgments.Find(r.ID)
		if !ok {
			return "", nil
		}
		line, err := r.Filled(j)
		return line + "\n", err
	})
	if err != nil {
		return ir.Text{}, err
	}
	data := strings.Join(lines, "")
	switch written := strings.Count(data, "\n"); {
	case written < len(n.Judgments.Cases):
		return ir.Text{}, engine.BadInput(path, 0, "the file lacks %d of the judged cases", len(n.Judgments.Cases)-written)
	case written < len(lines):
		engine.Notef(ctx, "only %d of the file's %d cases were judged: this is not a whole submission", written, len(lines))
	}
	return ir.Text{Name: tortfile.FileName(path, n.Team, n.Affiliation, n.Tag), Data: data}, nil
}
