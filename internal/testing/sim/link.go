package sim

import (
	"io"
	"slices"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
)

// A pipe is one direction of a link in memory. The scheduler moves its frames along, one stage at a time.
//
//	put --> flushed: it would outlive its sender --> arrived: the receiver can read it
//
// A local pipe stands for a ring, so its frames are flushed at once, and arrive at the latest when their sender notifies or is gone.
type pipe struct {
	from, to *rank
	local    bool
	capacity int // frames

	frames           []frame
	flushed, arrived int   // how many of frames
	end              error // follows the frames, once the sender has closed its end or died
	endArrived       bool

	polled               bool
	notifyFrom, notifyTo func() // of a stream; nil until that end has made its link
}

type frame struct {
	link.Frame
	payload []byte
}

func (s *simulation) newPipe(from, to *rank, local bool) *pipe {
	p := &pipe{from: from, to: to, local: local, capacity: pick(s, 1, 2, 4, 64)}
	s.pipes = append(s.pipes, p)
	return p
}

func (p *pipe) canAdvance() bool { return p.arrived < len(p.frames) || p.end != nil && !p.endArrived }

func (p *pipe) advance() {
	s := p.from.sim
	switch {
	case p.flushed < len(p.frames) && (p.arrived == p.flushed || s.chance(0.5)):
		p.flushed++
		p.wakeSender()
		return
	case p.arrived < p.flushed:
		s.logf("%s from rank %d arrives at rank %d", engine.FrameName(p.frames[p.arrived].Kind), p.from.number, p.to.number)
		p.arrived++
	default:
		s.logf("the stream from rank %d to rank %d ends: %v", p.from.number, p.to.number, p.end)
		p.endArrived = true
	}
	switch mailbox := p.to.mailbox(); {
	case !p.local && p.notifyTo != nil:
		p.notifyTo()
	case p.local && p.polled:
		mailbox.Bell.Ring()
	case p.local:
		mailbox.Notify(p.from.local)
	}
}

func (p *pipe) wakeSender() {
	if p.local {
		p.from.mailbox().Bell.Ring()
	} else if p.notifyFrom != nil {
		p.notifyFrom()
	}
}

// breakOff ends a stream with no farewell. What was not flushed is lost.
func (p *pipe) breakOff() {
	if !p.local && (p.end == nil || p.flushed < len(p.frames)) {
		p.frames, p.end = p.frames[:p.flushed], io.ErrUnexpectedEOF
	}
}

func (r *rank) mailbox() *segment.Mailbox { return r.segment.Mailbox(r.local) }

// A memoryLink is a link.Link over two pipes.
type memoryLink struct {
	sim     *simulation
	in, out *pipe
}

// whole is the longest payload that a memoryLink never splits. It is far below link.Whole, so that short messages come in parts too.
const whole = 64

func (l *memoryLink) PutPacked(f *link.Frame, from datatype.Buffer, offset, end int) (n int, ok bool, err error) {
	packed := make([]byte, end-offset)
	from.Pack(packed, offset)
	return l.Put(f, packed)
}

func (l *memoryLink) Put(f *link.Frame, payload []byte) (n int, ok bool, err error) {
	s, p := l.sim, l.out
	s.mayPreempt()
	if err := l.mayFail(); err != nil {
		return 0, false, err
	}
	if len(p.frames) >= p.capacity {
		s.logf("finds the link to rank %d full", p.to.number)
		return 0, false, nil
	}
	if n = len(payload); n > whole && s.chance(0.7) {
		n = whole + s.random.IntN(n-whole)
	}
	s.logf("puts %s for rank %d: context %x, tag %d, %d bytes", engine.FrameName(f.Kind), p.to.number, f.Context, f.Tag, n)
	if bytes := slices.Clone(payload[:n]); p.local && n > whole && s.chance(0.3) { // the receiver sees a chunk that is half written
		p.frames = append(p.frames, frame{*f, bytes[:n/2]}, frame{link.Frame{Kind: link.Continued}, bytes[n/2:]})
	} else {
		p.frames = append(p.frames, frame{*f, bytes})
	}
	if p.local || p.flushed == len(p.frames)-1 && s.chance(0.7) {
		p.flushed = len(p.frames)
	}
	s.mayPreempt()
	return n, true, nil
}

// mayFail stands for the mappings that a link through shared memory needs.
func (l *memoryLink) mayFail() error {
	if !l.in.local || !l.sim.chance(0.1) {
		return nil
	}
	return l.sim.mayFailToMap()
}

func (l *memoryLink) Next() (*link.Frame, []byte, error) {
	p := l.in
	l.sim.mayPreempt()
	if sender := p.from.mailbox(); p.local && (sender.Gone() || sender.HasDropped(p.to.local)) {
		p.arrived = len(p.frames)
	}
	if !p.local && p.arrived == 0 && l.sim.chance(0.5) { // the rank reads its socket before the poller does, which then tells nobody
		p.arrived = p.flushed
	}
	switch {
	case p.arrived > 0:
		if err := l.mayFail(); err != nil {
			return nil, nil, err
		}
		f := p.frames[0]
		return &f.Frame, f.payload, nil
	case p.endArrived:
		return nil, nil, p.end
	default:
		return nil, nil, nil
	}
}

func (l *memoryLink) Done() {
	p := l.in
	l.sim.logf("has taken %s from rank %d", engine.FrameName(p.frames[0].Kind), p.from.number)
	clear(p.frames[0].payload)
	p.frames, p.flushed, p.arrived = p.frames[1:], p.flushed-1, p.arrived-1
	p.wakeSender()
}

func (l *memoryLink) Notify() {
	if p := l.out; p.local {
		p.arrived = len(p.frames)
		p.to.mailbox().Notify(p.from.local)
	}
}

func (l *memoryLink) Flushed() bool            { return l.out.flushed == len(l.out.frames) }
func (l *memoryLink) Copy(dst, payload []byte) { copy(dst, payload) }
func (l *memoryLink) Poll(polled bool)         { l.in.polled = polled }
func (l *memoryLink) Close()                   { l.out.breakOff() }
