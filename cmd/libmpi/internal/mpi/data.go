package mpi

import (
	"math"

	"github.com/shmpi/shmpi/internal/datatype"
)

// data is a buffer, a count and a datatype, as the program gave them.
type data struct {
	address  uintptr
	count    int
	datatype handle
}

func (d data) inPlace() bool { return d.address == MPI_IN_PLACE }

// A region is data that has been checked.
type region struct {
	address uintptr
	count   int
	*dataType
}

func (d data) check() region {
	if d.count == 0 && d.datatype == MPI_DATATYPE_NULL { // as programs often write an empty buffer
		d.datatype = MPI_BYTE
	}
	t := datatypes.get(d.datatype)
	if d.count < 0 || d.address < pageSize || d.count > math.MaxInt32 || !t.committed() {
		d.scrutinize(t)
	}
	return region{d.address, d.count, t}
}

func (d data) scrutinize(t *dataType) {
	requireNotNegative(MPI_ERR_COUNT, "the count", d.count)
	lower, _ := t.TrueBounds()
	switch {
	case !t.committed():
		raise(MPI_ERR_TYPE, "the datatype has not been committed")
	case t.Size() > 0 && d.count > math.MaxInt/t.Size():
		raise(MPI_ERR_COUNT, "%d elements of %d bytes are more than memory can hold", d.count, t.Size())
	case d.count == 0 || t.Size() == 0:
	case d.inPlace():
		raise(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed for this buffer")
	case uint(int(d.address)+lower) < pageSize:
		raise(MPI_ERR_BUFFER, "the buffer is a null pointer")
	}
}

func (r region) bytes() int { return r.count * r.Size() }

// times is n regions like r, end to end.
func (r region) times(n int) region { return data{r.address, r.count * n, r.handle}.check() }

// shifted is r, moved on by one extent of its type for each of the elements.
func (r region) shifted(elements int) region {
	r.address += uintptr(elements * r.extent())
	return r
}

func (r region) buffer() datatype.Buffer { return r.packer.Buffer(r.address, r.count) }

// packed returns a copy of the region's bytes.
func (r region) packed() []byte {
	stage := make([]byte, r.bytes())
	r.buffer().Pack(stage, 0)
	return stage
}

// source returns the bytes to send: the program's own, unless they have gaps.
func (r region) source() []byte {
	if own, ok := r.View(r.address, r.count); ok {
		return own
	}
	return r.packed()
}

// A sink is where a collective puts what is meant for a region.
type sink struct {
	bytes  []byte
	staged *region // nil if the bytes are the program's own
}

func (r region) sink() sink {
	if own, ok := r.View(r.address, r.count); ok {
		return sink{bytes: own}
	}
	return r.stage(make([]byte, r.bytes()))
}

// loaded is a sink that starts with the region's contents.
func (r region) loaded() sink {
	if own, ok := r.View(r.address, r.count); ok {
		return sink{bytes: own}
	}
	return r.stage(r.packed())
}

func (r region) stage(bytes []byte) sink { return sink{bytes, new(r)} }

// deliver makes sure that the bytes are in the region.
func (s sink) deliver() {
	if r := s.staged; r != nil {
		r.buffer().Unpack(s.bytes, 0)
	}
}

// blocks are the buffer of a v or w collective.
type blocks struct {
	address         uintptr
	counts, offsets array
	datatype        handle // of a v call, whose offsets count its extents
	datatypes       array  // of a w call, whose offsets count bytes
}

func (b blocks) inPlace() bool { return b.address == MPI_IN_PLACE }

func (b blocks) check(n int) []region {
	regions, offsets := make([]region, n), b.offsets.read(n)
	for i, count := range b.counts.read(n) {
		switch {
		case b.datatypes.name == "":
			regions[i] = data{b.address, count, b.datatype}.check().shifted(offsets[i])
		case count == 0: // its datatype is often left unset
			regions[i] = data{datatype: MPI_BYTE}.check()
		case b.inPlace():
			raise(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed for this buffer")
		default:
			regions[i] = data{b.address + uintptr(offsets[i]), count, handle(b.datatypes.required().at(i))}.check()
		}
	}
	return regions
}
