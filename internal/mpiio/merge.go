package mpiio

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/internal/coll"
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
// Cost: one more copy, and a collective for each round and two more.
type merger struct {
	host   *engine.Comm
	array  *rma.Array // nil until it is needed
	images [2]image
}

// The thresholds of merging.
const (
	longRun       = 32 << 10 // from here on, the system call that merging saves costs less than the copy that it adds
	sparsest      = 8        // the most span for each byte of data; rounds would otherwise be mostly empty
	leastSlice    = 256 << 10
	largestSlice  = 1 << 20 // the image then stays in the cache between the two phases
	mostSlices    = 16      // writers of one file mostly wait for each other
	smallestImage = 64 << 10
	pageSize      = 4 << 10
)

func (m *merger) join(c *engine.Comm, op string) (failure *fault.Failure) {
	const hostLevel = 1
	if m.host = c; slices.ContainsFunc(c.Locations(), func(l topo.Location) bool { return l[0] != 0 }) {
		m.host, failure = construct.SplitType(c, hostLevel, 0)
	}
	if failure != nil {
		failure.Op = op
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
	m.array, m.images = nil, [2]image{}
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
		own = len(m.images) * imageFootprint(size)
	}
	array, failure := rma.NewArray(m.host, elem.Byte, own)
	if failure != nil {
		return false
	}
	m.array = array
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
	writes         bool
}

func (t *transfer) summary(s *scratch) summary {
	sum := summary{length: t.length, ascends: t.ascends || t.length == 0, writes: t.Writes}
	if t.length > 0 {
		s.runs = t.layout.AppendRuns(s.runs[:0], t.start, min(t.length, longRun))
		// A read of one run is one quick call, where writes to one file take turns.
		sum.span, sum.short = t.span(), len(s.runs) > 1 || t.Writes && t.length < longRun
	}
	return sum
}

// worthMerging returns the span of all transfers, if it is.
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
	return datatype.Run{Start: low, Len: high - low}, members > 1 && 2*short >= total && (high-low)/sparsest <= total
}

// merge is collective over the host. Unless it reports that it has merged, each member does its transfer alone.
func (f *File) merge(t *transfer) (done int, merged bool, err error) {
	m, op := &f.merger, t.name(false)+"_all"
	if m.host.Size() == 1 {
		return 0, false, nil
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	all, failure := construct.Allgather(m.host, op, t.summary(s))
	if failure != nil {
		return 0, true, failure.Err
	}
	span, worth := worthMerging(all)
	if !worth || !m.grow(span.Len+pageSize) {
		return 0, false, nil
	}
	r := rounds{File: f, transfer: t, scratch: s, op: op, span: span, stop: stop{at: math.MaxInt}}
	if failure = r.run(); failure != nil {
		return 0, true, failure.Err
	}
	if done = r.below(r.stop.at, 0); done < t.length && r.stop.errno != 0 {
		err = f.failed(op, r.stop.errno)
	}
	return done, true, err
}

// A stop is the first offset that could not be read or written. With no error, the file ends there.
type stop struct {
	at    int
	errno syscall.Errno
}

// rounds are one member's part in a merged access.
type rounds struct {
	*File
	*transfer
	*scratch
	op     string
	span   datatype.Run
	copied int // of the transfer's data
	stop   stop
}

func (r *rounds) run() (failure *fault.Failure) {
	m := &r.merger
	size := len(m.images[0].data)
	for turn, start := 0, r.span.Start&^(pageSize-1); start < r.span.End(); turn, start = turn+1, start+size {
		im, end := &m.images[turn%2], min(start+size, r.span.End())
		slice := r.ownSlice(start, end)
		if r.Writes {
			r.copy(im, start, end)
			if failure = m.host.Collective(r.op, &coll.Call{Kind: coll.Barrier, Mode: coll.Creating, Type: elem.Byte}); failure != nil {
				return failure
			}
			r.writeSlice(im, start, slice)
			continue
		}
		r.readSlice(im, start, slice)
		if failure = r.shareStop(); failure != nil {
			return failure
		}
		if r.copy(im, start, min(end, r.stop.at)); r.stop.at < end {
			break
		}
	}
	if r.Writes {
		return r.shareStop()
	}
	return nil // the next access starts with a collective, so no image is reused too soon
}

// ownSlice is the part of a round that this member reads or writes. It may be empty.
func (r *rounds) ownSlice(start, end int) datatype.Run {
	host := r.merger.host
	count := min(host.Size(), mostSlices, (end-start+leastSlice-1)/leastSlice)
	size := ((end-start+count-1)/count + pageSize - 1) &^ (pageSize - 1)
	from := min(start+host.Rank()*size, end)
	return datatype.Run{Start: from, Len: min(size, end-from)}
}

// below counts the transfer's bytes that lie before an offset in the file. At least known do.
func (r *rounds) below(offset, known int) int {
	if offset >= r.span.End() {
		return r.length
	}
	return known + r.layout.Below(offset, r.start+known, r.length-known)
}

// copy moves this member's data between its buffer and the image of the file from start to end.
func (r *rounds) copy(im *image, start, end int) {
	inImage := r.layout.At(im.address - start)
	for last := r.below(end, r.copied); r.copied < last; {
		data, offset := r.bytes(r.transfer, r.copied, min(stageSize, last-r.copied)), r.start+r.copied
		if r.Writes {
			inImage.Unpack(data, offset)
			r.runs = r.layout.At(-start).AppendRuns(r.runs[:0], offset, len(data))
			im.mark(r.runs)
		} else {
			inImage.Pack(data, offset)
			r.deliver(data, r.copied)
		}
		r.copied += len(data)
	}
}

func (r *rounds) readSlice(im *image, start int, slice datatype.Run) {
	if slice.Len == 0 {
		return
	}
	if n, err := r.readAt(im.data[slice.Start-start:][:slice.Len], slice.Start); n < slice.Len {
		r.stop = stop{slice.Start + n, errnoOf(err)}
	}
}

// writeSlice takes the slice's marks even after a failure, so that the image is clean for its next use.
func (r *rounds) writeSlice(im *image, start int, slice datatype.Run) {
	for run := range im.takeMarked(slice.Start-start, slice.End()-start) {
		if r.stop.errno != 0 {
			continue
		}
		if n, err := r.writeAt(im.data[run.Start:run.End()], start+run.Start); err != nil {
			r.stop = stop{start + run.Start + n, errnoOf(err)}
		}
	}
}

// shareStop gives every member the first stop of any.
func (r *rounds) shareStop() *fault.Failure {
	all, failure := construct.Allgather(r.merger.host, r.op, r.stop)
	if failure == nil {
		r.stop = slices.MinFunc(all, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
	}
	return failure
}
