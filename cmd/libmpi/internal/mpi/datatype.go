package mpi

import "github.com/shmpi/shmpi/internal/datatype"

type dataType struct {
	object
	*datatype.Type
	recipe
	packer     *datatype.Packer // nil until it is committed
	arithmetic *arithmetic      // nil if no predefined operator suits it
	element    *dataType        // the one predefined type that it consists of, if so
	padded     *dataType        // a pair with its padding, as a reduction moves it
}

func (t *dataType) committed() bool { return t.packer != nil }

// operand is the type as which t goes through a reduction.
func (t *dataType) operand() *dataType {
	if t.padded != nil {
		return t.padded
	}
	return t
}

func (t *dataType) register() *dataType {
	t.family = typeFamily
	if t.handle = datatypes.add(t); t.committed() {
		t.show()
	}
	return t
}

// clone returns a new type with t's layout.
func (t *dataType) clone(r recipe) *dataType {
	return (&dataType{Type: t.Type, recipe: r, packer: t.packer, arithmetic: t.arithmetic, element: t.element, padded: t.padded}).register()
}

// permanent reports whether the standard counts t as predefined.
func (t *dataType) permanent() bool {
	return t.combiner == MPI_COMBINER_NAMED || t.combiner >= MPI_COMBINER_F90_REAL && t.combiner <= MPI_COMBINER_F90_INTEGER
}

func (t *dataType) extent() int {
	_, extent := t.Bounds()
	return extent
}

func TypeCommit(variable array) {
	if t := datatypes.get(variable.handle()); !t.committed() {
		t.packer = t.Compile()
		t.show()
	}
}

func TypeDup(old *dataType) handle {
	attributes := old.copyAttributes()
	t := old.clone(recipe{combiner: MPI_COMBINER_DUP, types: []*dataType{old}})
	t.attributes = attributes
	return t.handle
}

func TypeFree(variable array) {
	t := datatypes.owned(variable.handle())
	if t.permanent() {
		raise(MPI_ERR_TYPE, "a predefined datatype cannot be freed")
	}
	t.deleteAttributes()
	t.free()
	variable.set(MPI_DATATYPE_NULL)
}

func (t *dataType) free() {
	t.hide()
	datatypes.remove(t.handle)
}

// lend returns a handle for t, which the program frees unless it is predefined.
func (t *dataType) lend() handle {
	if t.permanent() {
		return t.handle
	}
	return t.clone(t.recipe).handle
}

// forCallback returns a handle for t, even if the program has freed its own since the operation began.
func (t *dataType) forCallback() (h handle, giveBack func()) {
	if datatypes.find(t.handle) == t {
		return t.handle, func() {}
	}
	standIn := t.clone(t.recipe)
	return standIn.handle, standIn.free
}

func TypeSize(t *dataType) int                          { return t.Size() }
func TypeGetExtent(t *dataType) (lower, extent int)     { return t.Bounds() }
func TypeGetTrueExtent(t *dataType) (lower, extent int) { return t.TrueBounds() }
func GetAddress(location uintptr) int                   { return int(location) }
