package transport

import (
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A pair is both ends of a communicator of two, with nothing on its wire.
type pair [2]Sequencer

type silence struct{}

func (silence) Send(int, bool, []byte, []byte) {}
func (silence) Flushed() bool                  { return true }
func (silence) Recycle([]byte)                 {}
func (silence) Gone(int) error                 { return nil }
func (silence) Agree(_, _ Header) bool         { return false }
func (silence) Describe(Header) string         { return "a call" }
func (silence) Who(int) string                 { return "a member" }

func newPair(t *testing.T, tables int) *pair {
	s, p := check.Must(segment.Create(make([]segment.Place, 2))), new(pair)
	t.Cleanup(func() { _ = s.Close() })
	limits := &Limits{Staging: 128, LeastZeroCopy: 1 << 20, SlotTables: tables}
	arenas := []*Arena{NewArena(s, 0, limits), NewArena(s, 1, limits)}
	members := []Address{{0, arenas[0].TakeTable()}, {1, arenas[1].TakeTable()}}
	for rank := range p {
		p[rank].Init(arenas[rank], silence{}, silence{}, members, rank)
	}
	return p
}

func (p *pair) enter(t *testing.T) {
	for rank := range p {
		p[rank].Enter(Header{})
		check.Equal(t, p[rank].AwaitSlot(), true)
	}
}

func (p *pair) finish(t *testing.T) {
	for rank := range p {
		check.Equal(t, p[rank].EndStep(true), true)
		check.OK(t, p[rank].err)
	}
}

func (p *pair) skipTo(call uint64) {
	for rank := range p {
		s := &p[rank]
		s.number, s.reclaimed, s.uses = call-1, call-1, [slotCount]use{}
		s.table.finished.Store(call - 1)
	}
}

func TestOldStampsDoNotPassForNewOnes(t *testing.T) {
	for l := range lanes {
		p := newPair(t, 1)
		writer, reader := &p[0], &p[1]
		for lap := range uint64(3) {
			p.skipTo(lap<<32 + 100)
			p.enter(t)
			_, early := reader.Peek(l, 0, 0, Part{N: 1})
			check.Equal(t, early, false)
			writer.Open(l, []int32{1}, LineSize, 3)
			item := []byte{byte(lap)}
			check.Equal(t, []bool{writer.Send(l, item), writer.Send(l, item), writer.Send(l, item)}, []bool{true, true, false})
			got, _ := reader.Peek(l, 0, 1, Part{N: 1})
			check.Equal(t, got, item)
			reader.Release(l, 2)
			check.Equal(t, writer.Send(l, item), true)
			p.finish(t)
			p.skipTo(lap<<32 + 1<<31)
			for range slotCount {
				p.enter(t)
				p.finish(t)
			}
		}
	}
}

func TestAClosedMemberLeavesItsOldTableAlone(t *testing.T) {
	p := newPair(t, 1)
	p[0].Close()
	p[1].Close()
	tables, _ := p[0].arena.InUse()
	check.Equal(t, tables, 0)
	if p[0].Fail(0, fault.PeerGone); p[0].table.state.Load() != 0 {
		t.Error("the table's next communicator starts as failed")
	}
}

func TestAMemberThatIgnoresItsCreditIsRefused(t *testing.T) {
	for name, step := range map[string]uint32{"new items": 1, "one item": 0} {
		t.Run(name, func(t *testing.T) {
			s := &newPair(t, 0)[0]
			var err error
			for i := uint32(0); err == nil && i < 1<<11; i++ {
				head := []preamble{{subject: anItem, call: 9, count: i * step}}
				err = s.Deliver(1, append(elem.Bytes(head), make([]byte, 64<<10)...))
			}
			check.Is(t, err, ErrGarbled)
			check.Is(t, s.Deliver(1, elem.Bytes([]preamble{{subject: aCredit, count: 1}})), ErrGarbled)
		})
	}
}

func TestSuccessiveSlotsFollowNoPattern(t *testing.T) {
	var table slotTable
	place := func(call uint64) int {
		for i := range table.slots[First] {
			if table.slot(First, call) == &table.slots[First][i] {
				return i
			}
		}
		return -1
	}
	used := map[int]bool{}
	for call := range uint64(slotCount) {
		used[place(call)] = true
		step, next := place(call+1)-place(call), place(call+2)-place(call+1)
		check.Equal(t, step != next && step != 1 && step != -1, true)
		check.Equal(t, place(call+slotCount), place(call))
	}
	check.Equal(t, len(used), slotCount)
}
