package engine

import (
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sys/sched"
)

// Mates are ranks that are pinned to one CPU, and they pay a context switch for each message. If two keep talking while
// the ranks of another CPU get nowhere, the higher one visits that CPU. It adds it to its thread's affinity mask, so the kernel
// may still move it home when the owners get busy. The visit ends when the rank turns to other peers, or to collectives.
const (
	// A rank looks for an idle CPU after a streak of waits for one mate. While it finds none the streak doubles,
	// up to waitsPerRank for each rank of the host, which keeps the cost of looking near 1%.
	leastStreak, waitsPerRank = 4, 4
	// A visit outlasts waitsPerVisit waits for anything else, such as a barrier between two rounds of talk.
	waitsPerVisit = 8
)

// migration is a rank's knowledge of whom it waits for, and of which CPUs are in use. CPUs are values of segment.Place.CPU.
type migration struct {
	mate           *Peer
	streak, needed int
	otherWaits     int                // waits for others since the last look for an idle CPU
	seen           []segment.Activity // of each rank, when the streak began
	uses           map[uint16]cpuUse
	visit          sched.Visit
}

type cpuUse int

const (
	idle    cpuUse = iota // its ranks all wait, and would give way
	unknown               // some are outside the library, computing or asleep
	inUse
)

func (e *Engine) showActivity(waiting bool) {
	a := segment.Activity{Moves: uint32(e.moves), Waiting: waiting}
	if v := &e.migration.visit; v.Moved {
		a.Visits = v.CPU
	}
	e.mailbox.ShowActivity(a)
}

// noteWait is told of each wait that outlasts its spin, on a rank that shares its CPU.
func (e *Engine) noteWait(r *request) {
	m := &e.migration
	p, home := r.peer, e.me().endpoint.Place.CPU
	if home == 0 || r.role == collective || p == nil || p.remote != nil || p.endpoint.Place.CPU != home || p.local == e.local {
		e.noteOtherWait()
		return
	}
	if p != m.mate {
		m.mate, m.streak = p, 0
	}
	switch m.streak++; {
	case p.local > e.local:
		if m.streak%leastStreak == 0 && p.mailbox.Activity().Visits != 0 {
			e.cpu.assumeAlone()
		}
	case m.streak == 2: // most streaks end sooner, and to look costs a cache miss for each rank
		m.seen = m.seen[:0]
		for i := range e.locals {
			m.seen = append(m.seen, e.locals[i].mailbox.Activity())
		}
	case m.streak >= max(m.needed, leastStreak):
		m.needed, m.streak, m.otherWaits = min(2*m.streak, waitsPerRank*len(e.locals)), 0, 0
		if cpu, use := e.leastUsedCPU(); use == inUse {
			m.visit.End(home)
		} else if m.visit.Begin(home, cpu, use == idle); m.visit.Moved {
			m.needed = leastStreak
			e.cpu.assumeAlone()
		}
	}
}

// noteOtherWait is noteWait for a wait that is not for a mate.
func (e *Engine) noteOtherWait() {
	m := &e.migration
	m.mate = nil
	if m.otherWaits++; m.otherWaits == waitsPerVisit {
		m.visit.End(e.me().endpoint.Place.CPU)
	}
}

// leastUsedCPU picks among the other CPUs of this rank's NUMA node. Of equals it takes the one that it visits, or else the next.
func (e *Engine) leastUsedCPU() (cpu uint16, use cpuUse) {
	m := &e.migration
	if m.uses == nil {
		m.uses = map[uint16]cpuUse{}
	}
	clear(m.uses)
	for i := range e.locals {
		p, use := &e.locals[i], idle
		now := p.mailbox.Activity()
		switch {
		case i == e.local || p.mailbox.Gone():
		case now != m.seen[i]:
			use = inUse
		case !now.Waiting:
			use = unknown
		}
		for _, cpu := range [...]uint16{p.endpoint.Place.CPU, now.Visits} {
			m.uses[cpu] = max(m.uses[cpu], use)
		}
	}
	mine := e.me().endpoint.Place
	if cpu, use = m.visit.CPU, inUse; cpu != 0 {
		use = m.uses[cpu]
	}
	for i := range e.locals {
		other := e.locals[(e.local+i)%len(e.locals)].endpoint.Place
		if other.CPU != 0 && other.CPU != mine.CPU && other.NUMA == mine.NUMA && m.uses[other.CPU] < use {
			cpu, use = other.CPU, m.uses[other.CPU]
		}
	}
	return cpu, use
}
