package mpiio

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/rma"
	"github.com/shmpi/shmpi/internal/topo"
)

// A merger turns the short runs of a collective access into long system calls, among the ranks of one host.
//
// It is two-phase I/O without its messages. The span of all transfers is cut into rounds, and each round has an image in shared
// memory. For a write, every rank copies its runs to their places in the image, and marks them. After a barrier, some ranks
// each write what is marked in one slice. A read goes the other way. Rounds use two images in turn, so each needs one barrier.
//
// A write of one short run saves that barrier: it goes to its rank's slot before the ranks compare their transfers, and one takes all.
//
// Cost: one more copy, and a collective for each round and two more.
type merger struct {
	host   *engine.Comm
	array  *rma.Array // nil until it is needed
	images [2]image
	slots  []byte

	// Room for what each member tells.
	summaries []summary
	stops     []stop
}

// The thresholds of merging.
const (
	longRun       = 32 << 10 // from here on, the system call that merging saves costs less than the copy that it adds
	shortRead     = 1 << 10  // the same for reads, which unlike writes to one file do not take turns
	sparsest      = 8        // the most span for each byte of data; rounds would otherwise be mostly empty
	leastSlice    = 256 << 10
	largestSlice  = 1 << 20 // the image then stays in the cache between the two phases
	mostSlices    = 16      // writers of one file mostly wait for each other
	smallestImage = 64 << 10
	slotSize      = 4 << 10 // a copy of more would take the one writer longer than the barrier
	pageSize      = 4 << 10
)

func (m *merger) join(c *engine.Comm) (failure *fault.Failure) {
	const hostLevel = 1
	if m.host = c; slices.ContainsFunc(c.Locations(), func(l topo.Location) bool { return l[0] != 0 }) {
		m.host, failure = construct.SplitType(c, hostLevel, 0)
	}
	if failure == nil {
		m.summaries, m.stops = make([]summary, m.host.Size()), make([]stop, m.host.Size())
	}
	return failure
}

func (m *merger) free(files *engine.Comm) {
	if m.freeImages(); m.host != nil && m.host != files {
		_ = m.host.Free() // it fails only once the engine has stopped
	}
}

func (m *merger) freeImages() {
	if m.array != nil {
		_ = m.array.Free() // likewise
	}
	m.array, m.images, m.slots = nil, [2]image{}, nil
}

// grow is collective. It makes room for rounds of a span, and reports false on every member if there is no memory.
func (m *merger) grow(span int) bool {
	size := min(max(1<<bits.Len(uint(span-1)), smallestImage), min(m.host.Size(), mostSlices)*largestSlice)
	if size <= len(m.images[0].data) {
		return true
	}
	m.freeImages()
	own := 0
	if m.host.Rank() == 0 {
		own = len(m.images)*imageFootprint(size) + m.host.Size()*slotSize
	}
	array, failure := rma.NewArray(m.host, elem.Byte, own)
	if failure != nil {
		return false
	}
	m.array, m.slots = array, array.Parts(0, 1)[len(m.images)*imageFootprint(size):]
	for i := range m.images {
		m.images[i] = imageOver(array.Parts(0, 1)[i*imageFootprint(size):], size)
	}
	return true
}

// A summary is what a member tells the others about its transfer.
type summary struct {
	span           datatype.Run
	length         int
	short, ascends bool
	writes, inSlot bool
}

func (t *transfer) summary(s *scratch) summary {
	sum := summary{length: t.length, ascends: t.ascends || t.length == 0, writes: t.Writes}
	if t.length > 0 {
		s.runs = t.layout.AppendRuns(s.runs[:0], t.start, min(t.length, longRun))
		sum.span, sum.short = t.span(), len(s.runs) > 1 || t.Writes && t.length < longRun
	}
	return sum
}

// worthMerging returns the span of all transfers, if it is. It leaves out those so far into a file that rounds could overflow.
func worthMerging(all []summary) (span datatype.Run, worth bool) {
	low, high, total, short, members := math.MaxInt, 0, 0, 0, 0
	for _, s := range all {
		if !s.ascends || s.writes != all[0].writes {
			return span, false
		}
		if s.length == 0 {
			continue
		}
		low, high, total, members = min(low, s.span.Start), max(high, s.span.End()), total+s.length, members+1
		if s.short {
			short += s.length
		}
	}
	return datatype.Run{Start: low, Len: high - low}, members > 1 && high <= math.MaxInt/2 && 2*short >= total && (high-low)/sparsest <= total
}

// merge is collective over the host. Unless it reports that it has merged, each member does its transfer alone.
func (f *File) merge(t *transfer) (done int, merged bool, err error) {
	m, op := &f.merger, t.op("File_read_all", "File_write_all")
	if m.host.Size() == 1 {
		return 0, false, nil
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	mine := t.summary(s)
	if mine.inSlot = t.Writes && m.slots != nil && mine.span.Len == t.length && t.length <= slotSize; mine.inSlot {
		t.Data.Pack(m.slots[m.host.Rank()*slotSize:][:t.length], 0)
	}
	failure := construct.AllgatherInto(m.host, op, m.summaries, mine)
	if failure != nil {
		return 0, true, failure.Err
	}
	span, worth := worthMerging(m.summaries)
	r := rounds{File: f, transfer: t, scratch: s, op: op, span: span, stop: stop{at: math.MaxInt}}
	switch {
	case worth && span.Len <= len(m.images[0].data) && !slices.ContainsFunc(m.summaries, func(s summary) bool { return !s.inSlot }):
		failure = r.writeSlots()
	case worth && m.grow(span.Len+pageSize):
		failure = r.run()
	default:
		return 0, false, nil
	}
	if failure != nil {
		return 0, true, failure.Err
	}
	if done = r.below(r.stop.at, 0); done < t.length && r.stop.errno != 0 {
		err = f.failed(op, r.stop.errno)
	}
	return done, true, err
}
