package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// Revoke cancels every call on c, here at once and on the other members as soon as they hear.
func (c *Comm) Revoke() {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	if c.ready() {
		c.revoke(c.rank, func(distance int) int { return distance + 1 })
	}
}

func (e *Engine) onRevoke(context uint64, by int) {
	switch c := e.contexts.find(context); {
	case c == nil: // but transfers may have outlived it, which no other member will go on with
		e.abortOn(context, revokedBy(by))
	case c.revoked == nil:
		// The revoker may leave while its frame to some member still waits for room, so all who hear pass it on.
		c.revoke(by, func(distance int) int { return 2 * distance })
	}
}

// revoke revokes c, and tells the members at a distance of 1, next(1), and so on.
func (c *Comm) revoke(by int, next func(distance int) int) {
	why := revokedBy(by)
	if c.usable, c.revoked = false, why; c.shadow != nil {
		c.shadow.usable, c.shadow.revoked = false, why
	}
	c.engine.abortOn(c.context, why) // first, since that clears the way for the frames
	for distance := 1; distance < len(c.all); distance = next(distance) {
		m := c.all[(c.index+distance)%len(c.all)]
		m.Peer.sendControl(link.Frame{Kind: revoke, Source: uint16(by), Context: m.Context}, 0)
		m.Peer.link.Notify()
	}
	if c.team != nil { // after the frames, so that a member who learns of it in a collective already has its own
		c.team.Cancel(why)
	}
	c.discardUnexpected()
}

func revokedBy(rank int) error {
	return fault.New(fault.Canceled, "rank %d has revoked the communicator", rank)
}

// abortOn aborts the calls and transfers of the communicator with this context, and of its shadow.
// The team's messages go on, since they tell other members of the failure.
func (e *Engine) abortOn(context uint64, why error) {
	e.abortAll(why, func(r *request) bool {
		return r.comm != nil && r.comm.context&^shadowBit == context && r.role != unexpected && r.role != teamSend && r.role != teamReceive
	})
}
