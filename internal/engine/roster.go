package engine

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
)

// A card introduces a member to a process that has no communicator with it yet.
type card struct {
	rank    int
	context uint64
	seat    coll.Seat
}

func writeRoster(members []member) []byte {
	cards := make([]card, len(members))
	for i, m := range members {
		cards[i] = card{m.peer.local, m.context, m.seat}
	}
	return elem.Bytes(cards)
}

func readRoster(roster []byte) (members []member, err error) {
	for _, c := range elem.Slice[card](roster) {
		if uint(c.rank) >= uint(len(e.neighbours)) {
			return nil, errGarbled
		}
		members = append(members, member{peer: &e.neighbours[c.rank], context: c.context, seat: c.seat})
	}
	if members == nil {
		return nil, errGarbled
	}
	return members, nil
}

// before orders processes alike everywhere.
func (p *Peer) before(other *Peer) bool { return p.local < other.local }
