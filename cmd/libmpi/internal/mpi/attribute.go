package mpi

import (
	"math"
	"slices"
	"sync/atomic"
)

// A value is an attribute's, or a callback's state. C stores an address. Fortran and
// the library store an integer, to which C then gets a pointer.
type value struct {
	word    int
	integer *int // nil for an address
}

func integerValue(n int) value { return value{n, &n} }

func (v value) in(fortran bool) int {
	switch {
	case v.integer == nil:
		return v.word
	case fortran:
		return *v.integer
	default:
		return int(addressOf(v.integer))
	}
}

// A width is that of the values that a key's Fortran callbacks handle.
type width bool

const narrow, wide width = false, true

// A keyval keeps its number for as long as it has attributes, even if the program has freed it.
type keyval struct {
	number       int
	family       family
	width        width
	copy, delete callback
	state        value

	freed atomic.Bool
	uses  atomic.Int64 // its attributes, and 1 until it is freed
}

func (k *keyval) drop() {
	if k.uses.Add(-1) == 0 {
		keyvals.remove(handle(k.number))
	}
}

type attribute struct {
	key   *keyval
	value value
}

var (
	appNum       = integerValue(0)
	lastUsedCode = integerValue(MPI_ERR_LASTCODE)
	// builtIn has the attributes of every communicator.
	builtIn = map[int]value{
		MPI_TAG_UB: integerValue(math.MaxInt32), MPI_IO: integerValue(MPI_ANY_SOURCE), MPI_HOST: integerValue(MPI_PROC_NULL),
		MPI_WTIME_IS_GLOBAL: integerValue(0), MPI_APPNUM: appNum, MPI_LASTUSEDCODE: lastUsedCode,
	}
)

func CreateKeyval(f family, w width, onCopy, onDelete callback, state value) int {
	k := &keyval{family: f, width: w, copy: onCopy, delete: onDelete, state: state}
	k.uses.Store(1)
	k.number = int(keyvals.add(k))
	return k.number
}

func (f family) key(number int) *keyval {
	k := keyvals.get(handle(number))
	if k.family != f {
		raise(MPI_ERR_KEYVAL, "the attribute key was made for %s", k.family)
	}
	return k
}

func FreeKeyval(f family, variable array) {
	if k := f.key(variable.get()); !k.freed.Swap(true) {
		k.drop()
	}
	variable.set(MPI_KEYVAL_INVALID)
}

// attribute has the key of that number even if it is not found.
func (o *object) attribute(number int) (a attribute, found bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	k := o.family.key(number)
	for _, a := range o.attributes {
		if a.key == k {
			return a, true
		}
	}
	return attribute{key: k}, false
}

func GetAttr(of owner, number int, to array) (found bool) {
	var a attribute
	switch w, isWindow := of.(*window); {
	case isWindow && number >= MPI_WIN_BASE && number <= MPI_WIN_MODEL:
		a.value, found = w.builtIn[number]
	case of.common().family == commFamily && number >= MPI_TAG_UB && number <= MPI_UNIVERSE_SIZE:
		a.value, found = builtIn[number]
	default:
		a, found = of.common().attribute(number)
	}
	if word := a.value.in(to.is(inFortran)); found && to.is(long) {
		to.set(word)
	} else if found {
		to.set(int(int32(word)))
	}
	return found
}

func SetAttr(of owner, number int, v value) {
	o := of.common()
	old, found := o.attribute(number)
	if old.key.uses.Add(1); found {
		o.delete(old)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.attributes = append(o.attributes, attribute{old.key, v})
}

func DeleteAttr(of owner, number int) {
	if a, found := of.common().attribute(number); found {
		of.common().delete(a)
	}
}

// delete keeps the attribute if its callback fails.
func (o *object) delete(a attribute) {
	if k := a.key; k.delete.address != MPI_COMM_NULL_DELETE_FN {
		complaint(k.delete.call(int(o.handle), k.number, a.value.in(k.delete.fortran), k.state.word), "an attribute's delete function").raise()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	// The callback may have deleted it too.
	if i := slices.IndexFunc(o.attributes, func(other attribute) bool { return other.key == a.key }); i >= 0 {
		o.attributes = slices.Delete(o.attributes, i, i+1)
		a.key.drop()
	}
}

func (o *object) allAttributes() []attribute {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.attributes)
}

// deleteAttributes takes the newest first. A callback may set or delete others.
func (o *object) deleteAttributes() {
	for all := o.allAttributes(); len(all) > 0; all = o.allAttributes() {
		o.delete(all[len(all)-1])
	}
}

// copyAttributes returns those that a duplicate of o gets.
func (o *object) copyAttributes() (copies []attribute) {
	for _, a := range o.allAttributes() {
		if v, wanted := a.copy(o.handle); wanted {
			a.key.uses.Add(1)
			copies = append(copies, attribute{a.key, v})
		}
	}
	return copies
}

func (a attribute) copy(from handle) (v value, wanted bool) {
	k := a.key
	if k.copy.address == MPI_COMM_NULL_COPY_FN || k.copy.address == MPI_COMM_DUP_FN {
		return a.value, k.copy.address == MPI_COMM_DUP_FN
	}
	const out, flag = 4, 5
	f := newFrame(int(from), k.number, k.state.word, a.value.in(k.copy.fortran))
	defer f.release()
	complaint(k.copy.invoke(f, out, flag+1), "an attribute's copy function").raise()
	switch v = (value{word: f.slots[out]}); {
	case k.copy.fortran && k.width == narrow:
		v = integerValue(f.int32(out))
	case k.copy.fortran:
		v = integerValue(v.word)
	}
	return v, f.int32(flag) != 0
}
