package engine

import (
	"fmt"
	"reflect"
	"slices"

	"colieeflow/engine/pipeline"
)

// A Request says what to plan from a pipeline.
type Request struct {
	Variants []pipeline.Variant
	// Split is the evaluated split; "" is the pipeline's default.
	Split string
	// Folds, if not 0, cross-validates on the split called train.
	Folds int
	// Limit, if not 0, evaluates only that many queries.
	Limit int
	// Outputs, if given, are written in place of the pipeline's `output`.
	Outputs []string
	// Inspect names nodes to compute for looking at. They may depend on labels.
	Inspect []string
	// Optional drops a node of Inspect whose files or models are missing.
	Optional bool
	// OnlyInspect leaves out `output` and `report`.
	OnlyInspect bool
	// WithoutModels accepts roles that are not defined. Such a plan cannot run.
	WithoutModels bool
}

// A Plan is the steps of all requested variants, with equal steps merged.
type Plan struct {
	File *pipeline.File
	// Split is the evaluated split.
	Split string
	// Steps has each step after its inputs.
	Steps    []*Step
	Variants []*Variant
	// Notices holds what the user should know, such as a skipped report.
	Notices []string
}

// A Variant is what a run or a grid cell asks of a plan.
type Variant struct {
	Name                        string
	Outputs, Reports, Inspected []Target

	declarations []*declaration
}

// A Target is a node that was asked for, and the step that computes it.
type Target struct {
	Node string
	Step *Step
}

// A Step is a node with its settings and inputs decided.
type Step struct {
	// Node and Split name the first node that needed the step.
	Node, Split string
	// Fold counts from 1 in a step that belongs to one fold.
	Fold int
	// Variant names the first run or cell that needed the step, or is "" if the
	// plan's first one did.
	Variant string
	Kind    *Kind
	Inputs  []Input
	// Settings holds every setting after defaults, as text.
	Settings []Line
	Models   []*Model

	serial  int // among all steps made, some of which no target needs
	index   int // in Plan.Steps, from 1
	config  reflect.Value
	key     []Line
	outside []outsider
}

// An Input is one step that feeds a field of another.
type Input struct {
	Field *Field
	Step  *Step
}

// A Model is a role with its entry in the models file.
type Model struct {
	Name     string
	Role     Role
	Settings []Line
	id       string
}

// Name returns "node@split", with the fold and the variant if the step has them.
func (s *Step) Name() string {
	if s.Variant == "" {
		return s.nameInRun()
	}
	return s.nameInRun() + " in " + s.Variant
}

func (s *Step) nameInRun() string {
	name := Place{s.Node, s.Split}.String()
	if s.Fold > 0 {
		name += fmt.Sprintf(" (fold %d)", s.Fold)
	}
	return name
}

// Config returns the step's node struct, with its settings and without its inputs.
func (s *Step) Config() any { return s.config.Interface() }

// A planner holds what the variants of a plan share.
type planner struct {
	Request
	file   *pipeline.File
	kinds  map[string]*Kind
	errors pipeline.Diagnostics
	notes  []string
	// suggested counts the unknown node names.
	suggested int

	declarations map[nodeInSplit][]*declaration
	signatures   map[string]int
	roles        map[string]*Model
	steps        map[string]*Step
	faults       map[string]error // of paths and programs
}

// NewPlan plans a request. Its error is a pipeline.Diagnostics with every fault found.
func NewPlan(file *pipeline.File, kinds []Kind, req Request) (*Plan, error) {
	p := &planner{
		Request: req, file: file, kinds: map[string]*Kind{}, errors: file.Faults(),
		declarations: make(map[nodeInSplit][]*declaration, len(file.Nodes)),
		signatures:   make(map[string]int, len(file.Nodes)),
		steps:        make(map[string]*Step, len(file.Nodes)),
		roles:        map[string]*Model{}, faults: map[string]error{},
	}
	for i := range kinds {
		if p.kinds[kinds[i].Name] != nil {
			p.errors.Addf(file.Pos, "this program defines the kind %s twice", kinds[i].Name)
		}
		p.kinds[kinds[i].Name] = &kinds[i]
	}
	if !p.chooseSplit() {
		return nil, p.errors.Err()
	}
	plan := &Plan{File: file, Split: p.Split}
	for _, variant := range req.Variants {
		v := newBuilder(p, variant).targets()
		plan.Variants = append(plan.Variants, v)
		for _, t := range v.Targets() {
			plan.add(t.Step, v)
		}
	}
	if err := p.errors.Err(); err != nil {
		return nil, err
	}
	plan.Notices = p.notes
	return plan, nil
}

func (p *planner) chooseSplit() bool {
	faults := len(p.errors)
	if p.Folds > 0 {
		p.Split = trainSplit
	}
	p.Split = p.file.Split(p.Split, &p.errors)
	if (p.Folds > 0 || p.Limit > 0) && p.file.Nodes[queriesNode] == nil {
		p.errors.Addf(p.file.Pos, "--folds and --limit need a node called %s", queriesNode)
	}
	return len(p.errors) == faults
}

func (p *planner) noticef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (plan *Plan) add(s *Step, v *Variant) {
	if s.index > 0 {
		return
	}
	for _, in := range s.Inputs {
		plan.add(in.Step, v)
	}
	if v != plan.Variants[0] {
		s.Variant = v.Name
	}
	plan.Steps = append(plan.Steps, s)
	s.index = len(plan.Steps)
}

// Targets returns the variant's outputs, reports and inspected nodes.
func (v *Variant) Targets() []Target { return slices.Concat(v.Outputs, v.Reports, v.Inspected) }

// Steps returns the steps that the variant needs, each after its inputs.
func (v *Variant) Steps() []*Step {
	var targets []*Step
	for _, t := range v.Targets() {
		targets = append(targets, t.Step)
	}
	return withAncestors(targets)
}

// withAncestors returns some steps and all above them, each after its inputs.
func withAncestors(last []*Step) (steps []*Step) {
	seen := map[*Step]bool{}
	var visit func(*Step)
	visit = func(s *Step) {
		if !seen[s] {
			seen[s] = true
			for _, in := range s.Inputs {
				visit(in.Step)
			}
			steps = append(steps, s)
		}
	}
	for _, s := range last {
		visit(s)
	}
	return steps
}
