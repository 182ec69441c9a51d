package datatype

import (
	"runtime"
	"slices"
)

// PackExternal writes count ts at base to dst in external32. The length of dst is count*t.ExternalSize().
func (t *Type) PackExternal(dst []byte, base uintptr, count int) {
	t.convert(packing, base, count, dst)
}

// UnpackExternal reads count ts in external32 from src. If src is short, it stops at the last whole basic element.
func (t *Type) UnpackExternal(base uintptr, count int, src []byte) {
	t.convert(unpacking, base, count, src)
}

func (t *Type) convert(d direction, base uintptr, count int, external []byte) {
	external = external[:min(len(external), count*t.externalSize)]
	for ; len(external) > 0; base += uintptr(t.extent) {
		external = t.typed.convert(d, base, external)
	}
}

// convert converts as much of p as external holds, and returns the rest of external.
func (p *piece) convert(d direction, base uintptr, external []byte) []byte {
	for i := 0; i < p.count && len(external) > 0; i++ {
		at := base + uintptr(p.offset+i*p.stride)
		if p.group == nil {
			external = p.basic.convertArray(d, Memory(at, p.size), external)
			continue
		}
		for j := range p.group.pieces {
			external = p.group.pieces[j].convert(d, at, external)
		}
	}
	return external
}

// convertArray converts as much of an array of a basic type as external holds, and returns the rest of external.
func (t *Type) convertArray(d direction, native, external []byte) []byte {
	size, externalSize := t.size/t.class.parts(), t.externalSize/t.class.parts()
	for len(native) > 0 {
		if len(external) < t.externalSize {
			return nil
		}
		for range t.class.parts() {
			if d == packing {
				t.class.encode(external[:externalSize], native[:size])
			} else {
				t.class.decode(native[:size], external[:externalSize])
			}
			native, external = native[size:], external[externalSize:]
		}
	}
	return external
}

func (c Class) isX87() bool {
	return runtime.GOARCH == "amd64" && (c == LongDouble || c == LongDoubleComplex)
}

// encode writes one number in external32. The machine is little-endian, as amd64 and arm64 are.
func (c Class) encode(external, native []byte) {
	switch {
	case c == Raw:
		copy(external, native)
	case c.isX87():
		x87ToBinary128(external, native)
	default:
		n := copy(external, native)
		c.resize(external, n, native[len(native)-1])
		slices.Reverse(external)
	}
}

// decode is the inverse of encode.
func (c Class) decode(native, external []byte) {
	switch {
	case c == Raw:
		copy(native, external)
	case c.isX87():
		binary128ToX87(native, external)
	default:
		n := copy(native, external[max(len(external)-len(native), 0):])
		slices.Reverse(native[:n])
		c.resize(native, n, external[0])
	}
}

// resize completes a little-endian number whose low n bytes come from one whose top byte was top.
// A signed integer keeps its sign even if it no longer fits, as the standard advises.
func (c Class) resize(number []byte, n int, top byte) {
	var sign byte
	if c == Signed {
		sign = byte(int8(top) >> 7)
		last := &number[len(number)-1]
		*last = *last&0x7f | sign&0x80
	}
	for i := n; i < len(number); i++ {
		number[i] = sign
	}
}
