package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/internal/datatype"
)

// basics finds a basic type by its layout, for the derived types that consist of one.
var basics = map[*datatype.Type]*dataType{}

func definePredefined(h handle, layout *datatype.Type, a *arithmetic) *dataType {
	t := &dataType{Type: layout, packer: layout.Compile(), arithmetic: a, recipe: recipe{combiner: MPI_COMBINER_NAMED}}
	t.handle, t.family, t.name, t.element = h, typeFamily, handleNames[h], t
	datatypes.define(h, t)
	return t
}

func init() {
	define := func(class datatype.Class, size, external int, a *arithmetic, handles ...handle) {
		for _, h := range handles {
			t := definePredefined(h, datatype.Basic(class, size, external), a)
			basics[t.Type] = t
		}
	}
	const raw, signed, unsigned, float, complex = datatype.Raw, datatype.Signed, datatype.Unsigned, datatype.Float, datatype.Complex
	define(raw, 1, 1, nil, MPI_PACKED, MPI_CHARACTER)
	define(raw, 1, 1, newArithmetic(bitOps[byte]()), MPI_BYTE)
	define(signed, 1, 1, integers[int8](), MPI_CHAR, MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INTEGER1)
	define(signed, 2, 2, integers[int16](), MPI_SHORT, MPI_INT16_T, MPI_INTEGER2)
	define(signed, 4, 4, integers[int32](), MPI_INT, MPI_INT32_T, MPI_INTEGER, MPI_INTEGER4)
	define(signed, 8, 4, integers[int64](), MPI_LONG)
	define(signed, 8, 8, integers[int64](), MPI_LONG_LONG, MPI_INT64_T, MPI_INTEGER8, MPI_AINT, MPI_COUNT, MPI_OFFSET)
	define(signed, 16, 16, newArithmetic(integerOps128()), MPI_INTEGER16)
	define(unsigned, 1, 1, integers[uint8](), MPI_UNSIGNED_CHAR, MPI_UINT8_T)
	define(unsigned, 2, 2, integers[uint16](), MPI_UNSIGNED_SHORT, MPI_UINT16_T)
	define(unsigned, 4, 4, integers[uint32](), MPI_UNSIGNED, MPI_UINT32_T)
	define(unsigned, 4, 2, nil, MPI_WCHAR)
	define(unsigned, 8, 4, integers[uint64](), MPI_UNSIGNED_LONG)
	define(unsigned, 8, 8, integers[uint64](), MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T)
	define(signed, 1, 1, newArithmetic(logicalOps[int8]()), MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL1)
	define(signed, 2, 2, newArithmetic(logicalOps[int16]()), MPI_LOGICAL2)
	define(signed, 4, 4, newArithmetic(logicalOps[int32]()), MPI_LOGICAL, MPI_LOGICAL4)
	define(signed, 8, 8, newArithmetic(logicalOps[int64]()), MPI_LOGICAL8)
	define(signed, 16, 16, newArithmetic(logicalOps128()), MPI_LOGICAL16)
	define(float, 2, 2, newArithmetic(float16Ops()), MPI_REAL2)
	define(float, 4, 4, newArithmetic(realOps[float32]()), MPI_FLOAT, MPI_REAL, MPI_REAL4)
	define(float, 8, 8, newArithmetic(realOps[float64]()), MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8)
	define(float, 16, 16, longArithmetic[[16]byte](map[handle]LongOp{MPI_SUM: quadSum, MPI_PROD: quadProd, MPI_MIN: quadMin, MPI_MAX: quadMax}), MPI_REAL16)
	define(complex, 4, 4, newArithmetic(complex32Ops()), MPI_COMPLEX4)
	define(complex, 8, 8, newArithmetic(numberOps[complex64]()), MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8)
	define(complex, 16, 16, newArithmetic(numberOps[complex128]()), MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16)
	define(complex, 32, 32, longArithmetic[[32]byte](map[handle]LongOp{MPI_SUM: quadSum, MPI_PROD: quadComplexProd}), MPI_COMPLEX32)
	define(datatype.LongDouble, 16, 16,
		longArithmetic[[16]byte](map[handle]LongOp{MPI_SUM: longSum, MPI_PROD: longProd, MPI_MIN: longMin, MPI_MAX: longMax}), MPI_LONG_DOUBLE)
	define(datatype.LongDoubleComplex, 32, 32,
		longArithmetic[[32]byte](map[handle]LongOp{MPI_SUM: longSum, MPI_PROD: longComplexProd}), MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX)

	for _, p := range pairs {
		value, index := datatypes.get(p.value).Type, datatypes.get(p.index).Type
		layout := got(datatype.Struct([]int{1, 1}, []int{0, max(value.Size(), index.Size())}, []*datatype.Type{value, index}))
		_, extent := layout.Bounds()
		padded := datatype.Basic(raw, extent, extent)
		definePredefined(p.pair, layout, p.arithmetic).padded = &dataType{Type: padded, packer: padded.Compile()}
	}
}

type pair struct {
	pair, value, index handle
	arithmetic         *arithmetic
}

// pairOf returns nil for any other datatype.
func pairOf(h handle) *pair {
	if i := slices.IndexFunc(pairs, func(p pair) bool { return p.pair == h }); i >= 0 {
		return &pairs[i]
	}
	return nil
}

var pairs = []pair{
	{MPI_FLOAT_INT, MPI_FLOAT, MPI_INT, locations[float32, int32]()},
	{MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT, locations[float64, int32]()},
	{MPI_LONG_INT, MPI_LONG, MPI_INT, locations[int64, int32]()},
	{MPI_2INT, MPI_INT, MPI_INT, locations[int32, int32]()},
	{MPI_SHORT_INT, MPI_SHORT, MPI_INT, locations[int16, int32]()},
	{MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT, longArithmetic[[32]byte](map[handle]LongOp{MPI_MINLOC: longMinLoc, MPI_MAXLOC: longMaxLoc})},
	{MPI_2REAL, MPI_REAL, MPI_REAL, locations[float32, float32]()},
	{MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, locations[float64, float64]()},
	{MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER, locations[int32, int32]()},
}

func TypeGetValueIndex(value, index handle) handle {
	datatypes.get(value)
	datatypes.get(index)
	for _, p := range pairs {
		if p.value == value && p.index == index {
			return p.pair
		}
	}
	return MPI_DATATYPE_NULL
}
