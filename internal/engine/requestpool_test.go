package engine

import (
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestScansForgetWhatHasFinished(t *testing.T) {
	e := alone(t)
	self := e.Self()
	var requests []Request
	var comms []*Comm
	for range 10_000 {
		requests = append(requests, self.Irecv(&Transfer{Op: "Irecv", Elem: elem.Byte}))
		dup := e.NewPendingComm()
		comms = append(comms, check.Must(dup.Open([]Member{{e.me(), dup.Address}}, 0)))
	}
	before := len(e.contexts.alive) - len(comms)
	for _, c := range comms {
		check.Equal(t, self.Send(&Transfer{Op: "Send", Elem: elem.Byte}), nil)
		check.Equal(t, c.Free(), nil)
	}
	check.Equal(t, e.WaitAll(requests), nil)
	check.OK(t, e.Free(check.Must(e.Alloc(elem.Byte, 64))))
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.listed) > 2*e.inUse+requestsScanned || len(e.contexts.alive) != before {
		t.Errorf("a scan meets %d requests, of which %d are open, and %d communicators", len(e.listed), e.inUse, len(e.contexts.alive))
	}
	e.shelvedAt = e.system.Now() - shelfLife
	e.dropShelved()
	check.Equal(t, e.spare, nil)
}
