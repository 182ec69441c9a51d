// Package topo works out process topologies: grids, graphs, and the numbering
// of ranks that keeps neighbours close. It communicates with nobody.
package topo

import "github.com/shmpi/shmpi/internal/fault"

// A Location names the domains that a rank runs in, from the widest: host, package, NUMA node, L3.
// Only equality means anything. A level is -1 if the rank's CPUs span several of its domains.
type Location [4]int32

// A Source is where one block of a neighbour collective comes from.
type Source struct {
	Rank  int // or sentinel.ProcNull
	Block int // the block's index in that rank's Routes.Out
}

// Routes are one rank's neighbours, in the order of the blocks of a neighbour collective.
type Routes struct {
	Out []int // ranks, or sentinel.ProcNull
	In  []Source
	Err error // why this topology allows no neighbour collectives, if so
}

// A Topology is what a communicator knows of its shape. It never changes, so duplicates share it.
type Topology interface {
	Routes() *Routes
}

// ErrNone refuses a call that needs a topology.
var ErrNone = fault.New(fault.Topology, "the communicator has no topology")

// NotA refuses a call that needs the kind of topology that is named.
func NotA(kind string) error { return fault.New(fault.Topology, "the communicator is not a %s", kind) }
