package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
)

// Scan sets dst on rank r to the fold of src over ranks 0 to r, element by element.
func Scan[T any](c *comm.Comm, dst, src []T, op Op[T]) error {
	return run(c, "Scan", reduction(new(coll.Call), coll.Scan, dst, src, op, 0))
}

// Iscan starts a [Scan].
func Iscan[T any](c *comm.Comm, dst, src []T, op Op[T]) comm.Request {
	return start(c, "Iscan", reduction(new(coll.Call), coll.Scan, dst, src, op, 0))
}

// ScanOne is [Scan] of a single value.
func ScanOne[T any](c *comm.Comm, v T, op Op[T]) (T, error) {
	return one(c, "ScanOne", coll.Scan, v, op)
}

// Exscan sets dst on rank r to the fold of src over ranks 0 to r-1. It leaves rank 0's dst untouched.
func Exscan[T any](c *comm.Comm, dst, src []T, op Op[T]) error {
	return run(c, "Exscan", reduction(new(coll.Call), coll.Exscan, dst, src, op, 0))
}

// Iexscan starts an [Exscan].
func Iexscan[T any](c *comm.Comm, dst, src []T, op Op[T]) comm.Request {
	return start(c, "Iexscan", reduction(new(coll.Call), coll.Exscan, dst, src, op, 0))
}

// ExscanOne is [Exscan] of a single value. Rank 0 gets the zero value.
func ExscanOne[T any](c *comm.Comm, v T, op Op[T]) (T, error) {
	return one(c, "ExscanOne", coll.Exscan, v, op)
}
