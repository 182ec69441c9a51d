package coll

import (
	"bytes"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A job is all the ends of one team in one process, so that a test picks the order of their steps.
type job struct {
	tb      testing.TB
	teams   []*Team
	done    []bool
	mail    []letter
	segment *segment.Segment
	arenas  []*transport.Arena
}

type letter struct {
	from, to int
	message  []byte
}

type post struct {
	job  *job
	rank int
}

func (p post) Send(to int, _ bool, head, body []byte) {
	p.job.mail = append(p.job.mail, letter{p.rank, to, slices.Concat(head, body)})
}
func (post) Flushed() bool          { return true }
func (post) Recycle(message []byte) { clear(message) }
func (post) Gone(int) error         { return nil }

// newJob also restores Limits when the test ends, once tune has changed them.
func newJob(tb testing.TB, ranks int, tune func()) *job {
	before := Limits
	s := check.Must(segment.Create(make([]segment.Place, ranks)))
	tb.Cleanup(func() { Limits, _ = before, s.Close() })
	tune()
	j := &job{tb: tb, done: make([]bool, ranks), segment: s}
	members := make([]Placement, ranks)
	for r := range ranks {
		j.arenas = append(j.arenas, NewArena(s, r))
		members[r] = Placement{Address: transport.Address{Local: r, Table: j.arenas[r].TakeTable()}}
	}
	for r := range ranks {
		j.teams = append(j.teams, NewTeam(j.arenas[r], post{j, r}, members, r, 0))
	}
	return j
}

func (j *job) start(rank int, c Call) {
	if c.Type == nil {
		c.Type = elem.Byte
	}
	check.OK(j.tb, j.teams[rank].Prepare(&c))
	j.done[rank] = j.teams[rank].Start(&c, 0)
}

func (j *job) step(rank int) bool {
	j.done[rank] = j.done[rank] || j.teams[rank].Step(true)
	return j.done[rank]
}

// finish steps all members and delivers their messages, until their calls are done.
func (j *job) finish() {
	j.tb.Helper()
	for range 10000 {
		for r := range j.teams {
			j.step(r)
		}
		if !slices.Contains(j.done, false) {
			return
		}
		mail := j.mail
		j.mail = nil
		for _, l := range mail {
			check.OK(j.tb, j.teams[l.to].Deliver(l.from, l.message))
		}
	}
	j.tb.Fatalf("deadlock: done is %v", j.done)
}

func (j *job) err(rank int) error { return check.Err(j.teams[rank].Err()) }

// holds ends the test unless a member's call has succeeded with that result.
func (j *job) holds(rank int, got, want []byte) {
	j.tb.Helper()
	check.OK(j.tb, j.err(rank))
	if !bytes.Equal(got, want) {
		j.tb.Fatalf("member %d has wrong data", rank)
	}
}

// shared returns a copy of data that the member can expose.
func (j *job) shared(rank int, data []byte) []byte {
	return append(check.Must(segment.NewHeap(j.segment, rank).Fresh(len(data))).Mem[:0], data...)
}

func pattern(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(1 + i%251)
	}
	return data
}

type xor struct{}

func (xor) Combine(dst, lower, upper []byte) {
	for i := range dst {
		dst[i] = lower[i] ^ upper[i]
	}
}
