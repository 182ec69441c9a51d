package engine

import "github.com/shmpi/shmpi/internal/segment"

// Locate returns the Ref of mem if that lies in this rank's heap, and 0 otherwise.
func (e *Engine) Locate(mem []byte) segment.Ref {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.segment.Locate(e.local, mem)
}

// Resolve maps, for good, n bytes that a rank of c has located. It returns nil if that rank is of another segment,
// or if there is no room for the mapping.
func (c *Comm) Resolve(rank int, ref segment.Ref, n int) []byte {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	p := c.members[rank].Peer
	if p.remote != nil || ref == 0 {
		return nil
	}
	mem, _ := p.resolve(ref, n) // the caller has a slower way
	return mem
}

// HasLeft reports whether a rank of c is of this segment, and has left or died. It needs no lock.
func (c *Comm) HasLeft(rank int) bool {
	p := c.members[rank].Peer
	return p.remote == nil && p.mailbox.Gone()
}
