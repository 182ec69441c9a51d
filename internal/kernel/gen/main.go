// Command gen writes package kernel's vector arithmetic for amd64. Run it with
// go generate in that package. It is a module of its own, so that programs that
// import the library do not depend on avo.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A level is an instruction set, and the bytes in its widest vector.
type level struct {
	name  string
	width int
}

const ymm, zmm = 32, 64

var levels = []level{{"AVX2", ymm}, {"AVX512", zmm}}

// unroll vectors a turn hide the loop's own instructions behind the loads.
const unroll = 4

func main() {
	dispatch := flag.String("dispatch", "", "Go file for the functions that select a kernel")
	flag.Parse()
	for _, l := range levels {
		for _, k := range kernels {
			function(k, l)
		}
	}
	build.Generate()

	source, err := selectors()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*dispatch, source, 0o644); err != nil {
		log.Fatal(err)
	}
}

// function emits k for any multiple of 32 bytes: unrolled while that fits, then a
// vector at a time, and with AVX-512 a last half vector as AVX2 would do it.
func function(k kernel, l level) {
	build.TEXT(k.name(l), build.NOSPLIT, "func(dst, a, b *byte, n int)")
	build.Pragma("noescape")
	c := cursor{
		dst:  build.Load(build.Param("dst"), build.GP64()),
		a:    build.Load(build.Param("a"), build.GP64()),
		b:    build.Load(build.Param("b"), build.GP64()),
		left: build.Load(build.Param("n"), build.GP64()),
	}
	var constant reg.VecVirtual
	if k.constant != 0 {
		constant = broadcast(k.constant, l.width)
	}
	c.loop("unrolled", k.body, lanes{l.width, constant}, unroll)
	c.loop("single", k.body, lanes{l.width, constant}, 1)
	if l.width > ymm {
		c.loop("half", k.body, lanes{ymm, constant}, 1)
	}
	build.VZEROUPPER()
	build.RET()
}

func broadcast(bits uint64, width int) reg.VecVirtual {
	scalar, v := build.GP64(), lanes{width: width}.vector()
	build.MOVQ(operand.U64(bits), scalar)
	build.VMOVQ(scalar, v.AsX())
	build.VPBROADCASTQ(v.AsX(), v)
	return v
}

// A cursor is the three pointers, and the bytes left at each.
type cursor struct{ dst, a, b, left reg.Register }

// loop applies body to count vectors a turn, while that many are left.
// Each vector is loaded before its result is stored, so dst may be a or b.
func (c cursor) loop(label string, body body, l lanes, count int) {
	stride := operand.U32(l.width * count)
	build.JMP(operand.LabelRef(label + "_test"))
	build.Label(label)
	for i := range count {
		a, b := l.vector(), l.vector()
		build.VMOVUPS(operand.Mem{Base: c.a, Disp: i * l.width}, a)
		build.VMOVUPS(operand.Mem{Base: c.b, Disp: i * l.width}, b)
		body(l, a, b)
		build.VMOVUPS(a, operand.Mem{Base: c.dst, Disp: i * l.width})
	}
	for _, pointer := range []reg.Register{c.a, c.b, c.dst} {
		build.ADDQ(stride, pointer)
	}
	build.SUBQ(stride, c.left)
	build.Label(label + "_test")
	build.CMPQ(c.left, stride)
	build.JGE(operand.LabelRef(label))
}

// lanes is what a body needs to know of the vectors that it works on.
type lanes struct {
	width int
	wide  reg.VecVirtual // the kernel's constant, at the level's full width
}

func (l lanes) vector() reg.VecVirtual {
	if l.width == zmm {
		return build.ZMM()
	}
	return build.YMM()
}

func (l lanes) constant() reg.Register {
	if l.width == zmm {
		return l.wide.AsZ()
	}
	return l.wide.AsY()
}
