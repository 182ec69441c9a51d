package coll

// A Kind is one of the collective operations.
type Kind uint8

// The kinds.
const (
	Refused Kind = iota // a call with a bad argument, which only takes its turn
	Barrier
	Scan
	Exscan
	Reduce
	Allreduce
	ReduceScatter
	Bcast
	Gather
	Scatter
	Allgather
	Alltoall
	Gatherv
	Scatterv
	Allgatherv
	Alltoallv
	NeighborAllgather
	NeighborAlltoall
)

// A flow says which members give to which; layout.partners spells it out.
type flow uint8

const (
	amongAll        flow = iota // each to all; a kind that names no flow has this one
	upwards                     // each to the higher ranks, as in a scan
	toRoot                      // each to the root
	fromRoot                    // the root to each
	amongNeighbours             // along the edges of a topology
)

var kinds = [...]struct {
	name     string
	flow     flow
	reduces  bool // has an operator, so all members must have one element type
	scatters bool // the source has a block for each reader
	gathers  bool // the destination has a block for each source
	varied   bool // blocks have lengths of their own, and are in Call.Parts
}{
	Refused:           {name: "a call that was refused for its arguments"},
	Barrier:           {name: "Barrier"},
	Scan:              {name: "Scan", flow: upwards, reduces: true},
	Exscan:            {name: "Exscan", flow: upwards, reduces: true},
	Reduce:            {name: "Reduce", flow: toRoot, reduces: true},
	Allreduce:         {name: "Allreduce", reduces: true},
	ReduceScatter:     {name: "ReduceScatter", reduces: true},
	Bcast:             {name: "Bcast", flow: fromRoot},
	Gather:            {name: "Gather", flow: toRoot, gathers: true},
	Scatter:           {name: "Scatter", flow: fromRoot, scatters: true},
	Allgather:         {name: "Allgather", gathers: true},
	Alltoall:          {name: "Alltoall", scatters: true, gathers: true},
	Gatherv:           {name: "Gatherv", flow: toRoot, gathers: true, varied: true},
	Scatterv:          {name: "Scatterv", flow: fromRoot, scatters: true, varied: true},
	Allgatherv:        {name: "Allgatherv", gathers: true, varied: true},
	Alltoallv:         {name: "Alltoallv", scatters: true, gathers: true, varied: true},
	NeighborAllgather: {name: "NeighborAllgather", flow: amongNeighbours, gathers: true, varied: true},
	NeighborAlltoall:  {name: "NeighborAlltoall", flow: amongNeighbours, scatters: true, gathers: true, varied: true},
}

// A Mode keeps apart calls of one kind that must not match.
type Mode uint8

// The modes.
const (
	Blocking Mode = iota
	Nonblocking
	// Creating is the library's own exchange: for a new communicator or window, or to agree on an error.
	// It treats the two groups of an intercommunicator as one.
	Creating
	// Measuring is the exchange of lengths that an Append or Value form begins with.
	Measuring
	// Folding is the Allgather of operands that each member then folds itself.
	Folding
)
