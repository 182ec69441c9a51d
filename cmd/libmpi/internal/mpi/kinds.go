package mpi

import (
	"slices"
	"sync"
)

// A fortranKind is one of gfortran's, with its decimal precision and range.
type fortranKind struct {
	handle         handle
	digits, powers int
}

var fortranKinds = map[int][]fortranKind{
	MPI_TYPECLASS_INTEGER: {{MPI_INTEGER1, 0, 2}, {MPI_INTEGER2, 0, 4}, {MPI_INTEGER4, 0, 9}, {MPI_INTEGER8, 0, 18}, {MPI_INTEGER16, 0, 38}},
	MPI_TYPECLASS_REAL:    {{MPI_REAL4, 6, 37}, {MPI_REAL8, 15, 307}, {MPI_LONG_DOUBLE, 18, 4931}, {MPI_REAL16, 33, 4931}},
	MPI_TYPECLASS_COMPLEX: {{MPI_COMPLEX8, 6, 37}, {MPI_COMPLEX16, 15, 307}, {MPI_C_LONG_DOUBLE_COMPLEX, 18, 4931}, {MPI_COMPLEX32, 33, 4931}},
}

func TypeMatchSize(class, size int) handle {
	for _, k := range slices.Backward(fortranKinds[class]) {
		if datatypes.get(k.handle).Size() == size {
			return k.handle
		}
	}
	switch { // these are no kinds of gfortran's
	case class == MPI_TYPECLASS_REAL && size == 2:
		return MPI_REAL2
	case class == MPI_TYPECLASS_COMPLEX && size == 4:
		return MPI_COMPLEX4
	}
	raise(MPI_ERR_ARG, "no type of class %d has %d bytes", class, size)
	return 0
}

// selected has the types that the f90 calls have made, since equal arguments must give one handle.
var selected struct {
	sync.Mutex
	types []*dataType
}

func selectKind(class, combiner, digits, powers int, arguments ...int) handle {
	i := slices.IndexFunc(fortranKinds[class], func(k fortranKind) bool { return digits <= k.digits && powers <= k.powers })
	if i < 0 || digits == MPI_UNDEFINED && powers == MPI_UNDEFINED {
		raise(MPI_ERR_ARG, "no kind has the precision and range %v", arguments)
	}
	selected.Lock()
	defer selected.Unlock()
	for _, t := range selected.types {
		if t.combiner == combiner && slices.Equal(t.integers, arguments) {
			return t.handle
		}
	}
	t := datatypes.get(fortranKinds[class][i].handle).clone(recipe{combiner: combiner, integers: arguments})
	selected.types = append(selected.types, t)
	return t.handle
}

func TypeCreateF90Integer(r int) handle {
	return selectKind(MPI_TYPECLASS_INTEGER, MPI_COMBINER_F90_INTEGER, MPI_UNDEFINED, r, r)
}

func TypeCreateF90Real(p, r int) handle {
	return selectKind(MPI_TYPECLASS_REAL, MPI_COMBINER_F90_REAL, p, r, p, r)
}

func TypeCreateF90Complex(p, r int) handle {
	return selectKind(MPI_TYPECLASS_COMPLEX, MPI_COMBINER_F90_COMPLEX, p, r, p, r)
}
