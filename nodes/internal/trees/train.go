package trees

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/par"
)

// Options sets how trees are grown, with the meanings that XGBoost gives them.
type Options struct {
	Depth int
	// Rate scales each tree's output.
	Rate float64
	// L2 draws each leaf towards 0. MinWeight is the least sum of second
	// derivatives in a leaf.
	L2, MinWeight float64
	// DropRows and DropColumns are the shares that each tree does not see.
	DropRows, DropColumns float64
	Seed                  int
}

// A Trainer grows a forest one tree at a time, on all cores.
type Trainer struct {
	options Options
	loss    loss.Kind
	rng     *rand.Rand
	forest  Forest
	strips  []strip
	spans   []loss.Span // the rows whose derivatives are found together

	y, scores, first, second []float32
	members, spare           []member
	free                     [][]histogram

	// For the tree being grown.
	dropped               []bool
	firstUnit, secondUnit float64 // what 1 in a pair stands for
}

// Fit grows a forest of so many trees. Its output corrects the problem's Base.
func Fit(ctx context.Context, p loss.Problem, o Options, trees int) (Forest, error) {
	t, err := NewTrainer(ctx, p, o)
	for i := 0; i < trees && err == nil; i++ {
		err = t.Round(ctx)
	}
	return t.Forest(), err
}

// NewTrainer starts from an empty forest.
func NewTrainer(ctx context.Context, p loss.Problem, o Options) (*Trainer, error) {
	p = p.Filled()
	rows := loss.Rows(p.Groups)
	n := len(rows)
	t := &Trainer{
		options: o, loss: p.Loss, rng: rand.New(rand.NewPCG(uint64(o.Seed), 0)), dropped: make([]bool, p.X.Cols),
		y: make([]float32, n), scores: make([]float32, n), first: make([]float32, n), second: make([]float32, n),
		members: make([]member, n), spare: make([]member, n),
	}
	for i, row := range rows {
		t.y[i], t.scores[i] = p.Y[row], p.Base[row]
	}
	for at, i := 0, 0; at < n; i++ {
		size := min(4096, n-at)
		if p.Loss == loss.Listwise {
			size = p.Groups[i].To - p.Groups[i].From
		}
		t.spans, at = append(t.spans, loss.Span{From: at, To: at + size}), at+size
	}
	var err error
	t.strips, err = binned(ctx, p.X, rows)
	return t, err
}

// Forest returns the trees grown so far.
func (t *Trainer) Forest() Forest { return slices.Clip(t.forest) }

// derive gives every row its pair, and returns their sum.
func (t *Trainer) derive(ctx context.Context) (total pair, err error) {
	sizes, seed := make([][2]float64, len(t.spans)), t.rng.Uint64()
	err = par.For(ctx, len(t.spans), func(i int) error {
		from, to := t.spans[i].From, t.spans[i].To
		t.loss.Derive(t.scores[from:to], t.y[from:to], t.first[from:to], t.second[from:to])
		rng, first, second := rand.NewPCG(seed, uint64(i)), 0.0, 0.0
		for row := from; row < to; row++ {
			if drop := t.options.DropRows; drop > 0 {
				kept := float32(one(float64(int64(rng.Uint64()>>11)) >= drop*(1<<53)))
				t.first[row], t.second[row] = kept*t.first[row], kept*t.second[row]
			}
			first, second = first+math.Abs(float64(t.first[row])), second+float64(t.second[row])
		}
		sizes[i] = [2]float64{first, second}
		return nil
	})
	// With these units no sum of pairs can overflow, even after rounding.
	t.firstUnit, t.secondUnit = 1e-30, 1e-30
	for _, size := range sizes {
		t.firstUnit, t.secondUnit = t.firstUnit+size[0]/(1<<30), t.secondUnit+size[1]/(1<<31)
	}
	perFirst, perSecond := 1/t.firstUnit, 1/t.secondUnit
	for row := range t.members {
		p := pair(float64(t.first[row])*perFirst)<<32 + pair(float64(t.second[row])*perSecond+0.5)
		t.members[row], total = member{p, int32(row)}, total+p
	}
	return total, err
}

// Round grows one tree, a level at a time.
func (t *Trainer) Round(ctx context.Context) error {
	total, err := t.derive(ctx)
	if err != nil {
		return err
	}
	for j := range t.dropped {
		t.dropped[j] = t.rng.Float64() < t.options.DropColumns
	}
	tree := Tree{{}}
	level := []*branch{{members: t.members, spare: t.spare, total: total, histograms: t.histograms()}}
	for depth := 0; len(level) > 0; depth++ {
		if depth < t.options.Depth {
			if err := t.findSplits(ctx, level); err != nil {
				return err
			}
		}
		if err := par.For(ctx, len(level), func(i int) error { t.settle(level[i]); return nil }); err != nil {
			return err
		}
		var next []*branch
		for _, b := range level {
			if b.split.gain == 0 || depth+1 == t.options.Depth {
				t.recycle(b.histograms)
			}
			if b.split.gain == 0 {
				tree[b.node].Value = t.output(b.total)
				continue
			}
			strip, j := &t.strips[b.split.column/stripColumns], b.split.column%stripColumns
			tree[b.node] = Node{Column: int32(b.split.column), Left: int32(len(tree)), Value: strip.edges[j][b.split.bin]}
			small, large := b.children(len(tree))
			if depth+1 < t.options.Depth {
				small.histograms, large.histograms, large.sibling = t.histograms(), b.histograms, small
			}
			tree, next = append(tree, Node{}, Node{}), append(next, small, large)
		}
		level = next
	}
	t.forest = append(t.forest, tree)
	return nil
}

func (t *Trainer) output(p pair) float32 {
	return float32(-t.options.Rate * p.first() * t.firstUnit / (max(p.second(), 1)*t.secondUnit + t.options.L2))
}

func (t *Trainer) histograms() (h []histogram) {
	if len(t.free) == 0 {
		return make([]histogram, len(t.strips))
	}
	h, t.free = t.free[len(t.free)-1], t.free[:len(t.free)-1]
	return h
}

func (t *Trainer) recycle(h []histogram) {
	if h != nil {
		t.free = append(t.free, h)
	}
}
