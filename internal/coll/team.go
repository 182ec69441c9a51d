package coll

import (
	"slices"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/simd"
	"github.com/shmpi/shmpi/internal/topo"
)

// A Member describes one rank of a new team.
type Member struct {
	Local    int   // its rank in this segment, or -1 if it is in another
	Segment  int32 // is equal for members that share one
	Location topo.Location
	Core     int32
	Crowded  bool
	Seat     Seat
}

type member struct {
	Member
	board    *board  // nil until first read, and for good if there is a mirror
	mirror   *mirror // stands in for the board of a member that only messages reach
	finished uint64  // a call that it is known to have finished
	annex    []byte  // nil until first read
	lentIn   uint64  // the last call in which this rank read its buffer
}

// An algorithm does what it can without waiting, and reports whether the call is done.
// After a failure, which the team records, it may report either.
type algorithm interface {
	step(t *Team) (done bool)
}

// A Team is one rank's end of the collectives on one communicator.
//
// Invariant: reclaimed <= the last finished call <= number <= reclaimed+slotCount+1.
type Team struct {
	host     *Host
	wire     Wire
	rank     int
	members  []member
	everyone []int32 // 0, 1, 2, ...: sets of members are slices, and ranges are slices of this
	mirrored []int32
	board    *board
	seated   bool // the board is in shared memory

	inter       bool
	own, remote []int32 // the groups of an intercommunicator
	routes      *topo.Routes
	neighbours  struct{ in, out []int32 }

	crowded    bool
	mates      []int32
	flat       bool
	tree       *tree
	longestHop int64

	// The current call.
	Call      Call
	number    uint64
	header    header
	algorithm algorithm // nil until the call has its slot
	outlets   [lanes]outlet
	lending   [lanes]bool
	lenders   []int
	stepping  bool
	careful   bool
	moves     uint64

	err     error // final
	culprit int

	uses      [slotCount]use
	reclaimed uint64 // the last call whose readers have all finished it
	annex     segment.Block
	bays      uint64 // of the annex, ever filled
	staged    int
	holder    bool // listed in host.holders
	closed    bool

	operands [][]byte
	parts    []part
	handover simd.Handover
	hop      hop
	*plans   // made when first needed, since many communicators only ever hop
}

// NewTeam returns the team in which this rank is members[rank]. Members of its segment use their boards if
// every one of them has a seat, and messages otherwise. All other members use messages.
// The second group of an intercommunicator starts at split, which is 0 otherwise.
func NewTeam(host *Host, wire Wire, members []Member, rank, split int) *Team {
	t := &Team{host: host, wire: wire, rank: rank, members: make([]member, len(members)), everyone: upTo(len(members))}
	t.seated = !slices.ContainsFunc(members, func(m Member) bool { return m.Local >= 0 && m.Seat.Board == 0 })
	for i, m := range members {
		t.members[i].Member = m
		if i != rank && (m.Local < 0 || !t.seated) {
			t.members[i].mirror = new(mirror)
			t.mirrored = append(t.mirrored, int32(i))
		}
	}
	if me := &t.members[rank]; t.seated {
		// The zone is this rank's own, so it is mapped.
		t.board, _ = host.board(host.rank, me.Seat)
	} else {
		host.ReturnSeat(me.Seat)
		t.board = new(board)
	}
	t.members[rank].board = t.board
	if t.inter, t.own, t.remote = split > 0, t.everyone[split:], t.everyone[:split]; rank < split {
		t.own, t.remote = t.remote, t.own
	}
	t.findMates()
	if t.flat, t.longestHop = t.isFlat(), -1; t.flat && t.mirrored == nil {
		t.longestHop = int64(min(Limits.Hop, max(Limits.Fold/max(len(members)-1, 1), inlineSize)))
	}
	return t
}

var integers []int32

func upTo(n int) []int32 {
	for len(integers) < n {
		integers = append(integers, int32(len(integers)))
	}
	return integers[:n:n]
}

