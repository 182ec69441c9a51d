package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/topo"
)

// A plan is a correct MPI program. Each rank runs its one or two strands side by side, on communicators of their own.
//
// A strand is a list of steps, which all ranks take in order. A step waits for no later one, so the program cannot deadlock.
type plan struct {
	world   *planned
	strands []*strand
	comms   int
	noise   int // where the next message's bytes start

	exchanges      []*exchange
	creationFailed bool
}

type strand struct {
	root    *planned              // has all ranks
	pending []*engine.PendingComm // by rank: what becomes the root, if there are several jobs
	steps   []step
	live    []*planned // while planning
}

// A step is run by each rank's actor, and does nothing on a rank that has no part in it.
type step interface{ run(a *actor) }

// A planned is a communicator as the program means it to be.
type planned struct {
	name  string
	sides [2][]int // ranks of the world; the second is empty unless it is an intercommunicator

	revoker *rank
	failed  bool // a collective on it has, somewhere
}

func (c *planned) String() string { return c.name }
func (c *planned) isInter() bool  { return len(c.sides[1]) > 0 }
func (c *planned) members() []int { return slices.Concat(c.sides[0], c.sides[1]) }

// groups returns the group of a member, and the one that its calls' ranks refer to.
func (c *planned) groups(member int) (own, others []int) {
	switch {
	case !c.isInter():
		return c.sides[0], c.sides[0]
	case slices.Contains(c.sides[0], member):
		return c.sides[0], c.sides[1]
	default:
		return c.sides[1], c.sides[0]
	}
}

func (s *simulation) newPlanned(first, second []int) *planned {
	c := &planned{name: fmt.Sprint("comm", s.plan.comms), sides: [2][]int{first, second}}
	s.plan.comms++
	s.logf("plan: %v has %v %v", c, first, second)
	return c
}

func (s *simulation) makePlan() {
	everyone := topo.Identity(len(s.ranks))
	s.plan.world = s.newPlanned(everyone, nil)
	for range pick(s, 1, 1, 2) {
		st := &strand{root: s.newPlanned(everyone, nil)}
		st.live = []*planned{st.root}
		for i := 0; i < len(s.ranks) && s.severalJobs; i++ {
			st.pending = append(st.pending, s.ranks[i].engine.NewPendingComm())
		}
		for range 2 + s.random.IntN(8) {
			planStep := pick(s, s.planExchange, s.planExchange, s.planExchange, s.planShift, s.planCancelRace, s.planCollective, s.planCollective, s.planCreation, s.planFree)
			planStep(st, pick(s, st.live...))
		}
		s.plan.strands = append(s.plan.strands, st)
	}
}

// noise is where the bytes of all messages and operands come from. No two of one schedule start alike.
var noise = sync.OnceValue(func() []byte {
	bytes := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes) // it cannot fail
	return bytes
})

func (s *simulation) newBytes(n int) []byte {
	s.plan.noise += 13
	return noise()[s.plan.noise:][:n]
}
