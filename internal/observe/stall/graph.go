package stall

import (
	"slices"

	"github.com/shmpi/shmpi/internal/sentinel"
)

// A job is the snapshots of all ranks, indexed for the questions that span them.
type job struct {
	ranks []Snapshot
	comms []map[CommID]Comm // by rank
}

func newJob(ranks []Snapshot) *job {
	j := &job{ranks: ranks, comms: make([]map[CommID]Comm, len(ranks))}
	for rank, s := range ranks {
		j.comms[rank] = make(map[CommID]Comm, len(s.Comms))
		for _, c := range s.Comms {
			j.comms[rank][c.ID] = c
		}
	}
	return j
}

// state takes a rank that the job does not have for one that did not answer.
func (j *job) state(rank int) State {
	if rank < 0 || rank >= len(j.ranks) {
		return Silent
	}
	return j.ranks[rank].State
}

// absent returns the members that are known not to have entered a collective, and those of which nothing is known.
func (j *job) absent(rank int, call Call) (absent, unknown []int) {
	c := j.comms[rank][call.Comm]
	for _, member := range slices.Concat(c.Local, c.Remote) {
		switch state := j.state(member); {
		case member == rank:
		case state == Silent || state == Busy:
			unknown = append(unknown, member)
		case state == NotJoined || state == Running && j.comms[member][call.Comm].Entered < call.Number:
			absent = append(absent, member)
		}
	}
	return absent, unknown
}

// needs returns the ranks that may hold a call up.
func (j *job) needs(rank int, call Call) []int {
	if call.Kind == Meeting {
		return nil
	}
	if call.Kind == Collective {
		absent, unknown := j.absent(rank, call)
		if slices.Contains(absent, call.Peer) {
			return []int{call.Peer} // the others need not matter before the root has come
		}
		return append(absent, unknown...)
	}
	if call.Peer != sentinel.AnySource {
		return []int{call.Peer}
	}
	return slices.DeleteFunc(slices.Clone(j.comms[rank][call.Comm].peers()), func(peer int) bool {
		return peer == rank || j.state(peer) == Finalized || j.state(peer) == Exited
	})
}

// A step is one rank's wait for another.
type step struct {
	rank, peer int
	call       Call
}

// stuck returns the steps of each rank that waits only for ranks that are stuck too.
func (j *job) stuck() map[int][]step {
	steps, waiters := map[int][]step{}, map[int][]int{}
	var free []int
	for rank, s := range j.ranks {
		seen, moving := map[int]bool{}, false
		for _, call := range s.Calls {
			if !call.Awaited {
				continue
			}
			moving = moving || !call.Slept || call.Kind == Meeting // anyone may come to a meeting
			for _, peer := range j.needs(rank, call) {
				if !seen[peer] {
					seen[peer] = true
					steps[rank], waiters[peer] = append(steps[rank], step{rank, peer, call}), append(waiters[peer], rank)
				}
			}
		}
		if moving {
			delete(steps, rank)
		}
	}
	for peer := range waiters {
		if steps[peer] == nil {
			free = append(free, peer)
		}
	}
	for i := 0; i < len(free); i++ {
		for _, rank := range waiters[free[i]] {
			if steps[rank] != nil {
				delete(steps, rank)
				free = append(free, rank)
			}
		}
	}
	return steps
}

// cycle returns a ring of ranks that wait for each other, or nil.
func (j *job) cycle() []step {
	steps := j.stuck()
	for rank := range j.ranks {
		if steps[rank] == nil {
			continue
		}
		// Every step leads to another stuck rank, so the walk must meet itself.
		var path []step
		places := map[int]int{}
		for at := rank; ; at = steps[at][0].peer {
			if place, met := places[at]; met {
				return path[place:]
			}
			places[at], path = len(path), append(path, steps[at][0])
		}
	}
	return nil
}

// difference names the one thing in which a message fails to fit a receive. It is empty if there are several, or none.
func difference(call Call, m Message) string {
	if call.Kind != Receive || call.Internal != m.Internal {
		return ""
	}
	source := call.Peer == m.Source || call.Peer == sentinel.AnySource
	tag := call.Tag == m.Tag || call.Tag == sentinel.AnyTag
	switch comm := call.Comm == m.Comm; {
	case source && comm && !tag:
		return "tag"
	case tag && comm && !source:
		return "source"
	case source && tag && !comm:
		return "communicator"
	default:
		return ""
	}
}
