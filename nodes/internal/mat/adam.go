package mat

import "math"

// Adam holds the moments of the AdamW optimiser. The zero value is ready to use.
type Adam struct {
	mean, square []float32
	steps        float64
}

// An adamStep holds the constants of one step, as adamGo names them.
type adamStep = [6]float32

// Step moves params against grads, with the usual betas of 0.9 and 0.999.
func (a *Adam) Step(params, grads []float32, rate, decay float64) {
	// Without the nudge, a dead unit's moments fade into subnormal numbers, which are slow.
	const nudge = 1e-16
	if a.steps++; a.mean == nil {
		a.mean, a.square = make([]float32, len(params)), make([]float32, len(params))
	}
	n, unbias1, unbias2 := len(params), 1-math.Pow(0.9, a.steps), math.Sqrt(1-math.Pow(0.999, a.steps))
	step := adamStep{nudge, 1 - 0.9, 1 - 0.999, float32(1e-8 * unbias2), float32(rate * unbias2 / unbias1), float32(1 - rate*decay)}
	active().adam(params, grads[:n], a.mean[:n], a.square[:n], &step)
}

func adamGo(params, grads, mean, square []float32, step *adamStep) {
	nudge, gain1, gain2, epsilon, rate, keep := step[0], step[1], step[2], step[3], step[4], step[5]
	for i := range params {
		g := grads[i] + nudge
		mean[i] += float32((g - mean[i]) * gain1)
		square[i] += float32((float32(g*g) - square[i]) * gain2)
		move := float32(mean[i]*rate) / (float32(math.Sqrt(float64(square[i]))) + epsilon)
		params[i] = float32(params[i]*keep) - move
	}
}
