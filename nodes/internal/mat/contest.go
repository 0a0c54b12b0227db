package mat

import "unsafe"

// A Scaling turns a row's products into scores.
type Scaling struct{ Scale, Shift float32 }

// A Contest finds each lane's best score among some rows, and which rows come
// near it. Row r scores products[r][l]·Scales[l]·rows[r].Scale + rows[r].Shift
// in lane l, and is near when within A[l]·a + B[l]·b + C[l] of the best.
type Contest struct {
	Scales, A, B, C [Lanes]float32
	// Best is the result.
	Best [Lanes]float32
}

// Run sets Best, and bit l of near[r] for each row r that is near in lane l.
// There is at least one row. It overwrites products.
func (c *Contest) Run(near []uint32, products []Products, rows []Scaling, a, b float32) {
	n := len(rows)
	active().contest(n, &near[:n][0], &products[:n][0][0], &rows[0].Scale, &c.Scales[0], a, b)
}

func contestGo(n int, near *uint32, products *float32, rows, contest *float32, a, b float32) {
	c, scalings := (*Contest)(unsafe.Pointer(contest)), unsafe.Slice((*Scaling)(unsafe.Pointer(rows)), n)
	sums, bits := unsafe.Slice(products, n*Lanes), unsafe.Slice(near, n)
	clear(bits)
	for l := range Lanes {
		score := func(r int) float32 {
			return float32(sums[r*Lanes+l]*c.Scales[l]*scalings[r].Scale) + scalings[r].Shift
		}
		c.Best[l] = score(0)
		for r := range n {
			c.Best[l] = max(c.Best[l], score(r))
		}
		for r := range n {
			if score(r) >= c.Best[l]-float32(c.A[l]*a)-float32(c.B[l]*b)-c.C[l] {
				bits[r] |= 1 << l
			}
		}
	}
}
