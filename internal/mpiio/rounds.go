package mpiio

import (
	"cmp"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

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

// writeSlots is run for a write whose data are all in the slots.
func (r *rounds) writeSlots() *fault.Failure {
	if m := &r.merger; m.host.Rank() == 0 {
		im := &m.images[0]
		for rank, s := range m.summaries {
			if run := (datatype.Run{Start: s.span.Start - r.span.Start, Len: s.length}); run.Len > 0 {
				copy(im.data[run.Start:run.End()], m.slots[rank*slotSize:])
				im.mark([]datatype.Run{run})
			}
		}
		r.writeSlice(im, r.span.Start, r.span)
	}
	return r.shareStop()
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
	failure := construct.AllgatherInto(r.merger.host, r.op, r.merger.stops, r.stop)
	if failure == nil {
		r.stop = slices.MinFunc(r.merger.stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
	}
	return failure
}
