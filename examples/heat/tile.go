package main

// An area is a rectangle of the plate's cells.
type area struct{ y, x, height, width int }

// A tile is an area with a halo, one cell wide, of its neighbours' temperatures.
type tile struct {
	area
	now, next          [][]float64      // [y][x], where the area starts at [1][1]
	outgoing, incoming [sides][]float64 // its own edges, and the halo
}

func newTile(a area, size int) *tile {
	t := &tile{area: a}
	for range a.height + 2 {
		t.now, t.next = append(t.now, make([]float64, a.width+2)), append(t.next, make([]float64, a.width+2))
	}
	for side, n := range [sides]int{top: a.width, bottom: a.width, left: a.height, right: a.height} {
		t.outgoing[side], t.incoming[side] = make([]float64, n), make([]float64, n)
	}
	for y := range a.height {
		for x := range a.width {
			t.now[y+1][x+1] = initial(a.y+y, a.x+x, size)
		}
	}
	return t
}

// initial is the temperature of a cell at the start, from 0 to 1: three hot discs on a cool plate.
func initial(y, x, size int) float64 {
	for _, disc := range []struct{ y, x, radius float64 }{{0.3, 0.3, 0.17}, {0.4, 0.73, 0.09}, {0.72, 0.55, 0.13}} {
		dy, dx := (float64(y)+0.5)/float64(size)-disc.y, (float64(x)+0.5)/float64(size)-disc.x
		if dy*dy+dx*dx < disc.radius*disc.radius {
			return 1
		}
	}
	return 0.15
}

// diffuse is the next temperature of a cell. A rate above 1/4 would be unstable.
func diffuse(cell, above, below, before, after float64) float64 {
	const rate = 0.2
	return cell + rate*(above+below+before+after-4*cell)
}

func (t *tile) step() {
	for y := 1; y <= t.height; y++ {
		above, row, below, next := t.now[y-1], t.now[y], t.now[y+1], t.next[y]
		for x := 1; x <= t.width; x++ {
			next[x] = diffuse(row[x], above[x], below[x], row[x-1], row[x+1])
		}
	}
	t.now, t.next = t.next, t.now
}

func (t *tile) packEdges() {
	copy(t.outgoing[top], t.now[1][1:])
	copy(t.outgoing[bottom], t.now[t.height][1:])
	for y, row := range t.now[1 : t.height+1] {
		t.outgoing[left][y], t.outgoing[right][y] = row[1], row[t.width]
	}
}

func (t *tile) unpackHalo() {
	copy(t.now[0][1:], t.incoming[top])
	copy(t.now[t.height+1][1:], t.incoming[bottom])
	for y, row := range t.now[1 : t.height+1] {
		row[0], row[t.width+1] = t.incoming[left][y], t.incoming[right][y]
	}
}

// interior returns the cells without the halo, row by row.
func (t *tile) interior() []float64 {
	cells := make([]float64, 0, t.height*t.width)
	for _, row := range t.now[1 : t.height+1] {
		cells = append(cells, row[1:t.width+1]...)
	}
	return cells
}
