package engine

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A mute link rings no bell, like a socket's once the rank has read the bytes itself.
type mute struct {
	link.Unconnected
	frames []link.Frame
	late   []link.Frame // come just as the rank stops polling
	sent   []link.Frame
}

func (m *mute) Put(f *link.Frame, payload []byte) (int, bool, error) {
	m.sent = append(m.sent, *f)
	return len(payload), true, nil
}

func (m *mute) Next() (*link.Frame, []byte, error) {
	if len(m.frames) == 0 {
		return nil, nil, nil
	}
	return &m.frames[0], nil, nil
}

func (m *mute) Done() { m.frames = m.frames[1:] }

func (m *mute) Poll(polled bool) {
	if !polled {
		m.frames, m.late = append(m.frames, m.late...), nil
	}
}

// sleepOn returns, holding the lock, once a goroutine sleeps on r. The channel gives an error if only a deadline woke it.
func sleepOn(t *testing.T, r Request, polled *Peer) <-chan error {
	e := polled.engine
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	woken := make(chan error)
	go func() {
		defer cancel()
		_, _ = r.Wait(ctx)
		woken <- ctx.Err()
	}()
	for e.mu.Lock(); !e.asleep; e.mu.Lock() {
		e.mu.Unlock()
		runtime.Gosched()
	}
	polled.polled, e.polled = true, append(e.polled, polled)
	return woken
}

func TestTheSleeperHearsBadNewsThatAnotherGoroutineHasRead(t *testing.T) {
	m := new(mute)
	e := alone(t)
	d, p := e.pendingWith(func(uint64) link.Link { return m })
	woken := sleepOn(t, pair(d, p).Icollective("Ibarrier", &coll.Call{Kind: coll.Barrier, Type: elem.Byte}), p)
	m.frames = []link.Frame{{Kind: teamClosed}}
	p.receive(nil)
	e.mu.Unlock()
	check.OK(t, <-woken)
}

func TestTheSleeperHearsOfFramesThatAnotherGoroutineHasLeft(t *testing.T) {
	const mine, sleepers = 0, 1
	for name, arrive := range map[string]func(e *Engine, m *mute, message func(tag int32) link.Frame){
		"behind its own": func(_ *Engine, m *mute, message func(int32) link.Frame) {
			m.frames = []link.Frame{message(mine), message(sleepers)}
		},
		"while parking the peer": func(e *Engine, m *mute, message func(int32) link.Frame) {
			m.late, e.untilSweep = []link.Frame{message(sleepers)}, 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := new(mute)
			e := alone(t)
			d, p := e.pendingWith(func(uint64) link.Link { return m })
			c := pair(d, p)
			receive := func(tag int) Request { return c.Irecv(&Transfer{Op: "Irecv", Elem: elem.Byte, Rank: 1, Tag: tag}) }
			woken := sleepOn(t, receive(sleepers), p)
			arrive(e, m, func(tag int32) link.Frame {
				return link.Frame{Kind: eager, Source: 1, Tag: tag, Type: elem.Byte.Code, Context: c.context}
			})
			e.mu.Unlock()
			_, _, _ = receive(mine).Test()
			check.OK(t, <-woken)
		})
	}
}

func TestADroppedCommunicatorRefusesItsTeamsMessages(t *testing.T) {
	m := new(mute)
	e := alone(t)
	d, p := e.pendingWith(func(uint64) link.Link { return m })
	deliver := func(f link.Frame, payload ...byte) {
		e.locked(func() { check.OK(t, p.deliver(&f, payload)) })
	}
	asked := link.Frame{Kind: teamMessage, Source: 1, Tag: query, Length: 2, Context: d.Context}
	deliver(asked, 1, 2)
	deliver(asked, 1) // the rest of this one comes too late
	d.Drop()
	deliver(link.Frame{Kind: eagerMore}, 2)
	if refusal := (link.Frame{Kind: teamClosed, Context: asked.Context}); len(m.sent) != 2 || m.sent[0] != refusal || m.sent[1] != refusal {
		t.Errorf("the answers are %v", m.sent)
	}
}
