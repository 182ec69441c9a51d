package coll

// Limits holds every threshold that chooses between algorithms or sizes their pieces. All members must have
// the same. Only tests change it, before they make a communicator, to reach each path with little data.
var Limits = struct {
	// Hop is the longest operand of a hop, which Fold bounds too unless it fits in the slot's own line.
	Hop int
	// Fold bounds the bytes that a member reads when it folds all the operands itself. Below it the
	// repeated arithmetic costs less than waiting for others to share it.
	Fold int
	// CrowdedFold replaces Fold where ranks take turns on CPUs, and each further hop costs a round of turns.
	// A quarter of it applies if every member folds every operand.
	CrowdedFold int
	// PairFold is the longest Allreduce that two members both fold. They move as much data as in bands, in one hop.
	PairFold int
	// Climb bounds the bytes that the summit of a tree folds. More would take it longer than a chain takes to fill.
	Climb int
	// Spread bounds the bytes that a tree carries to every member although each keeps only its own share.
	Spread int
	// BoardFan is the most members whose slots one member reads: their lines arrive side by side, so the limit is
	// high. MessageFan is the same for messages, each of which costs its sender and its receiver time.
	BoardFan, MessageFan int
	// Flat turns trees off.
	Flat bool
	// LeastPiece is the most that is never cut. A piece of under half of it does not pay for its stamp's cache miss.
	LeastPiece int
	// LongestPiece leaves a stage room for four pieces. Longer pieces mean fewer stamps.
	LongestPiece int
	// Block is how much of a piece is combined and then copied at a time. It stays in a core's first cache.
	Block int
	// Window is how far a writer may run ahead. It bounds a stage, which should stay in a core's own cache.
	Window int
	// LeastLoan is the shortest buffer that is lent. A shorter one is copied sooner than its readers could answer.
	LeastLoan int
	// Unreclaimed is the bytes of stages that a team holds before it asks its readers about them.
	Unreclaimed int
	// Boards is how many communicators of a rank have shared slots. Further ones use messages.
	Boards int
}{
	Hop:          baySize,
	Fold:         8 << 10,
	CrowdedFold:  512 << 10,
	PairFold:     16 << 10,
	Climb:        128 << 10,
	Spread:       4 << 10,
	BoardFan:     64,
	MessageFan:   4,
	LeastPiece:   8 << 10,
	LongestPiece: 128 << 10,
	Block:        16 << 10,
	Window:       512 << 10,
	LeastLoan:    8 << 10,
	Unreclaimed:  64 << 10,
	Boards:       1 << 15,
}

// plans holds the state of each algorithm, so that starting one allocates nothing.
type plans struct {
	share share
	deal  deal
	fold  fold
	bands bands
	chain chain
	relay relay
	climb climb
}

// choose sets up the algorithm for the current call. Members that agree on the header choose alike.
func (t *Team) choose() algorithm {
	c, k := &t.Call, &kinds[t.Call.Kind]
	if c.Kind == Refused {
		return nothing{}
	}
	if t.hops(c) {
		return t.hop.start(t, c)
	}
	if t.plans == nil {
		t.plans = new(plans)
	}
	members, total := len(t.members), int(c.header.length)*len(t.members)
	if !t.flat && !k.varied && !t.across(c) {
		switch {
		case c.Kind == Bcast, c.Kind == Scatter && total <= Limits.Spread:
			return t.relay.start(t)
		case c.Kind == Barrier, c.Kind == Allgather, c.Kind == Gather && total <= Limits.Spread,
			c.Kind == Alltoall && total*members <= Limits.Spread && total <= Limits.LeastPiece,
			k.reduces && total <= Limits.Climb:
			return t.climb.start(t)
		case k.reduces && c.Kind != ReduceScatter:
			return t.chain.start(t)
		}
	}
	switch {
	case k.deals:
		return t.deal.start(t)
	case !k.reduces:
		return t.share.start(t)
	case t.across(c), total-int(c.header.length) <= t.longestFold(),
		members == 2 && (c.Kind == Reduce || c.Kind == Allreduce && len(c.Src) <= Limits.PairFold):
		return t.fold.start(t)
	case k.flow == upwards:
		return t.chain.start(t)
	default:
		return t.bands.start(t)
	}
}

func (t *Team) longestFold() int {
	switch {
	case !t.crowded:
		return Limits.Fold
	case kinds[t.header.kind].flow == amongAll:
		return max(Limits.CrowdedFold/4, Limits.Fold)
	default:
		return max(Limits.CrowdedFold, Limits.Fold)
	}
}

// nothing is the algorithm of a call that only takes its turn.
type nothing struct{}

func (nothing) step(*Team) bool { return true }
