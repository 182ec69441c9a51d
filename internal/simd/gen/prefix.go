package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An integer is a size of lane that has prefix sums, and the instructions that go with it.
type integer struct {
	size                int
	add, sub, broadcast instruction
}

var prefixLanes = []integer{
	{4, build.VPADDD, build.VPSUBD, build.VPBROADCASTD},
	{8, build.VPADDQ, build.VPSUBQ, build.VPBROADCASTQ},
}

// Both kernels take any multiple of this many bytes, but 0.
const prefixStride = 4 * zmm

// totalFunction adds up each lane of the vectors in src, and leaves one vector for Go to finish.
func totalFunction(k integer, l level) {
	build.TEXT(fmt.Sprintf("total%d%s", 8*k.size, l.name), build.NOSPLIT, "func(lanes *[64]byte, src *byte, n int)")
	build.Pragma("noescape")
	src, left := build.Load(build.Param("src"), build.GP64()), build.Load(build.Param("n"), build.GP64())
	var sums [unroll]reg.VecVirtual
	for i := range sums {
		sums[i] = zeros(l)
	}
	build.Label("loop")
	for i := range prefixStride / l.width {
		k.add(operand.Mem{Base: src, Disp: i * l.width}, sums[i%unroll], sums[i%unroll])
	}
	repeat("loop", left, src)
	for _, sum := range sums[1:] {
		k.add(sum, sums[0], sums[0])
	}
	build.VMOVUPS(sums[0], operand.Mem{Base: build.Load(build.Param("lanes"), build.GP64())})
	build.VZEROUPPER()
	build.RET()
}

// scanFunction is an exclusive scan that starts at carry, and leaves the next carry at the end of lanes. dst may be src.
//
// With n lanes, each prefix is the one a vector earlier plus the n elements in between. Those sliding sums take log n
// shifts, which bring in the lanes of the vector before. Only one addition a vector waits for the last.
func scanFunction(k integer, l level) {
	build.TEXT(fmt.Sprintf("scan%d%s", 8*k.size, l.name), build.NOSPLIT, "func(lanes *[64]byte, dst, src *byte, n int, carry uint64)")
	build.Pragma("noescape")
	dst, src := build.Load(build.Param("dst"), build.GP64()), build.Load(build.Param("src"), build.GP64())
	left, prefixes := build.Load(build.Param("n"), build.GP64()), lanes{width: l.width}.vector()
	build.VMOVQ(build.Load(build.Param("carry"), build.GP64()), prefixes.AsX())
	k.broadcast(prefixes.AsX(), prefixes)
	var carried []reg.VecVirtual // the sliding sums of 1, 2, 4... elements at the end of the last turn
	for shift := k.size; shift < l.width; shift *= 2 {
		carried = append(carried, zeros(l))
	}
	build.Label("loop")
	earlier := slices.Clone(carried)
	for at := 0; at < prefixStride; at += l.width {
		x := lanes{width: l.width}.vector()
		build.VMOVUPS(operand.Mem{Base: src, Disp: at}, x)
		sums := x
		for i := range earlier {
			wider := shifted(l, sums, earlier[i], k.size<<i)
			k.add(sums, wider, wider)
			earlier[i], sums = sums, wider
		}
		k.add(sums, prefixes, prefixes)
		k.sub(x, prefixes, sums)
		build.VMOVUPS(sums, operand.Mem{Base: dst, Disp: at})
	}
	for i := range carried {
		build.VMOVAPS(earlier[i], carried[i])
	}
	repeat("loop", left, src, dst)
	build.VMOVUPS(prefixes, operand.Mem{Base: build.Load(build.Param("lanes"), build.GP64()), Disp: zmm - l.width})
	build.VZEROUPPER()
	build.RET()
}

// shifted returns x moved up by some bytes, up to half of it, with the top of the vector before in their place.
func shifted(l level, x, before reg.VecVirtual, bytes int) reg.VecVirtual {
	result := lanes{width: l.width}.vector()
	if l.width == zmm {
		build.VALIGND(operand.U8((zmm-bytes)/4), before, x, result)
		return result
	}
	const upperThenLower = 0x21
	build.VPERM2I128(operand.U8(upperThenLower), x, before, result)
	if bytes < ymm/2 {
		build.VPALIGNR(operand.U8(ymm/2-bytes), result, x, result)
	}
	return result
}

func zeros(l level) reg.VecVirtual {
	v := lanes{width: l.width}.vector()
	build.VXORPS(v, v, v)
	return v
}

// repeat ends a loop over prefixStride bytes at each pointer.
func repeat(label string, left reg.Register, pointers ...reg.Register) {
	for _, pointer := range pointers {
		build.ADDQ(operand.U32(prefixStride), pointer)
	}
	build.SUBQ(operand.U32(prefixStride), left)
	build.JG(operand.LabelRef(label))
}
