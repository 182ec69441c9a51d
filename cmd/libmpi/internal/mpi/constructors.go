package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/internal/datatype"
)

type layout = *datatype.Type

// entries reads the arrays of a constructor, whose length is a count.
func entries(n int, a array) []int {
	requireNotNegative(MPI_ERR_COUNT, "the count", n)
	return a.read(n)
}

// inBytes turns offsets that count extents of t into bytes.
func inBytes(t layout, offsets ...int) []int {
	_, extent := t.Bounds()
	return convert(offsets, func(n int) int {
		bytes := n * extent
		if n != 0 && bytes/n != extent {
			raise(MPI_ERR_COUNT, "%d extents of %d bytes are more than an address can hold", n, extent)
		}
		return bytes
	})
}

func TypeContiguous(large bool, n int, old *dataType) handle {
	return newRecipe(MPI_COMBINER_CONTIGUOUS, large, old).count(n).
		yields(func(old layout) (layout, error) { return datatype.Vector(1, n, 0, old) })
}

func TypeVector(large bool, n, length, stride int, old *dataType) handle {
	return newRecipe(MPI_COMBINER_VECTOR, large, old).count(n, length, stride).
		yields(func(old layout) (layout, error) { return datatype.Vector(n, length, inBytes(old, stride)[0], old) })
}

func TypeHvector(large bool, n, length, stride int, old *dataType) handle {
	return newRecipe(MPI_COMBINER_HVECTOR, large, old).count(n, length).span(stride).
		yields(func(old layout) (layout, error) { return datatype.Vector(n, length, stride, old) })
}

func TypeIndexed(large bool, n int, blockLengths, displacements array, old *dataType) handle {
	lengths, offsets := entries(n, blockLengths), entries(n, displacements)
	return newRecipe(MPI_COMBINER_INDEXED, large, old).count(n).count(lengths...).count(offsets...).
		yields(func(old layout) (layout, error) { return datatype.Indexed(lengths, inBytes(old, offsets...), old) })
}

func TypeHindexed(large bool, n int, blockLengths, displacements array, old *dataType) handle {
	lengths, offsets := entries(n, blockLengths), entries(n, displacements)
	return newRecipe(MPI_COMBINER_HINDEXED, large, old).count(n).count(lengths...).span(offsets...).
		yields(func(old layout) (layout, error) { return datatype.Indexed(lengths, offsets, old) })
}

func TypeIndexedBlock(large bool, n, length int, displacements array, old *dataType) handle {
	offsets := entries(n, displacements)
	return newRecipe(MPI_COMBINER_INDEXED_BLOCK, large, old).count(n, length).count(offsets...).
		yields(func(old layout) (layout, error) {
			return datatype.Indexed(slices.Repeat([]int{length}, n), inBytes(old, offsets...), old)
		})
}

func TypeHindexedBlock(large bool, n, length int, displacements array, old *dataType) handle {
	offsets := entries(n, displacements)
	return newRecipe(MPI_COMBINER_HINDEXED_BLOCK, large, old).count(n, length).span(offsets...).
		yields(func(old layout) (layout, error) {
			return datatype.Indexed(slices.Repeat([]int{length}, n), offsets, old)
		})
}

func TypeStruct(large bool, n int, blockLengths, displacements, handles array) handle {
	lengths, offsets := entries(n, blockLengths), entries(n, displacements)
	types := convert(entries(n, handles), func(h int) *dataType { return datatypes.get(handle(h)) })
	return newRecipe(MPI_COMBINER_STRUCT, large, types...).count(n).count(lengths...).span(offsets...).
		combines(func(olds []layout) (layout, error) { return datatype.Struct(lengths, offsets, olds) })
}

func TypeResized(large bool, old *dataType, lower, extent int) handle {
	return newRecipe(MPI_COMBINER_RESIZED, large, old).span(lower, extent).
		yields(func(old layout) (layout, error) { return datatype.Resized(old, lower, extent), nil })
}

func isFortranOrder(order int) bool {
	if order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN {
		raise(MPI_ERR_ARG, "no such order as %d", order)
	}
	return order == MPI_ORDER_FORTRAN
}

func TypeSubarray(large bool, n int, whole, part, origin array, order int, old *dataType) handle {
	sizes, subsizes, starts := whole.read(n), part.read(n), origin.read(n)
	return newRecipe(MPI_COMBINER_SUBARRAY, large, old).ints(n).count(slices.Concat(sizes, subsizes, starts)...).ints(order).
		yields(func(old layout) (layout, error) {
			return datatype.Subarray(sizes, subsizes, starts, isFortranOrder(order), old)
		})
}

func TypeDarray(large bool, size, rank, n int, whole, distribs, dargs, psizes array, order int, old *dataType) handle {
	sizes, kinds, arguments, grid := whole.read(n), distribs.read(n), dargs.read(n), psizes.read(n)
	distributions := convert(kinds, func(k int) datatype.Distribution { return datatype.Distribution(k) })
	return newRecipe(MPI_COMBINER_DARRAY, large, old).ints(size, rank, n).count(sizes...).ints(slices.Concat(kinds, arguments, grid)...).ints(order).
		yields(func(old layout) (layout, error) {
			return datatype.Darray(size, rank, sizes, distributions, arguments, grid, isFortranOrder(order), old)
		})
}
