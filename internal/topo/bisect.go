package topo

import (
	"math"
	"slices"
)

const (
	seeds     = 3  // nodes from which a side is grown, since one may lie badly
	regrowths = 2  // further growths from where the last ended, which is at the graph's rim
	maxPasses = 8  // of refinement; later ones gain next to nothing
	patience  = 48 // swaps without a better cut, after which a pass gives up
)

// The side of the cut that a node is on. The product of two is -1 just if they are opposite.
const (
	outside   = 0 // not among the nodes being cut
	leftSide  = -1
	rightSide = 1
)

// A cutter divides nodes in two, cutting edges of little weight. It refines several
// first cuts by the method of Fiduccia and Mattheyses, and keeps the best.
//
// Cost: O(n² + e) for n nodes with e edges. A scan finds each move, which beats a heap on dense graphs.
type cutter struct {
	arcs [][]arc
	side []int
	gain []int // by how much the cut shrinks if the node changes sides
	cut  int
}

func newCutter(nodes int, edges []Edge) *cutter {
	return &cutter{arcs: arcsOf(nodes, edges), side: make([]int, nodes), gain: make([]int, nodes)}
}

// bisect divides nodes into count and the rest, each in their old order.
// A guess is an order of the nodes whose first count may make a good side. Earlier guesses win ties.
func (c *cutter) bisect(nodes []int, count int, guesses [][]int) (left, right []int) {
	for i := range seeds {
		seed := nodes[i*len(nodes)/seeds]
		for range 1 + regrowths {
			order := c.grow(nodes, seed)
			guesses, seed = append(guesses, order), order[len(order)-1]
		}
	}
	best := math.MaxInt
	for _, order := range guesses {
		c.start(order, count)
		for pass := 0; pass < maxPasses && c.refine(nodes); {
			pass++
		}
		if c.cut < best {
			best, left, right = c.cut, c.on(leftSide, nodes), c.on(rightSide, nodes)
		}
	}
	clear(c.side)
	return left, right
}

// on returns those of nodes that are on one side.
func (c *cutter) on(side int, nodes []int) []int {
	return slices.DeleteFunc(slices.Clone(nodes), func(node int) bool { return c.side[node] != side })
}

// start puts the first count nodes on the left, and the others on the right.
func (c *cutter) start(order []int, count int) {
	c.cut = 0
	for _, node := range order {
		c.side[node] = rightSide
	}
	for _, node := range order {
		c.gain[node] = 0
		for _, a := range c.arcs[node] {
			c.gain[node] -= a.weight * c.side[a.to]
		}
	}
	for _, node := range order[:count] {
		c.move(node)
	}
}

func (c *cutter) move(node int) {
	c.cut -= c.gain[node]
	c.side[node], c.gain[node] = -c.side[node], -c.gain[node]
	for _, a := range c.arcs[node] {
		c.gain[a.to] -= 2 * a.weight * c.side[node] * c.side[a.to]
	}
}

// moveBest moves the first candidate with the most gain, and returns it and the others.
func (c *cutter) moveBest(candidates []int) (moved int, others []int) {
	best := 0
	for i, node := range candidates {
		if c.gain[node] > c.gain[candidates[best]] {
			best = i
		}
	}
	moved = candidates[best]
	c.move(moved)
	return moved, slices.Delete(candidates, best, best+1)
}

// grow returns the order in which a region that starts at seed takes the nodes, always its cheapest neighbour next.
func (c *cutter) grow(nodes []int, seed int) []int {
	c.start(nodes, 0)
	order := make([]int, 0, len(nodes))
	reached := make([]bool, len(c.side))
	var frontier []int
	for _, root := range append([]int{seed}, nodes...) { // the graph may fall into pieces
		if !reached[root] {
			reached[root], frontier = true, append(frontier, root)
		}
		for len(frontier) > 0 {
			var node int
			node, frontier = c.moveBest(frontier)
			order = append(order, node)
			for _, a := range c.arcs[node] {
				if c.side[a.to] != outside && !reached[a.to] {
					reached[a.to], frontier = true, append(frontier, a.to)
				}
			}
		}
	}
	return order
}

// refine swaps pairs of nodes, each at most once and even at a loss, then returns to
// the smallest cut that it met. It reports whether that is smaller than the first.
func (c *cutter) refine(nodes []int) bool {
	left, right := c.on(leftSide, nodes), c.on(rightSide, nodes)
	best, kept := c.cut, 0
	var moves []int
	for len(left) > 0 && len(right) > 0 && len(moves)-kept < 2*patience {
		var a, b int
		a, left = c.moveBest(left)
		b, right = c.moveBest(right)
		if moves = append(moves, a, b); c.cut < best {
			best, kept = c.cut, len(moves)
		}
	}
	for _, node := range moves[kept:] {
		c.move(node)
	}
	return kept > 0
}
