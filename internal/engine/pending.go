package engine

import "slices"

// A PendingComm is a communicator that has its Address on this rank, but no members yet. Package construct tells the other
// members that address. They may finish first, so the engine keeps the messages that come for it meanwhile.
//
// One goroutine uses it, and ends it with Open, Drop or Abandon.
type PendingComm struct {
	Address
	comm *Comm
}

// NewPendingComm returns nil if the engine is not running.
func (e *Engine) NewPendingComm() *PendingComm {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.phase != running {
		return nil
	}
	e.retireFreed()
	c := &Comm{engine: e}
	e.contexts.add(c)
	return &PendingComm{Address{c.context, e.arena.TakeTable()}, c}
}

// Open returns the communicator of these members. The second group of an intercommunicator starts at split, which is 0 otherwise.
func (p *PendingComm) Open(members []Member, split int) (*Comm, error) {
	e := p.comm.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.phase.err(); err != nil {
		return nil, err
	}
	all := make([]member, len(members))
	for i, m := range members {
		all[i].Member = m
	}
	p.comm.open(all, slices.IndexFunc(members, func(m Member) bool { return m.Peer == e.me() }), split)
	return p.comm, nil
}

// Drop gives up a communicator that no member makes.
func (p *PendingComm) Drop() {
	e := p.comm.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	p.comm.discardPending()
	e.arena.ReturnTable(p.Table)
}

// Abandon is Drop after a failure that other members may not share. They may read the slot table, which is therefore lost.
func (p *PendingComm) Abandon(why error) {
	e := p.comm.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	p.comm.discardPending()
	e.arena.AbandonTable(p.Table, why)
}

func (c *Comm) discardPending() {
	c.freed = true
	c.discardUnexpected()
	c.refuseEarly()
	c.engine.contexts.remove(c)
}
