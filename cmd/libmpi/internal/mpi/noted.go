package mpi

import (
	"sync"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/simd"
)

// stock has the request whose handle lies ready in each slot of front.Receives.
var stock struct {
	sync.Mutex
	requests [front.MostNoted]*request
	postings [front.MostNoted]engine.Posting // room for postNoted
}

// stockReceives lets the front note receives, unless an observer wants to see each when it is called.
func stockReceives() {
	if !observe.On() {
		restock(0, front.MostNoted)
	}
}

// restock puts new requests in the slots of the receives from one count to another, and lets the front use them.
func restock(from, to uint64) {
	spare.Lock()
	defer spare.Unlock()
	for n := from; n < to; n++ {
		r := spareRequest()
		stock.requests[n%front.MostNoted], shared.Receives.Slots[n%front.MostNoted].Request = r, int32(r.handle)
	}
	simd.StoreRelease(&shared.Receives.Stocked, to)
}

// showNoted is for a thread that joins others. Either it sees the receive that the first is just noting, or that one
// sees SeveralThreads afterwards. The kernel's barrier spares the front a fence for each receive.
func showNoted() {
	const privateExpedited, registerPrivateExpedited = 1 << 3, 1 << 4
	for _, command := range []uintptr{registerPrivateExpedited, privateExpedited} {
		_, _, _ = unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0) // if refused, these calls still outlast a store's way to the cache
	}
}

func anyNoted() bool { return shared.Receives.Noted.Load() != shared.Receives.Posted.Load() }

// postNoted posts the receives that the front has noted, whose arguments it has found right.
func postNoted() {
	if inOperator() { // whose caller holds the engine's lock
		return
	}
	stock.Lock()
	defer stock.Unlock()
	ring := &shared.Receives
	first, noted := ring.Posted.Load(), ring.Noted.Load()
	postings := stock.postings[:noted-first]
	for i := range postings {
		n := (first + uint64(i)) % front.MostNoted
		slot, r, p := &ring.Slots[n], stock.requests[n], &postings[i]
		r.comm = communicators.get(handle(slot.Comm))
		p.Comm, p.Transfer = r.comm.engine(), *transfer("Irecv", int(slot.Source), int(slot.Tag))
		over(&p.Transfer, region{slot.Address, int(slot.Count), datatypes.get(handle(slot.Datatype))})
	}
	process.Engine.IrecvEach(postings)
	for i := range postings {
		r := stock.requests[(first+uint64(i))%front.MostNoted]
		r.main = postings[i].Request
		r.issue()
	}
	simd.StoreRelease(&ring.Posted, noted)
	restock(first+front.MostNoted, noted+front.MostNoted)
}
