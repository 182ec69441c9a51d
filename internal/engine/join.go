package engine

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
)

// A Meeting is a leader's line to the leader of another group. Both call Swap as often, until one call fails.
// After fault.Again the group starts anew.
type Meeting interface {
	Swap(ours []byte) (theirs []byte, err error)
	// Interrupt makes a Swap on another goroutine fail.
	Interrupt()
	// Begun reports whether the other leader may be waiting for this one.
	Begun() bool
	// LocalIP is where the other leader reached this host, if it came from another. It is known after the first Swap.
	LocalIP() netip.Addr
}

// A greeting is what leaders first tell each other: enough to know whether their ranks must listen, and where.
type greeting struct {
	segment uint64 // of the whole group, or 0
	machine uint64
	ip      [16]byte // of the leader's machine; zero unless that is in touch with others
}

// An entry of a roster is one member of the new communicator.
type entry struct {
	card    Endpoint
	context uint64
	seat    transport.TableRef
}

// mostMembers is what a collective's header can name as its root.
const mostMembers = 1 << 15

// Join makes an intercommunicator of c's group and the one that its leader meets. A refusal fails every member of both.
// Only the leader passes a meeting.
func (c *Comm) Join(op string, leader int, refusal error, meeting Meeting) (*Comm, *fault.Failure) {
	for {
		if made, failure := c.joinOnce(op, leader, refusal, meeting); failure == nil || !errors.Is(failure.Err, fault.Again) {
			return made, failure
		}
	}
}

func (c *Comm) joinOnce(op string, leader int, refusal error, meeting Meeting) (*Comm, *fault.Failure) {
	if failure := c.CheckAll(op, uint64(leader), refusal); failure != nil {
		if leader == c.rank && meeting != nil && meeting.Begun() {
			_, _ = c.swap(op, meeting, nil, failure.Err) // only so that the other group does not wait for us
		}
		return nil, failure
	}
	var plan []byte
	var err error
	if leader == c.rank {
		plan, err = c.greet(op, meeting)
	}
	plan, failure := c.share(op, leader, plan, err)
	if failure != nil {
		return nil, failure
	}
	d := c.engine.newDraft(Choice{})
	ours, failure := c.enrol(op, d, plan)
	var theirs []byte
	if leader == c.rank && failure != nil {
		_, _ = c.swap(op, meeting, nil, failure.Err)
	} else if leader == c.rank {
		theirs, err = c.swap(op, meeting, elem.Bytes(ours), nil)
	}
	if failure == nil {
		theirs, failure = c.share(op, leader, theirs, err)
	}
	var all []member
	var split int
	if failure == nil {
		all, split, err = c.engine.readRosters(ours, elem.Slice[entry](theirs))
		failure = c.Failure(op, err)
	}
	switch {
	case failure == nil:
		return d.finish(op, all, split)
	case errors.Is(failure.Err, fault.Again): // neither group makes the communicator
		d.drop(nil)
	default:
		d.drop(failure)
	}
	return nil, failure
}

func (c *Comm) swap(op string, meeting Meeting, ours []byte, failure error) (theirs []byte, err error) {
	if _, onBridge := meeting.(*bridgeMeeting); onBridge {
		theirs, err = meeting.Swap(fault.Pack(ours, failure))
	} else {
		c.ProgressWhile(op, func() { theirs, err = meeting.Swap(fault.Pack(ours, failure)) }, meeting.Interrupt)
	}
	if err != nil {
		return nil, err
	}
	return fault.Unpack(theirs)
}

// greet returns the plan for the leader's group: empty if no rank has
// to listen, and otherwise the address to listen at, which is zero on one machine.
func (c *Comm) greet(op string, meeting Meeting) (plan []byte, err error) {
	ours := greeting{segment: c.engine.segment.ID(), machine: socket.ThisHost().Machine, ip: c.engine.IP().As16()}
	if slices.ContainsFunc(c.Group().peers, func(p *Peer) bool { return p.remote != nil }) {
		ours.segment = 0
	}
	data, err := c.swap(op, meeting, elem.Bytes([]greeting{ours}), nil)
	theirs := elem.Slice[greeting](data)
	switch {
	case err != nil || len(theirs) != 1:
		return nil, cmp.Or(err, errGarbled)
	case ours.segment != 0 && ours.segment == theirs[0].segment:
		return nil, nil
	case ours.ip != [16]byte{}:
	case theirs[0].machine == ours.machine:
		ours.ip = theirs[0].ip
	default:
		ours.ip = meeting.LocalIP().As16()
	}
	return ours.ip[:], nil
}

// enrol collects the group's roster.
func (c *Comm) enrol(op string, d *pendingComm, plan []byte) ([]entry, *fault.Failure) {
	e := c.engine
	mine := entry{card: Endpoint{identity: identity{e.segment.ID(), int64(e.local)}}, context: d.mine.context, seat: d.mine.seat}
	if ip, ok := netip.AddrFromSlice(plan); ok {
		if ip = ip.Unmap(); ip.IsUnspecified() {
			ip = netip.Addr{}
		}
		var err error
		mine.card, err = e.listen(ip)
		if failure := c.CheckAll(op, 0, err); failure != nil {
			return nil, failure
		}
	}
	return allgather(c, op, mine)
}

// readRosters returns the members of both groups, in an order that both agree on.
func (e *Engine) readRosters(ours, theirs []entry) (all []member, split int, err error) {
	if len(theirs) == 0 {
		return nil, 0, errGarbled
	}
	if theirs[0].card.before(ours[0].card.identity) {
		ours, theirs = theirs, ours
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	all, err = e.readRoster(slices.Concat(ours, theirs))
	return all, len(ours), err
}

func (e *Engine) readRoster(roster []entry) (all []member, err error) {
	if len(roster) > mostMembers {
		return nil, fault.New(fault.Group, "a communicator has at most %d ranks, not %d", mostMembers, len(roster))
	}
	seen := map[*Peer]bool{}
	for i := range roster {
		var p *Peer
		if e.listener != nil || roster[i].card.segment == e.segment.ID() {
			p = e.peerOf(&roster[i].card)
		}
		if p == nil {
			return nil, errGarbled
		}
		if seen[p] {
			return nil, errNotDisjoint
		}
		seen[p], all = true, append(all, member{peer: p, context: roster[i].context, table: roster[i].seat})
	}
	return all, nil
}

// Card starts to listen for the job's other hosts, if ip is valid, and returns what their ranks pass to Span.
func (e *Engine) Card(ip netip.Addr) ([]byte, error) {
	e.mu.Lock()
	e.spanning = true
	e.mu.Unlock()
	mine, err := e.listen(ip)
	return elem.Bytes([]Endpoint{mine}), err
}

// Span makes the world, on which no call has been made, that of a job on several hosts. The cards are in rank order.
func (c *Comm) Span(cards [][]byte) error {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	e.spanning = false
	e.dialed.Broadcast()
	roster := make([]entry, len(cards))
	for rank, data := range cards {
		r := &roster[rank]
		if cards := []Endpoint{{}}; copy(elem.Bytes(cards), data) == len(elem.Bytes(cards)) {
			r.card, r.context, r.seat = cards[0], c.context, transport.WorldTable
		} else {
			return errGarbled
		}
	}
	all, err := e.readRoster(roster)
	if err != nil {
		return err
	}
	for rank, m := range all {
		m.peer.endpoint.job, m.peer.endpoint.rank = roster[0].card.segment, int64(rank)
	}
	if all[e.endpoint().rank].peer != &e.locals[e.local] {
		return errGarbled
	}
	c.open(all, int(e.endpoint().rank), 0)
	return nil
}
