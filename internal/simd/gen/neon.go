package main

import (
	"fmt"
	"strings"
)

var neon = level{"NEON", 16}

// neonFunctions returns the assembly of every kernel for arm64, and its Go declarations.
// It writes text, as avo knows only amd64.
func neonFunctions() (assembly, stubs string, err error) {
	assembly = generated + "#include \"textflag.h\"\n"
	stubs = generated + "package simd\n"
	for _, k := range kernels {
		body, ok := neonBodies[k.op+k.lane]
		if !ok {
			return "", "", fmt.Errorf("no NEON body for %s%s", k.op, k.lane)
		}
		declaration := "func " + k.name(neon) + "(dst, a, b *byte, n int)"
		stubs += "\n//go:noescape\n" + declaration + "\n"
		assembly += fmt.Sprintf(neonPrologue, declaration, k.name(neon)) +
			neonLoop("unrolled", body, unroll) + neonLoop("single", body, 1) + "\tRET\n"
	}
	return assembly, stubs, nil
}

const neonPrologue = `
// %s
TEXT ·%s(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD n+24(FP), R3
`

// A vreg is the number of a vector register. A loop keeps a from V0 on, and b after it.
type vreg uint32

// The registers that a body may use as it likes.
const scratch0, scratch1 vreg = 2 * unroll, 2*unroll + 1

// neonLoop applies body to count vectors a turn, while that many are left.
// Each vector is loaded before its result is stored, so dst may be a or b.
func neonLoop(label string, body neonBody, count int) string {
	var as, bs, work []string
	for a := range vreg(count) {
		b := a + unroll
		as, bs = append(as, fmt.Sprintf("V%d.B16", a)), append(bs, fmt.Sprintf("V%d.B16", b))
		work = append(work, body(a, b)...)
	}
	return fmt.Sprintf(`	B %[1]s_test

%[1]s:
	VLD1.P %[2]d(R1), [%[3]s]
	VLD1.P %[2]d(R2), [%[4]s]
	%[5]s
	VST1.P [%[3]s], %[2]d(R0)
	SUB $%[2]d, R3

%[1]s_test:
	CMP $%[2]d, R3
	BGE %[1]s
`, label, neon.width*count, strings.Join(as, ", "), strings.Join(bs, ", "), strings.Join(work, "\n\t"))
}
