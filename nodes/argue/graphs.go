package argue

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// A graph is a choice of which attacks are real. The most probable one holds
// each attack that is at least as likely as not; any other is a few flips away.
type graph struct {
	// flips lists the attacks on which the graph differs from the most probable.
	flips []int
	// cost is the log of the most probable graph's probability over this one's.
	// The probabilities themselves underflow with a thousand attacks.
	cost float64
	// before is the cost without the last flip.
	before float64
}

// likely reports whether the most probable graph holds an attack.
func likely(confidence float64) bool { return confidence >= 0.5 }

// topGraphs returns the k most probable graphs over independent attacks, best
// first, leaving out impossible ones. Of equally probable graphs, the one with
// fewer flips comes first, then the one that flips less certain or earlier attacks.
func topGraphs(confidence []float64, k int) []graph {
	costs := make([]float64, len(confidence))
	var order []int
	for i, c := range confidence {
		if costs[i] = math.Abs(math.Log(c) - math.Log(1-c)); !math.IsInf(costs[i], 0) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(costs[a], costs[b]), a-b) })

	// In the queue, flips are positions in order. Each set is reached once, from
	// one that is no dearer: by adding the next position or by moving the last on.
	var top []graph
	queue := graphQueue{{}}
	for len(queue) > 0 && len(top) < k {
		g := heap.Pop(&queue).(graph)
		n, next := len(g.flips), 0
		if n > 0 {
			next = g.flips[n-1] + 1
		}
		if next < len(order) {
			cost := costs[order[next]]
			heap.Push(&queue, graph{slices.Concat(g.flips, []int{next}), g.cost + cost, g.cost})
			if n > 0 {
				heap.Push(&queue, graph{slices.Concat(g.flips[:n-1], []int{next}), g.before + cost, g.before})
			}
		}
		for i, position := range g.flips {
			g.flips[i] = order[position]
		}
		top = append(top, g)
	}
	return top
}

// weights returns the graphs' probabilities, scaled to sum to 1.
func weights(graphs []graph) []float64 {
	w, total := make([]float64, len(graphs)), 0.0
	for i, g := range graphs {
		w[i] = math.Exp(-g.cost)
		total += w[i]
	}
	for i := range w {
		w[i] /= total
	}
	return w
}

type graphQueue []graph

func (q graphQueue) Len() int      { return len(q) }
func (q graphQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *graphQueue) Push(g any)   { *q = append(*q, g.(graph)) }

func (q graphQueue) Less(i, j int) bool {
	a, b := q[i], q[j]
	return cmp.Or(cmp.Compare(a.cost, b.cost), len(a.flips)-len(b.flips), slices.Compare(a.flips, b.flips)) < 0
}

func (q *graphQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
