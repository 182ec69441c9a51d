package topo

import (
	"cmp"
	"math"
	"slices"

	"github.com/shmpi/shmpi/internal/sentinel"
)

// The indices of a Location.
const (
	hostLevel = iota
	packageLevel
	numaLevel
	l3Level
	levels
)

// maxWeight keeps sums of weights from overflowing.
const maxWeight = math.MaxInt32

// Identity lets rank k play node k.
func Identity(nodes int) []int {
	players := make([]int, nodes)
	for k := range players {
		players[k] = k
	}
	return players
}

// Reorder returns the rank that should play each node, of which there are as many as locations,
// so that few edges cross between domains. An edge of weight w counts as w edges, and at least one.
//
// The result is the identity unless it improves on that, and never has more edges between
// NUMA nodes. It depends on nothing but the arguments.
func Reorder(edges []Edge, locations []Location) []int { return reorder(edges, nil, locations) }

// reorder also takes each node's coordinate along some axes, across which good cuts are likely.
func reorder(edges []Edge, axes [][]int, locations []Location) []int {
	nodes := len(locations)
	m := mapper{cutter: newCutter(nodes, edges), axes: axes, locations: locations, players: make([]int, nodes)}
	identity := Identity(nodes)
	m.assign(identity, identity, hostLevel)

	for _, level := range []int{hostLevel, numaLevel, packageLevel, l3Level} {
		saved := m.crossing(identity, level) - m.crossing(m.players, level)
		if saved > 0 && m.crossing(m.players, numaLevel) <= m.crossing(identity, numaLevel) {
			return m.players
		}
		if saved != 0 {
			break
		}
	}
	return identity
}

// A mapper halves the machine and the graph together, down to single L3 caches.
type mapper struct {
	*cutter
	axes      [][]int
	locations []Location
	players   []int
}

// assign gives nodes to as many ranks, which share every domain above level. Both lists ascend.
func (m *mapper) assign(nodes, ranks []int, level int) {
	if level == levels {
		for i, node := range nodes {
			m.players[node] = ranks[i]
		}
		return
	}
	left, right := m.halve(ranks, level)
	if len(right) == 0 {
		m.assign(nodes, ranks, level+1)
		return
	}
	// The first guess leaves each node on the side of the rank with its own number.
	home := make([]int, len(m.players))
	for _, rank := range left {
		home[rank] = -1
	}
	for _, rank := range right {
		home[rank] = 1
	}
	var guesses [][]int
	for _, axis := range append([][]int{home}, m.axes...) {
		guesses = append(guesses, slices.SortedStableFunc(slices.Values(nodes), func(a, b int) int { return cmp.Compare(axis[a], axis[b]) }))
	}
	leftNodes, rightNodes := m.bisect(nodes, len(left), guesses)
	m.assign(leftNodes, left, level)
	m.assign(rightNodes, right, level)
}

// halve divides ranks between the first half of their domains at level and the rest, if there is more than one.
func (m *mapper) halve(ranks []int, level int) (left, right []int) {
	index := make(map[int32]int)
	for _, rank := range ranks {
		if _, seen := index[m.locations[rank][level]]; !seen {
			index[m.locations[rank][level]] = len(index)
		}
	}
	for _, rank := range ranks {
		if 2*index[m.locations[rank][level]] < len(index) {
			left = append(left, rank)
		} else {
			right = append(right, rank)
		}
	}
	return left, right
}

// crossing is twice the weight of the edges between domains at level.
func (m *mapper) crossing(players []int, level int) int {
	sum := 0
	for node, arcs := range m.arcs {
		here := m.locations[players[node]]
		for _, a := range arcs {
			if there := m.locations[players[a.to]]; here[hostLevel] != there[hostLevel] || here[level] != there[level] {
				sum += a.weight
			}
		}
	}
	return sum
}

// An arc is an edge as one of its ends sees it, whichever way it points.
type arc struct{ to, weight int }

// arcsOf lists the arcs of each node, without the edges that no numbering can change.
func arcsOf(nodes int, edges []Edge) [][]arc {
	arcs := make([][]arc, nodes)
	for _, e := range edges {
		if e.From != e.To && e.From != sentinel.ProcNull && e.To != sentinel.ProcNull {
			weight := min(max(e.Weight, 1), maxWeight)
			arcs[e.From] = append(arcs[e.From], arc{e.To, weight})
			arcs[e.To] = append(arcs[e.To], arc{e.From, weight})
		}
	}
	return arcs
}
