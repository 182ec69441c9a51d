package main

import (
	"iter"
	"math"
)

// A network is a square mesh of resistors whose rim is wired to the ground. Jumpers join some nodes to their
// mirror images across the diagonal, so that ranks far apart are neighbours too. Nodes are numbered row by row.
type network struct{ size int }

const (
	ground        = -1
	jumperSpacing = 16
)

func (n network) nodes() int { return n.size * n.size }

// wires yields the far end and the conductance, from 1 to 2, of each of a node's resistors.
// Both ends of a resistor give it the same conductance, so the matrix is symmetric.
func (n network) wires(node int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		y, x := node/n.size, node%n.size
		ends := []int{n.at(y-1, x), n.at(y, x-1), n.at(y, x+1), n.at(y+1, x), n.at(x, y)}
		if x == y || (x+y)%jumperSpacing != 1 {
			ends = ends[:4]
		}
		for _, end := range ends {
			if !yield(end, 1+float64((node+end+1)%7)/6) {
				return
			}
		}
	}
}

func (n network) at(y, x int) int {
	if min(y, x) < 0 || max(y, x) >= n.size {
		return ground
	}
	return y*n.size + x
}

// voltage is the known answer.
func (network) voltage(node int) float64 {
	if node == ground {
		return 0
	}
	return 2 + math.Sin(float64(node))
}

// current is what must be fed into a node to give the known answer.
func (n network) current(node int) (sum float64) {
	for end, conductance := range n.wires(node) {
		sum += conductance * (n.voltage(node) - n.voltage(end))
	}
	return sum
}

// leastEigenvalue is that of a mesh with unit conductances and no jumpers, so the matrix has none below it.
func (n network) leastEigenvalue() float64 {
	s := math.Sin(math.Pi / float64(2*(n.size+1)))
	return 8 * s * s
}

// maxIterations is twice what the method needs at worst in exact arithmetic.
func (n network) maxIterations() int {
	const greatestRowSum = 2 * 5 * 2 // five wires of conductance 2, on the diagonal and off it
	root := math.Sqrt(greatestRowSum / n.leastEigenvalue())
	return int(root * math.Log(2*root/tolerance))
}
