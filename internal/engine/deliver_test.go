package engine

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/sys/sched"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A script is a link from another host that brings frames made of arbitrary bytes, and then breaks.
// A frame is a byte each of kind, source, tag, type, message length and payload length, and then its payload.
type script struct {
	link.Unconnected
	context uint64
	data    []byte
}

func (s *script) Put(_ *link.Frame, payload []byte) (int, bool, error) {
	return len(payload), true, nil
}

func (s *script) Next() (*link.Frame, []byte, error) {
	d := s.data
	if len(d) < 6 || len(d) < 6+int(d[5]) {
		return nil, nil, io.ErrUnexpectedEOF
	}
	f := &link.Frame{Kind: link.Kind(d[0]), Source: uint16(d[1]), Tag: int32(int8(d[2])), Type: elem.Code(d[3]), Length: uint32(d[4]), Context: s.context}
	payload := slices.Clone(d[6:][:d[5]])
	if f.Kind == rts && len(payload) == 32 {
		clear(payload[10:15]) // short or impossible: gigabytes that fit would only be slow
	}
	return f, payload, nil
}

func (s *script) Done() { s.data = s.data[6+int(s.data[5]):] }

// alone returns the engine of a job of one rank.
func alone(t *testing.T) *Engine {
	e, s := New(), check.Must(segment.Create(make([]segment.Place, 1)))
	e.Start(Config{System: new(sched.System), Links: noLinks{}, Limits: DefaultLimits()}, s, 0)
	check.Must(e.Listen(netip.Addr{}))
	t.Cleanup(func() { check.OK(t, errors.Join(e.Stop(), s.Close())) })
	return e
}

// noLinks is for a rank whose test makes the peers itself.
type noLinks struct{ Links }

func (noLinks) Local(pool *link.Pool, rank int) link.Link { return link.NewShared(pool, rank) }
func (noLinks) Listen(netip.Addr) (socket.Address, error) { return socket.Address{}, nil }
func (noLinks) Close()                                    {}

// pendingWith returns a pending communicator, and the member of another host that the link for its context leads to.
func (e *Engine) pendingWith(linkFor func(context uint64) link.Link) (*PendingComm, *Peer) {
	d := e.NewPendingComm()
	p := &Peer{engine: e, mailbox: unmapped, remote: new(remotePeer), connected: true, link: linkFor(d.Context)}
	p.endpoint = Endpoint{ID: ProcessID{Segment: 1}, Job: 1, Address: socket.Address{Host: socket.Host{Machine: 1}}}
	return d, p
}

func pair(d *PendingComm, p *Peer) *Comm {
	return check.Must(d.Open([]Member{{p.engine.me(), d.Address}, {Peer: p}}, 0))
}

func FuzzFramesFromAnotherHost(f *testing.F) {
	bytes := byte(elem.Byte.Code)
	withTerms := func(kind link.Kind, t rendezvousHeader) []byte {
		return append([]byte{byte(kind), 1, 0, bytes, 0, 32}, elem.Bytes([]rendezvousHeader{t})...)
	}
	f.Add([]byte{byte(eager), 1, 0, bytes, 3, 1, 7, byte(eagerMore), 0, 0, 0, 0, 2, 8, 9})
	f.Add(append(withTerms(rts, rendezvousHeader{sendID: 1, length: 2}), byte(data), 0, 0, 0, 0, 2, 8, 9))
	f.Add(slices.Concat(withTerms(rts, rendezvousHeader{length: 1}), withTerms(rts, rendezvousHeader{length: 1 << 62})))
	f.Add(slices.Concat(withTerms(cts, rendezvousHeader{sendID: 1, length: 4}), withTerms(receiverFIN, rendezvousHeader{sendID: 1})))
	f.Add(slices.Concat(withTerms(cts, rendezvousHeader{sendID: 1, length: 4}), withTerms(pullFIN, rendezvousHeader{sendID: 1})))
	f.Add(append([]byte{byte(teamMessage), 1, 0, 0, 48, 48}, make([]byte, 48)...))
	f.Add([]byte{byte(revoke), 1, 0, 0, 0, 0, byte(dataCut), 0, 0, 0, 0, 0})
	f.Add(slices.Concat(withTerms(rts, rendezvousHeader{sendID: 1}), withTerms(cancelRequest, rendezvousHeader{sendID: 1}), withTerms(cancelAck, rendezvousHeader{sendID: 1})))
	f.Fuzz(func(t *testing.T, data []byte) {
		e := alone(t)
		d, p := e.pendingWith(func(context uint64) link.Link { return &script{context: context, data: data} })
		c := pair(d, p)
		buf := make([]byte, 16)
		requests := []Request{
			c.Irecv(&Transfer{Op: "Irecv", Buf: buf[:4], Elem: elem.Byte, Rank: 1}),
			c.Irecv(&Transfer{Op: "Irecv", Elem: elem.Byte, Rank: -1, Tag: -2, Appends: true}),
			c.Isend(&Transfer{Op: "Issend", Buf: buf[4:8], Elem: elem.Byte, Rank: 1, Synchronous: true}),
			c.Icollective("Ibcast", &coll.Call{Kind: coll.Bcast, Root: 1, Type: elem.Byte, Dst: buf[8:12], Src: buf[8:12]}),
		}
		e.locked(func() {
			for p.receive(nil) {
			}
		})
		for _, r := range requests {
			if status, failure := r.Wait(context.Background()); failure == nil && status != emptyStatus && status.Source != 1 {
				t.Errorf("a message came from rank %d", status.Source)
			}
		}
		_ = c.Free()
		check.Equal(t, []any{buf[4:8], buf[12:], e.unexpectedBytes}, []any{make([]byte, 4), make([]byte, 4), 0})
	})
}
