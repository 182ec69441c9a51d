package mpi

import (
	"sync"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/simd"
)

// stock has the request whose handle lies ready in each slot of front.Receives.
var stock struct {
	sync.Mutex
	requests [front.MostNoted]*request
}

// stockReceives lets the front note receives, unless an observer wants to see each when it is called.
func stockReceives() {
	if observe.On() {
		return
	}
	for i := range front.MostNoted {
		stock.requests[i] = newRequest()
		shared.Receives.Slots[i].Request = int32(stock.requests[i].handle)
	}
	shared.Receives.Stocked.Store(front.MostNoted)
}

func anyNoted() bool { return shared.Receives.Noted.Load() != shared.Receives.Posted.Load() }

// postNoted posts the receives that the front has noted, whose arguments it has found right.
func postNoted() {
	stock.Lock()
	defer stock.Unlock()
	ring := &shared.Receives
	noted := ring.Noted.Load()
	for n := ring.Posted.Load(); n < noted; n++ {
		slot, place := &ring.Slots[n%front.MostNoted], &stock.requests[n%front.MostNoted]
		r := *place
		r.comm = communicators.get(handle(slot.Comm))
		r.main = r.comm.startReceive(region{slot.Address, int(slot.Count), datatypes.get(handle(slot.Datatype))}, int(slot.Source), int(slot.Tag))
		r.issue()
		*place = newRequest()
		slot.Request = int32((*place).handle)
	}
	simd.StoreRelease(&ring.Posted, noted)
	simd.StoreRelease(&ring.Stocked, noted+front.MostNoted)
}
