package main

import "fmt"

// A neonBody returns the instructions for a = a op b, and may spoil b.
type neonBody func(a, b vreg) []string

// neonBodies has a body for the op and lane of each of the kernels.
var neonBodies = map[string]neonBody{
	"Sum8":       add.on(b16),
	"Sum16":      add.on(h8),
	"Sum32":      add.on(s4),
	"Sum64":      add.on(d2),
	"SumFloat32": fadd.on(float4),
	"SumFloat64": fadd.on(float2),

	"Prod8":       mul.on(b16),
	"Prod16":      mul.on(h8),
	"Prod32":      mul.on(s4),
	"Prod64":      neonProd64,
	"ProdFloat32": fmul.on(float4),
	"ProdFloat64": fmul.on(float2),

	"MinInt8":    smin.on(b16),
	"MinInt16":   smin.on(h8),
	"MinInt32":   smin.on(s4),
	"MinInt64":   choose64(cmgt, bit),
	"MinUint8":   umin.on(b16),
	"MinUint16":  umin.on(h8),
	"MinUint32":  umin.on(s4),
	"MinUint64":  choose64(cmhi, bit),
	"MinFloat32": fmin.on(float4),
	"MinFloat64": fmin.on(float2),

	"MaxInt8":    smax.on(b16),
	"MaxInt16":   smax.on(h8),
	"MaxInt32":   smax.on(s4),
	"MaxInt64":   choose64(cmgt, bif),
	"MaxUint8":   umax.on(b16),
	"MaxUint16":  umax.on(h8),
	"MaxUint32":  umax.on(s4),
	"MaxUint64":  choose64(cmhi, bif),
	"MaxFloat32": fmax.on(float4),
	"MaxFloat64": fmax.on(float2),

	"And": and.on(b16),
	"Or":  orr.on(b16),
	"Xor": eor.on(b16),
}

// An opcode is an instruction on three whole vectors, with 0 for its registers and lane size.
// Go's assembler lacks most of these, so all are written as words, with Arm's syntax beside.
type opcode struct {
	name string
	bits uint32
}

var (
	add  = opcode{"add", 0x4e208400}
	mul  = opcode{"mul", 0x4e209c00}
	smin = opcode{"smin", 0x4e206c00}
	smax = opcode{"smax", 0x4e206400}
	umin = opcode{"umin", 0x6e206c00}
	umax = opcode{"umax", 0x6e206400}
	cmgt = opcode{"cmgt", 0x4e203400} // signed >
	cmhi = opcode{"cmhi", 0x6e203400} // unsigned >

	fadd = opcode{"fadd", 0x4e20d400}
	fmul = opcode{"fmul", 0x6e20dc00}
	// Like Go's min and max, these keep a NaN and put -0 below 0.
	fmin = opcode{"fmin", 0x4ea0f400}
	fmax = opcode{"fmax", 0x4e20f400}

	and = opcode{"and", 0x4e201c00}
	orr = opcode{"orr", 0x4ea01c00}
	eor = opcode{"eor", 0x6e201c00}
	bit = opcode{"bit", 0x6ea01c00} // d = n where m is set
	bif = opcode{"bif", 0x6ee01c00} // d = n where m is clear
)

// An arrangement is a division of a vector into lanes, and the size field that says so.
type arrangement struct {
	name string
	size uint32
}

var (
	b16    = arrangement{"16b", 0}
	h8     = arrangement{"8h", 1}
	s4     = arrangement{"4s", 2}
	d2     = arrangement{"2d", 3}
	float4 = arrangement{"4s", 0}
	float2 = arrangement{"2d", 1}
)

// word encodes an instruction. Its syntax has a %d for each register: d, n, and m if it has one.
func word(bits uint32, syntax string, registers ...vreg) string {
	var numbers []any
	for i, r := range registers {
		bits |= uint32(r) << [...]int{0, 5, 16}[i]
		numbers = append(numbers, r)
	}
	return fmt.Sprintf("WORD $0x%08x // %s", bits, fmt.Sprintf(syntax, numbers...))
}

// encode is d = n op m.
func (o opcode) encode(t arrangement, d, n, m vreg) string {
	operand := "v%d." + t.name
	return word(o.bits|t.size<<22, o.name+" "+operand+", "+operand+", "+operand, d, n, m)
}

func (o opcode) on(t arrangement) neonBody {
	return func(a, b vreg) []string { return []string{o.encode(t, a, a, b)} }
}

// choose64 inserts b by the mask a > b, for no instruction finds the min or max of 64 bits.
func choose64(greater, insert opcode) neonBody {
	return func(a, b vreg) []string {
		return []string{greater.encode(d2, scratch0, a, b), insert.encode(b16, a, b, scratch0)}
	}
}

// neonProd64 is (hi(a)*lo(b) + lo(a)*hi(b))<<32 + lo(a)*lo(b), for no instruction multiplies 64 bits.
func neonProd64(a, b vreg) []string {
	lowHalves := func(d, n vreg) string { return word(0x0ea12800, "xtn v%d.2s, v%d.2d", d, n) }
	return []string{
		lowHalves(scratch0, a),
		lowHalves(scratch1, b),
		word(0x4ea00800, "rev64 v%d.4s, v%d.4s", b, b),
		mul.encode(s4, a, a, b),
		word(0x6ea02800, "uaddlp v%d.2d, v%d.4s", a, a),
		word(0x4f605400, "shl v%d.2d, v%d.2d, #32", a, a),
		word(0x2ea08000, "umlal v%d.2d, v%d.2s, v%d.2s", a, scratch0, scratch1),
	}
}
