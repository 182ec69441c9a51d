package mpi

// An array is the program's integers or handles, of either width. A pointer to one is an array too.
type array struct {
	address uintptr
	name    string
	form    form // with more than four fields or words, the compiler would copy an array through memory
}

type form uint8

const (
	long    form = 1 << iota
	fromOne      // it holds Fortran's indices
	inFortran
	inF08
)

func (a array) is(f form) bool { return a.form&f != 0 }

func (a array) required() array {
	if a.address == 0 {
		raiseNull(a.name)
	}
	return a
}

func raiseNull(name string) { raise(MPI_ERR_ARG, "%s is a null pointer", name) }

// holding checks that the array can have n entries.
func (a array) holding(n int) array {
	if n < 0 {
		raise(MPI_ERR_ARG, "%s cannot have %d entries", a.name, n)
	}
	if n > 0 {
		a.required()
	}
	return a
}

func (a array) at(i int) int {
	if a.is(long) {
		return *at[int](a.address + 8*uintptr(i))
	}
	return int(*at[int32](a.address + 4*uintptr(i)))
}

// put stores MPI_UNDEFINED in place of a number that does not fit.
func (a array) put(i, v int) {
	if a.is(long) {
		*at[int](a.address + 8*uintptr(i)) = v
		return
	}
	if v != int(int32(v)) {
		v = MPI_UNDEFINED
	} else if a.is(fromOne) && v >= 0 {
		v++
	}
	*at[int32](a.address + 4*uintptr(i)) = int32(v)
}

func (a array) get() int       { return a.at(0) }
func (a array) set(v int)      { a.put(0, v) }
func (a array) handle() handle { return handle(a.get()) }

func (a array) read(n int) []int {
	a.holding(n)
	values := make([]int, n)
	for i := range values {
		values[i] = a.at(i)
	}
	return values
}

func (a array) write(values []int) {
	a.holding(len(values))
	for i, v := range values {
		a.put(i, v)
	}
}

// fill is write to an array that holds at most room entries.
func (a array) fill(room int, values []int) {
	if room < len(values) {
		raise(MPI_ERR_ARG, "%s has room for %d entries, and needs %d", a.name, room, len(values))
	}
	a.write(values)
}

func convert[To, From any](values []From, f func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = f(v)
	}
	return converted
}

func (a array) flags(n int) []bool { return convert(a.read(n), func(v int) bool { return v != 0 }) }
