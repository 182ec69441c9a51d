package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// Thresholds choose between algorithms, and size their pieces. Lengths are in bytes.
type Thresholds struct {
	Direct, FlatReduce, CrowdedFlatReduce, PairFlatReduce int
	TreeReduce, TreeScatter, SlotFan, MessageFan          int
	Flat                                                  bool
	LeastPiece, LongestPiece, Tile                        int
	transport.Limits
}

// Limits must be the same on all members. Only tests change it, before they make a communicator, to reach each path with little data.
var Limits = Thresholds{
	// The longest operand of the direct algorithm. FlatReduce bounds it too, unless it fits in the slot's own line.
	Direct: transport.LongestPost,
	// The most that a member reads when it combines all the operands itself. Below it the
	// repeated arithmetic costs less than waiting for others to share it.
	FlatReduce: 8 << 10,
	// Replaces FlatReduce where ranks take turns on CPUs, and each further hop costs a round of turns.
	// A quarter of it applies if every member combines every operand.
	CrowdedFlatReduce: 512 << 10,
	// The longest Allreduce that two members both combine. They move as much data as in a reduce-scatter and allgather, in one hop.
	PairFlatReduce: 16 << 10,
	// The most that the top of a tree combines. More would take it longer than a pipeline takes to fill.
	TreeReduce: 128 << 10,
	// The most that a tree carries to every member although each keeps only its own block.
	TreeScatter: 4 << 10,
	// The most members whose slots one member reads. Their lines arrive side by side, so the limit is high.
	SlotFan: 64,
	// The same for messages, each of which costs its sender and its receiver time.
	MessageFan: 4,
	// Turns trees off.
	Flat: false,
	// The most that is never cut. A piece of under half of it does not pay for its stamp's cache miss.
	LeastPiece: 8 << 10,
	// Leaves a staging buffer room for four pieces. Longer pieces mean fewer stamps.
	LongestPiece: 128 << 10,
	// How much of a piece a pipeline combines and then copies at a time. It stays in a core's first cache.
	Tile: 16 << 10,
	Limits: transport.Limits{
		// How far a writer may run ahead. It bounds a staging buffer, which should stay in a core's own cache.
		Staging: 512 << 10,
		// The shortest buffer that is exposed. A shorter one is copied sooner than its readers could answer.
		LeastZeroCopy: 8 << 10,
		// What a member holds in the staging buffers of past calls before it asks their readers about them.
		Unreclaimed: 64 << 10,
		// How many communicators of a rank have a slot table. Further ones use messages.
		SlotTables: 1 << 15,
	},
}

// algorithms holds the state of each but direct, so that starting one allocates nothing.
type algorithms struct {
	flatGather             flatGather
	flatScatter            flatScatter
	flatReduce             flatReduce
	reduceScatterAllgather reduceScatterAllgather
	pipeline               pipeline
	treeBcast              treeBcast
	treeGatherBcast        treeGatherBcast
}

// choose starts the algorithm for the current call. Members that agree on the header choose alike.
func (t *Team) choose() algorithm {
	tr, c, l := &t.sequencer.Transport, &t.call, &t.layout
	if c.Kind == Refused {
		return nothing{}
	}
	if l.suitsDirect(c) {
		return t.direct.start(tr, c, l)
	}
	if t.algorithms == nil {
		t.algorithms = new(algorithms)
	}
	a, k := t.algorithms, &kinds[c.Kind]
	p, n := l.size(), int(c.header.Length)
	if !l.flat && !k.varied && !l.across(c) {
		switch {
		case c.Kind == Bcast, c.Kind == Scatter && p*n <= Limits.TreeScatter:
			return a.treeBcast.start(tr, c, l)
		case c.Kind == Barrier, c.Kind == Allgather, c.Kind == Gather && p*n <= Limits.TreeScatter,
			c.Kind == Alltoall && p*p*n <= Limits.TreeScatter && p*n <= Limits.LeastPiece,
			k.reduces && p*n <= Limits.TreeReduce:
			return a.treeGatherBcast.start(tr, c, l)
		case k.reduces && c.Kind != ReduceScatter:
			return a.pipeline.start(tr, c, l)
		}
	}
	switch {
	case k.scatters:
		return a.flatScatter.start(tr, c, l)
	case !k.reduces:
		return a.flatGather.start(tr, c, l)
	case l.across(c), (p-1)*n <= l.longestFlatReduce(c),
		p == 2 && (c.Kind == Reduce || c.Kind == Allreduce && len(c.Src) <= Limits.PairFlatReduce):
		return a.flatReduce.start(tr, c, l)
	case k.flow == upwards:
		return a.pipeline.start(tr, c, l)
	default:
		return a.reduceScatterAllgather.start(tr, c, l)
	}
}

func (l *layout) longestFlatReduce(c *Call) int {
	switch {
	case !l.crowded:
		return Limits.FlatReduce
	case kinds[c.Kind].flow == amongAll:
		return max(Limits.CrowdedFlatReduce/4, Limits.FlatReduce)
	default:
		return max(Limits.CrowdedFlatReduce, Limits.FlatReduce)
	}
}

// nothing is the algorithm of a call that only takes its turn, or has no more to do.
type nothing struct{}

func (nothing) step(*transport.Transport, *Call) bool { return true }