// Start begins a prepared call, once the one before is done. Most short calls are
// done within the given number of polls, and Start then reports true.
func (t *Team) Start(c *Call, spins int) (done bool) {
	t.number++
	t.header, t.algorithm = c.header, nil
	if t.hops(c) && t.number-t.reclaimed <= slotCount && t.err == nil && !t.stepping && !t.wrapping() {
		t.algorithm = t.hop.start(t, c)
		if t.number-t.reclaimed == slotCount {
			t.reclaimNext(true, false) // for the next call, while the line is on its way
		}
		if spins == 0 && c.Mode != Nonblocking && t.lastOfMates(c) {
			spins = pollsPerTurn * (len(t.mates) + 1)
		}
		if t.err == nil && t.hop.arrived(t, spins) {
			t.stepping = true
			t.hop.deliver(t, c)
			if t.stepping = false; t.err != nil {
				return false
			}
			// This wakes nobody. A member that waits for its slot back is in
			// a later call, and is woken when this one enters that call too.
			simd.StoreRelease(&t.board.finished, t.number)
			if t.hop.to-t.hop.from == len(t.members) && t.staged == 0 {
				t.reclaimed = t.number - 1 // everyone is in this call
			}
			c.release()
			return true
		}
	}
	t.Call = *c
	return false
}

// Step advances the current call, and reports whether it is done. A careful step also finds out whether
// what it waits for can still come and, if the rank's bell is armed, asks to be woken for it.
func (t *Team) Step(careful bool) (done bool) {
	if t.stepping { // the last step was cut short
		t.FailForPanic()
	}
	if t.err != nil {
		return true
	}
	t.careful = careful
	if t.algorithm == nil && !t.begin() {
		return t.err != nil
	}
	t.stepping = true
	done = t.algorithm.step(t)
	t.stepping = false
	if done && t.err == nil && (len(t.lenders) > 0 || t.lending != [lanes]bool{}) {
		t.algorithm = settlement{}.start(t)
		done = t.algorithm.step(t)
	}
	if t.err != nil {
		return true
	}
	if !t.outlets[first].announced {
		t.announce()
	}
	if t.mirrored != nil {
		return t.stepMirrors(done)
	}
	if done {
		t.finish()
	}
	return done
}

// begin waits for the call's slot, and then picks the algorithm.
func (t *Team) begin() bool {
	for t.number-t.reclaimed > slotCount {
		if !t.reclaimNext(true, true) {
			return false
		}
	}
	if t.wrapping() {
		t.slot(second).stamp.Store(stamp(t.number-slotCount, 0))
		t.took(first, 0)
		t.took(second, 0)
	}
	t.outlets[first].announced, t.outlets[second].announced = false, false
	t.algorithm = t.choose()
	t.moves++
	return t.err == nil
}

// wrapping is true for one round of slots in a great many. Stamps keep 32 bits of the number. Every call stamps the
// first lane; these calls renew the other stamps, so that none lies unused until it would pass for a new one.
func (t *Team) wrapping() bool { return t.number%(1<<31) < slotCount }

func (t *Team) finish() {
	t.board.finished.Store(t.number)
	t.host.changed()
	t.Call.release()
	t.Call.Dst, t.Call.Src = nil, nil
}

func (t *Team) slot(l lane) *slot { return t.board.slot(l, t.number) }

// Moves counts the team's progress, so that a waiter can tell work from a standstill.
func (t *Team) Moves() uint64 { return t.moves }

// boardOf returns nil if the board cannot be mapped, and the team has then failed.
func (t *Team) boardOf(r int) *board {
	m := &t.members[r]
	if m.board == nil {
		var err error
		if m.board, err = t.host.board(m.Local, m.Seat); err != nil {
			t.fail(sentinel.Undefined, err)
		}
	}
	return m.board
}

// Mirrored reports whether the team depends on messages.
func (t *Team) Mirrored() bool { return t.mirrored != nil }
