package mpi

import (
	"runtime"
	"sync"

	"github.com/shmpi/shmpi/internal/datatype"
)

// A representation is how the elements of a view lie in its file.
type representation struct {
	name string
	// The program's own has these. Either of the first two may be null, for no conversion.
	read, write, extent callback
	state               value
	large               bool
}

var (
	native     = &representation{name: "native"}
	external32 = &representation{name: "external32"}

	representations = struct {
		sync.Mutex
		named map[string]*representation
	}{named: map[string]*representation{native.name: native, "internal": {name: "internal"}, external32.name: external32}}
)

func RegisterDatarep(large bool, name string, read, write, extent callback, state value) {
	if name == "" || len(name) >= MPI_MAX_DATAREP_STRING {
		raise(MPI_ERR_ARG, "the name has %d bytes, and must have 1 to %d", len(name), MPI_MAX_DATAREP_STRING-1)
	}
	r := &representation{name, read, write, extent.required(), state, large}
	representations.Lock()
	defer representations.Unlock()
	if representations.named[name] != nil {
		raise(MPI_ERR_DUP_DATAREP, "there is a representation %q already", name)
	}
	representations.named[name] = r
}

func representationNamed(name string) *representation {
	representations.Lock()
	defer representations.Unlock()
	r := representations.named[name]
	if r == nil {
		raise(MPI_ERR_UNSUPPORTED_DATAREP, "no such representation as %q: there are native, internal, external32 and those registered", name)
	}
	return r
}

func (r *representation) converts() bool { return r == external32 || r.extent.address != 0 }

// layout is a datatype as it lies in the file: what its recipe gives for predefined types of the file's sizes.
func (r *representation) layout(t *dataType) *datatype.Type {
	if !r.converts() {
		return t.Type
	}
	known := map[*dataType]*datatype.Type{}
	var layOut func(*dataType) *datatype.Type
	layOut = func(t *dataType) *datatype.Type {
		switch pair := pairOf(t.handle); {
		case known[t] != nil:
		case t.follow != nil:
			known[t] = got(t.follow(convert(t.types, layOut)))
		case t.combiner == MPI_COMBINER_DUP:
			known[t] = layOut(t.types[0])
		case t.Size() == 0:
			known[t] = t.Type
		case pair != nil:
			value, index := layOut(datatypes.get(pair.value)), layOut(datatypes.get(pair.index))
			known[t] = got(datatype.Struct([]int{1, 1}, []int{0, value.Size()}, []*datatype.Type{value, index}))
		default:
			known[t] = datatype.Unaligned(r.sizeOf(t))
		}
		return known[t]
	}
	return layOut(t)
}

// sizeOf is for a predefined type.
func (r *representation) sizeOf(t *dataType) int {
	if r == external32 {
		return t.ExternalSize()
	}
	const extent = 1
	f := newFrame(int(t.handle), 0, r.state.word)
	defer f.release()
	r.call(r.extent, f, "extent", 1<<extent, 3, 0)
	if f.slots[extent] == MPI_UNDEFINED {
		raise(MPI_ERR_VALUE_TOO_LARGE, "the extent function of %q has no extent for %s", r.name, handleNames[t.handle])
	} else if f.slots[extent] <= 0 {
		raise(MPI_ERR_CONVERSION, "the extent function of %q gives %d for %s", r.name, f.slots[extent], handleNames[t.handle])
	}
	return f.slots[extent]
}

// call passes n slots. C takes those of one mask by reference, and Fortran all but those of another.
func (r *representation) call(function callback, f *frame, which string, referencesInC, n, valuesInFortran int) {
	var words [7]int
	for i := range words {
		if words[i] = f.ref(i); i < n && (function.fortran && valuesInFortran>>i&1 != 0 || !function.fortran && referencesInC>>i&1 == 0) {
			words[i] = f.slots[i]
		}
	}
	code := callProgram(function.address, words)
	if function.fortran {
		code = f.int32(n)
	}
	if code != MPI_SUCCESS {
		raise(MPI_ERR_CONVERSION, "the %s function of %q returned the error code %d", which, r.name, code)
	}
}

// convert returns the bytes that go to the file for a region, or that come from it. Once some have moved, the function
// delivers those of a read, and returns how many bytes of the region they stand for.
func (r *representation) convert(own region, writes bool) (datatype.Buffer, func(moved int) int) {
	function := r.read
	if writes {
		function = r.write
	}
	if r != external32 && function.address == 0 || own.bytes() == 0 {
		return own.buffer(), identity
	}
	inFile := r.layout(own.dataType)
	stage := make([]byte, own.count*inFile.Size())
	exchange := func(bytes int) {
		if elements, _ := inFile.Elements(bytes); r != external32 {
			r.callConversion(function, own, elements, stage)
		} else if writes {
			own.PackExternal(stage, own.address, own.count)
		} else {
			own.UnpackExternal(own.address, own.count, stage[:bytes])
		}
	}
	if writes {
		exchange(len(stage))
	}
	return datatypes.get(MPI_BYTE).packer.Buffer(datatype.AddressOf(stage), len(stage)), func(moved int) int {
		if !writes {
			exchange(moved)
		}
		runtime.KeepAlive(stage)
		elements, _ := inFile.Elements(moved)
		return own.Bytes(elements)
	}
}

func (r *representation) callConversion(function callback, own region, elements int, stage []byte) {
	if !r.large && elements != int(int32(elements)) {
		raise(MPI_ERR_VALUE_TOO_LARGE, "%d elements are too many for the functions of %q: use MPI_Register_datarep_c", elements, r.name)
	}
	t, giveBack := own.forCallback()
	defer giveBack()
	const userBuffer, fileBuffer = 0, 3
	f := newFrame(int(own.address), int(t), elements, int(datatype.AddressOf(stage)), 0, r.state.word)
	defer f.release()
	f.pinner.Pin(&stage[0])
	r.call(function, f, "conversion", 0, 6, 1<<userBuffer|1<<fileBuffer)
}
