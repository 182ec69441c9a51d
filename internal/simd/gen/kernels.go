package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A kernel is one operator on one kind of lane.
type kernel struct {
	op, lane string
	kinds    string // the reflect.Kinds that it serves
	body     body
	constant uint64 // if not 0, the body finds it in every 64 bits of a register
}

// A body emits a = a op b, and may spoil b. Operands are in Go's order, result last.
// Bitwise steps use the float forms, which have one name at both widths.
type body func(l lanes, a, b reg.VecVirtual)

type instruction func(...operand.Op)

const (
	bits8    = "Int8 Uint8"
	bits16   = "Int16 Uint16"
	bits32   = "Int32 Uint32"
	int64s   = "Int Int64"
	uint64s  = "Uint Uint64 Uintptr"
	bits64   = int64s + " " + uint64s
	integers = bits8 + " " + bits16 + " " + bits32 + " " + bits64

	sign32 = 1<<63 | 1<<31
	sign64 = 1 << 63
)

// The kernels of one operator stand together.
var kernels = []kernel{
	{"Sum", "8", bits8, one(build.VPADDB), 0},
	{"Sum", "16", bits16, one(build.VPADDW), 0},
	{"Sum", "32", bits32, one(build.VPADDD), 0},
	{"Sum", "64", bits64, one(build.VPADDQ), 0},
	{"Sum", "Float32", "Float32 Complex64", one(build.VADDPS), 0},
	{"Sum", "Float64", "Float64 Complex128", one(build.VADDPD), 0},

	{"Prod", "8", bits8, prod8, 0x00ff00ff00ff00ff},
	{"Prod", "16", bits16, one(build.VPMULLW), 0},
	{"Prod", "32", bits32, one(build.VPMULLD), 0},
	{"Prod", "64", bits64, since512(build.VPMULLQ, prod64), 0},
	{"Prod", "Float32", "Float32", one(build.VMULPS), 0},
	{"Prod", "Float64", "Float64", one(build.VMULPD), 0},

	{"Min", "Int8", "Int8", one(build.VPMINSB), 0},
	{"Min", "Int16", "Int16", one(build.VPMINSW), 0},
	{"Min", "Int32", "Int32", one(build.VPMINSD), 0},
	{"Min", "Int64", int64s, since512(build.VPMINSQ, min64(greaterSigned)), 0},
	{"Min", "Uint8", "Uint8", one(build.VPMINUB), 0},
	{"Min", "Uint16", "Uint16", one(build.VPMINUW), 0},
	{"Min", "Uint32", "Uint32", one(build.VPMINUD), 0},
	{"Min", "Uint64", uint64s, since512(build.VPMINUQ, min64(greaterUnsigned)), 0},
	{"Min", "Float32", "Float32", minFloat(build.VMINPS), 0},
	{"Min", "Float64", "Float64", minFloat(build.VMINPD), 0},

	{"Max", "Int8", "Int8", one(build.VPMAXSB), 0},
	{"Max", "Int16", "Int16", one(build.VPMAXSW), 0},
	{"Max", "Int32", "Int32", one(build.VPMAXSD), 0},
	{"Max", "Int64", int64s, since512(build.VPMAXSQ, max64(greaterSigned)), 0},
	{"Max", "Uint8", "Uint8", one(build.VPMAXUB), 0},
	{"Max", "Uint16", "Uint16", one(build.VPMAXUW), 0},
	{"Max", "Uint32", "Uint32", one(build.VPMAXUD), 0},
	{"Max", "Uint64", uint64s, since512(build.VPMAXUQ, max64(greaterUnsigned)), 0},
	{"Max", "Float32", "Float32", maxFloat(build.VMINPS), sign32},
	{"Max", "Float64", "Float64", maxFloat(build.VMINPD), sign64},

	{"And", "", integers, one(build.VANDPS), 0},
	{"Or", "", integers, one(build.VORPS), 0},
	{"Xor", "", integers, one(build.VXORPS), 0},
}

func one(do instruction) body {
	return func(_ lanes, a, b reg.VecVirtual) { do(b, a, a) }
}

// since512 uses an instruction that came with AVX-512, and before it the long way.
func since512(do instruction, before body) body {
	return func(l lanes, a, b reg.VecVirtual) {
		if l.width == zmm {
			do(b, a, a)
		} else {
			before(l, a, b)
		}
	}
}

// prod8 multiplies the even and the odd bytes as words, for no instruction multiplies bytes.
func prod8(l lanes, a, b reg.VecVirtual) {
	even, lowBytes := l.vector(), l.constant()
	build.VPMULLW(b, a, even)
	build.VANDPS(lowBytes, even, even)
	build.VPSRLW(operand.U8(8), a, a)
	build.VANDNPS(b, lowBytes, b)
	build.VPMULLW(b, a, a)
	build.VORPS(even, a, a)
}

// prod64 is lo(a)*lo(b) + (hi(a)*lo(b) + lo(a)*hi(b))<<32.
func prod64(l lanes, a, b reg.VecVirtual) {
	cross, other := l.vector(), l.vector()
	build.VPSRLQ(operand.U8(32), a, cross)
	build.VPMULUDQ(b, cross, cross)
	build.VPSRLQ(operand.U8(32), b, other)
	build.VPMULUDQ(a, other, other)
	build.VPADDQ(other, cross, cross)
	build.VPSLLQ(operand.U8(32), cross, cross)
	build.VPMULUDQ(b, a, a)
	build.VPADDQ(cross, a, a)
}

// A comparison returns a vector whose 64-bit lanes have their top bit set where a > b.
type comparison func(l lanes, a, b reg.VecVirtual) reg.VecVirtual

func greaterSigned(l lanes, a, b reg.VecVirtual) reg.VecVirtual {
	greater := l.vector()
	build.VPCMPGTQ(b, a, greater)
	return greater
}

// greaterUnsigned reverses the signed answer where the top bits differ.
func greaterUnsigned(l lanes, a, b reg.VecVirtual) reg.VecVirtual {
	greater := greaterSigned(l, a, b)
	build.VXORPS(a, greater, greater)
	build.VXORPS(b, greater, greater)
	return greater
}

func min64(greater comparison) body {
	return func(l lanes, a, b reg.VecVirtual) { build.VBLENDVPD(greater(l, a, b), b, a, a) }
}

func max64(greater comparison) body {
	return func(l lanes, a, b reg.VecVirtual) { build.VBLENDVPD(greater(l, a, b), a, b, a) }
}

// minFloat is Go's min. Given a NaN or two zeros the instruction returns its second
// source, so both orders together yield a|b: a NaN if either is, and -0 if either is.
func minFloat(minimum instruction) body {
	return func(l lanes, a, b reg.VecVirtual) {
		swapped := l.vector()
		minimum(a, b, swapped)
		minimum(b, a, a)
		build.VORPS(swapped, a, a)
	}
}

// maxFloat is -min(-a, -b): an or would prefer -0, and an and would lose a NaN.
func maxFloat(minimum instruction) body {
	return func(l lanes, a, b reg.VecVirtual) {
		sign := l.constant()
		build.VXORPS(sign, a, a)
		build.VXORPS(sign, b, b)
		minFloat(minimum)(l, a, b)
		build.VXORPS(sign, a, a)
	}
}
