package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/internal/datatype"
)

// A recipe is the call that made a datatype, in the form in which MPI_Type_get_contents tells it.
type recipe struct {
	combiner                    int
	large                       bool // the call's name ends in _c
	integers, addresses, counts []int
	types                       []*dataType
	// follow lays the datatype out, from layouts that stand for those of its types. A predefined or duplicated one has none.
	follow func([]*datatype.Type) (*datatype.Type, error)
}

func newRecipe(combiner int, large bool, types ...*dataType) *recipe {
	return &recipe{combiner: combiner, large: large, types: types}
}

// ints, count and span note the next arguments, which are of the table's kinds of those names.

func (r *recipe) ints(values ...int) *recipe {
	r.integers = append(r.integers, values...)
	return r
}

func (r *recipe) count(values ...int) *recipe { return r.note(&r.integers, values) }
func (r *recipe) span(values ...int) *recipe  { return r.note(&r.addresses, values) }

func (r *recipe) note(list *[]int, values []int) *recipe {
	if r.large {
		list = &r.counts
	}
	*list = append(*list, values...)
	return r
}

// yields makes the datatype of a recipe that has one old type.
func (r *recipe) yields(follow func(old *datatype.Type) (*datatype.Type, error)) handle {
	return r.combines(func(olds []*datatype.Type) (*datatype.Type, error) { return follow(olds[0]) })
}

func (r *recipe) combines(follow func([]*datatype.Type) (*datatype.Type, error)) handle {
	r.follow = follow
	layout := got(follow(convert(r.types, func(t *dataType) *datatype.Type { return t.Type })))
	t := &dataType{Type: layout, recipe: *r, element: basics[layout.Uniform()]}
	if t.element != nil {
		t.arithmetic = t.element.arithmetic
	}
	// A pair such as MPI_2INT is an element too, which the layout does not show.
	parts := slices.DeleteFunc(slices.Clone(r.types), func(part *dataType) bool { return part.Size() == 0 })
	if len(parts) > 0 && parts[0].element != nil && !slices.ContainsFunc(parts, func(part *dataType) bool { return part.element != parts[0].element }) {
		t.element = parts[0].element
	}
	return t.register().handle
}

func TypeGetLargeEnvelope(t *dataType) (integers, addresses, counts, types, combiner int) {
	return len(t.integers), len(t.addresses), len(t.counts), len(t.types), t.combiner
}

func (t *dataType) small() *dataType {
	if t.large {
		raise(MPI_ERR_TYPE, "the datatype was made by a call ending in _c, and needs one to decode it")
	}
	return t
}

func TypeGetEnvelope(t *dataType) (integers, addresses, types, combiner int) {
	integers, addresses, _, types, combiner = TypeGetLargeEnvelope(t.small())
	return integers, addresses, types, combiner
}

func TypeGetContents(t *dataType, integerRoom, addressRoom, typeRoom int, integers, addresses, types array) {
	TypeGetLargeContents(t.small(), integerRoom, addressRoom, 0, typeRoom, integers, addresses, array{}, types)
}

func TypeGetLargeContents(t *dataType, integerRoom, addressRoom, countRoom, typeRoom int, integers, addresses, counts, types array) {
	if t.combiner == MPI_COMBINER_NAMED {
		raise(MPI_ERR_TYPE, "%s has no contents", handleNames[t.handle])
	}
	integers.fill(integerRoom, t.integers)
	addresses.fill(addressRoom, t.addresses)
	counts.fill(countRoom, t.counts)
	types.fill(typeRoom, make([]int, len(t.types)))
	for i, old := range t.types {
		types.put(i, int(old.lend()))
	}
}
