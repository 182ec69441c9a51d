package mpi

import (
	"cmp"
	"strings"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// A collective is a call that is being described. The same description serves the blocking and the nonblocking form.
type collective struct {
	comm  *communicator
	name  string
	call  coll.Call
	sinks []sink // those that are staged
	made  bool   // the engine has heard of it
}

// begin starts the description.
func (k *collective) begin(kind coll.Kind, name string) {
	k.name, k.call.Kind, k.call.Type = name, kind, elem.Byte
}

// takeTurn runs last. If an argument was refused, it tells the other ranks, who would wait for this one.
// The outcome is dropped, because the caller has a better error.
func (k *collective) takeTurn(blocking bool) {
	switch {
	case k.made:
	case blocking:
		_ = k.comm.engine().Collective(k.name, coll.Refusal(fault.Arg))
	default:
		orphans.add(&request{comm: k.comm, main: k.comm.engine().Icollective(cmp.Or(k.name, "a collective"), coll.Refusal(fault.Arg))})
	}
}

func (k *collective) run() {
	k.made = true
	succeed(k.comm.engine().Collective(k.name, &k.call))
	deliverAll(k.sinks)
}

func (k *collective) start() handle {
	k.made, k.call.Mode = true, coll.Nonblocking
	r := newRequest()
	r.comm, r.collective, r.main = k.comm, true, k.comm.engine().Icollective("I"+strings.ToLower(k.name[:1])+k.name[1:], &k.call)
	if sinks := k.sinks; sinks != nil {
		r.finish = func(failure *fault.Failure) *fault.Failure {
			if failure == nil {
				deliverAll(sinks)
			}
			return failure
		}
	}
	return r.issue()
}

func deliverAll(sinks []sink) {
	for _, s := range sinks {
		s.deliver()
	}
}

// into returns the bytes of a sink, which is delivered when the call has succeeded.
func (k *collective) into(s sink) []byte {
	if s.staged != nil {
		k.sinks = append(k.sinks, s)
	}
	return s.bytes
}

// others is the number of blocks in a buffer that has one for each rank.
func (k *collective) others() int { return k.comm.engine().Others() }

// roles says whether this rank is the root, and whether it is one of those that the root deals with.
func (k *collective) roles(root int) (isRoot, isLeaf bool) {
	k.call.Root = root
	isRoot, isLeaf, err := k.comm.engine().Roles(root)
	must(err)
	return isRoot, isLeaf
}

// inPlace reports whether a buffer for which MPI_IN_PLACE is allowed is that.
func (k *collective) inPlace(address uintptr) bool {
	if address == MPI_IN_PLACE && k.comm.IsInter() {
		raise(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed on an intercommunicator")
	}
	return address == MPI_IN_PLACE
}

// distinct refuses one buffer given twice, which the engine would take for a call in place.
func (k *collective) distinct() {
	if len(k.call.Src) > 0 && elem.Same(k.call.Dst, k.call.Src) {
		raise(MPI_ERR_BUFFER, "the two buffers are the same: pass MPI_IN_PLACE")
	}
}

func Barrier(k *collective) { k.begin(coll.Barrier, "Barrier") }
