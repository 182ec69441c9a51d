package construct

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
)

// Two groups that have no communicator in common join through their leaders, who speak twice:
//
//  1. They swap a greeting. Each then tells its group whether its ranks must listen for connections, and where.
//  2. Each group gathers its roster of endpoints and addresses. The leaders swap those, and tell their groups.
//
// An error takes the place of the data at each step, so that no rank of either group is left waiting.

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
	endpoint engine.Endpoint
	address  engine.Address
}

// A joining is one rank's part in a Join.
type joining struct {
	comm    *engine.Comm
	op      string
	leader  int
	meeting Meeting // nil on all but the leader
}

// Join makes an intercommunicator of c's group and the one that its leader meets. A refusal fails every member of both.
// Only the leader passes a meeting.
func Join(c *engine.Comm, op string, leader int, refusal error, meeting Meeting) (*engine.Comm, *fault.Failure) {
	j := &joining{c, op, leader, meeting}
	for {
		if made, failure := j.try(refusal); failure == nil || !errors.Is(failure.Err, fault.Again) {
			return made, failure
		}
	}
}

func (j *joining) leads() bool { return j.leader == j.comm.Rank() }

func (j *joining) try(refusal error) (*engine.Comm, *fault.Failure) {
	c, op := j.comm, j.op
	if failure := CheckAll(c, op, uint64(j.leader), refusal); failure != nil {
		if j.leads() && j.meeting != nil && j.meeting.Begun() {
			_, _ = j.swap(nil, failure.Err) // only so that the other group does not wait for us
		}
		return nil, failure
	}
	var listenAt []byte
	var err error
	if j.leads() {
		listenAt, err = j.greet()
	}
	listenAt, failure := BcastOutcome(c, op, j.leader, listenAt, err)
	if failure != nil {
		return nil, failure
	}
	cr := begin(c, op, SplitArgs{})
	members, split, failure := j.exchangeRosters(cr.mine.address, listenAt)
	switch {
	case failure == nil:
		return cr.open(members, split)
	case errors.Is(failure.Err, fault.Again): // neither group makes the communicator
		cr.drop()
		return nil, failure
	default:
		return nil, cr.abandon(failure)
	}
}

// swap gives the other leader our data, or else our failure, and returns theirs.
func (j *joining) swap(ours []byte, failure error) (theirs []byte, err error) {
	swap := func() { theirs, err = j.meeting.Swap(fault.Pack(ours, failure)) }
	if _, onBridge := j.meeting.(*bridgeMeeting); onBridge {
		swap()
	} else {
		j.comm.ProgressWhile(j.op, swap, j.meeting.Interrupt)
	}
	if err != nil {
		return nil, err
	}
	return fault.Unpack(theirs)
}

// greet returns the IP address at which the leader's group must listen: zero on one machine, and empty if no rank has to.
func (j *joining) greet() (listenAt []byte, err error) {
	e := j.comm.Engine()
	ours := greeting{segment: e.Endpoint().ID.Segment, machine: socket.ThisHost().Machine, ip: e.IP().As16()}
	if slices.ContainsFunc(GroupOf(j.comm).peers, (*engine.Peer).IsRemote) {
		ours.segment = 0
	}
	data, err := j.swap(elem.Bytes([]greeting{ours}), nil)
	theirs := elem.Slice[greeting](data)
	switch {
	case err != nil || len(theirs) != 1:
		return nil, cmp.Or(err, engine.ErrGarbled)
	case ours.segment != 0 && ours.segment == theirs[0].segment:
		return nil, nil
	case ours.ip != [16]byte{}:
	case theirs[0].machine == ours.machine:
		ours.ip = theirs[0].ip
	default:
		ours.ip = j.meeting.LocalIP().As16()
	}
	return ours.ip[:], nil
}

// exchangeRosters returns the members of both groups, in an order that both agree on, and where the second starts.
func (j *joining) exchangeRosters(mine engine.Address, listenAt []byte) (_ []engine.Member, split int, _ *fault.Failure) {
	ours, failure := j.gatherRoster(mine, listenAt)
	if failure != nil {
		if j.leads() {
			_, _ = j.swap(nil, failure.Err)
		}
		return nil, 0, failure
	}
	var data []byte
	var err error
	if j.leads() {
		data, err = j.swap(elem.Bytes(ours), nil)
	}
	if data, failure = BcastOutcome(j.comm, j.op, j.leader, data, err); failure != nil {
		return nil, 0, failure
	}
	first, second := ours, elem.Slice[entry](data)
	if len(second) == 0 {
		return nil, 0, j.comm.Failure(j.op, engine.ErrGarbled)
	}
	if second[0].endpoint.ID.Before(first[0].endpoint.ID) {
		first, second = second, first
	}
	members, err := membersOf(j.comm.Engine(), slices.Concat(first, second))
	return members, len(first), j.comm.Failure(j.op, err)
}

func (j *joining) gatherRoster(mine engine.Address, listenAt []byte) ([]entry, *fault.Failure) {
	e := j.comm.Engine()
	endpoint := engine.Endpoint{ID: e.Endpoint().ID}
	if ip, listens := netip.AddrFromSlice(listenAt); listens {
		if ip = ip.Unmap(); ip.IsUnspecified() {
			ip = netip.Addr{}
		}
		var err error
		endpoint, err = e.Listen(ip)
		if failure := CheckAll(j.comm, j.op, 0, err); failure != nil {
			return nil, failure
		}
	}
	return Allgather(j.comm, j.op, entry{endpoint, mine})
}

func membersOf(e *engine.Engine, roster []entry) ([]engine.Member, error) {
	endpoints := make([]engine.Endpoint, len(roster))
	for i := range roster {
		endpoints[i] = roster[i].endpoint
	}
	peers, err := e.Peers(endpoints)
	members := make([]engine.Member, len(peers))
	for i, p := range peers {
		members[i] = engine.Member{Peer: p, Address: roster[i].address}
	}
	return members, err
}
