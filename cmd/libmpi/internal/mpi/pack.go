package mpi

import "github.com/shmpi/shmpi/internal/datatype"

// advance returns the next n bytes of a packed buffer, and moves the position past them.
func advance(buffer uintptr, size int, position array, n int) []byte {
	from := position.get()
	requireNotNegative(MPI_ERR_ARG, "the packed buffer's size", size)
	requireNotNegative(MPI_ERR_ARG, "position", from)
	if n > size-from {
		raise(MPI_ERR_TRUNCATE, "%d bytes at position %d pass the end of a buffer of %d", n, from, size)
	}
	if n > 0 && buffer == 0 {
		raiseNull("the packed buffer")
	}
	position.set(from + n)
	return datatype.Memory(buffer+uintptr(from), n)
}

func Pack(d data, buffer uintptr, size int, position array, _ *communicator) {
	r := d.check()
	r.buffer().Pack(advance(buffer, size, position, r.bytes()), 0)
}

func Unpack(buffer uintptr, size int, position array, d data, _ *communicator) {
	r := d.check()
	r.buffer().Unpack(advance(buffer, size, position, r.bytes()), 0)
}

func PackSize(count int, t *dataType, _ *communicator) int {
	requireNotNegative(MPI_ERR_COUNT, "the count", count)
	return count * t.Size()
}

func PackExternal(representation string, d data, buffer uintptr, size int, position array) {
	r := d.check()
	r.PackExternal(advance(buffer, size, position, PackExternalSize(representation, r.count, r.dataType)), r.address, r.count)
}

func UnpackExternal(representation string, buffer uintptr, size int, position array, d data) {
	r := d.check()
	r.UnpackExternal(r.address, r.count, advance(buffer, size, position, PackExternalSize(representation, r.count, r.dataType)))
}

func PackExternalSize(representation string, count int, t *dataType) int {
	if representation != "external32" {
		raise(MPI_ERR_UNSUPPORTED_DATAREP, "the representation is %q, and not external32", representation)
	}
	requireNotNegative(MPI_ERR_COUNT, "the count", count)
	return count * t.ExternalSize()
}
