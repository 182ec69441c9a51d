package mpi

import (
	"cmp"
	"strings"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A collective is a call that is being described. The same description serves the blocking, the nonblocking and the persistent form.
type collective struct {
	comm  *communicator
	name  string
	call  coll.Call
	sinks []sink // those that are staged
	loads []sink // the copies that it reads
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
	r.finish = delivering(k.sinks)
	return r.issue()
}

// persist gives the call a communicator of its own, because ranks may start their persistent collectives in any order.
func (k *collective) persist() handle {
	k.made, k.call.Mode = true, coll.Nonblocking
	own, failure := construct.Dup(k.comm.engine())
	succeed(failure)
	name, described, loads := k.name+"_init", k.call, k.loads
	return k.comm.persistent(&request{
		collective: true, finish: delivering(k.sinks),
		extras: &extras{release: func() { _ = own.Free() }}, // it fails only once the engine has stopped
		restart: func() engine.Request {
			for _, l := range loads {
				l.staged.buffer().Pack(l.bytes, 0)
			}
			call := described
			if parts := described.Parts; parts != nil { // the engine takes each call's back
				call.Parts = coll.NewParts()
				call.Parts.Dst, call.Parts.Src = append(call.Parts.Dst, parts.Dst...), append(call.Parts.Src, parts.Src...)
				call.Parts.Counts = append(call.Parts.Counts, parts.Counts...)
			}
			return own.Icollective(name, &call)
		},
	})
}

// delivering returns a request's finish, or nil if it needs none.
func delivering(sinks []sink) func(*fault.Failure) *fault.Failure {
	if sinks == nil {
		return nil
	}
	return func(failure *fault.Failure) *fault.Failure {
		if failure == nil {
			deliverAll(sinks)
		}
		return failure
	}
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

// from returns the bytes of a region that the call reads.
func (k *collective) from(r region) []byte {
	if own, ok := r.View(r.address, r.count); ok {
		return own
	}
	return k.load(r).bytes
}

// both is into and from at once.
func (k *collective) both(r region) []byte {
	if own, ok := r.View(r.address, r.count); ok {
		return own
	}
	return k.into(k.load(r))
}

// load packs a region with gaps, and keeps it for a persistent call to pack again.
func (k *collective) load(r region) sink {
	s := r.stage(r.packed())
	k.loads = append(k.loads, s)
	return s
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
