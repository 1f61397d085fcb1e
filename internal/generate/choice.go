package generate

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

type weighted[T any] struct {
	weight int
	choice T
}

func draw[T any](g *generator, table []weighted[T]) T {
	total := 0
	for _, row := range table {
		total += row.weight
	}
	i := 0
	for at := g.IntN(total); at >= table[i].weight; i++ {
		at -= table[i].weight
	}
	return table[i].choice
}

// thinned drops some rows of a table and favours others. The first always stays.
func thinned[T any](g *generator, table []weighted[T]) []weighted[T] {
	for i := 1; i < len(table); i++ {
		table[i].weight *= oneOf(g, 0, 1, 1, 3)
	}
	return table
}

// shuffled returns a and b in either order.
func (g *generator) shuffled(a, b value) (value, value) {
	if g.chance(50) {
		return b, a
	}
	return a, b
}
