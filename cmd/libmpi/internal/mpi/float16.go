package mpi

import (
	"math"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/internal/coll"
)

// A float16 is REAL*2: IEEE binary16. A sum or a product of two is exact in a float64, and so is rounded once.
type float16 struct{ bits uint16 }

const (
	halfSign, halfInfinity, halfNaN = 0x8000, 0x7c00, 0x7e00
	halfFractionBits                = 10
	halfLeastExponent               = -24 // of the last bit of a subnormal number
)

func (h float16) value() float64 {
	magnitude := int(h.bits &^ halfSign)
	binade := max(magnitude>>halfFractionBits-1, 0)
	v := math.Ldexp(float64(magnitude-binade<<halfFractionBits), binade+halfLeastExponent)
	if magnitude > halfInfinity {
		return math.NaN()
	} else if magnitude == halfInfinity {
		v = math.Inf(1)
	}
	return math.Copysign(v, float64(int16(h.bits)))
}

func nearestFloat16(v float64) float16 {
	if math.IsNaN(v) {
		return float16{halfNaN}
	}
	magnitude := min(math.Abs(v), 1<<16)
	binade := max(math.Ilogb(magnitude)-halfFractionBits-halfLeastExponent, 0)
	// A fraction that rounds up to the next binade carries into the exponent.
	bits := binade<<halfFractionBits + int(math.RoundToEven(math.Ldexp(magnitude, -binade-halfLeastExponent)))
	return float16{uint16(bits + halfSign*number(math.Signbit(v)))}
}

func float16Ops() map[handle]coll.Op[float16] {
	op := func(f func(a, b float64) float64) coll.Op[float16] {
		return coll.Op[float16](collectives.Func(func(a, b float16) float16 { return nearestFloat16(f(a.value(), b.value())) }))
	}
	return map[handle]coll.Op[float16]{
		MPI_SUM: op(func(a, b float64) float64 { return a + b }), MPI_PROD: op(func(a, b float64) float64 { return a * b }),
		MPI_MIN: op(func(a, b float64) float64 { return min(a, b) }), MPI_MAX: op(func(a, b float64) float64 { return max(a, b) }),
	}
}

func complex32Ops() map[handle]coll.Op[[2]float16] {
	op := func(f func(a, b complex128) complex128) coll.Op[[2]float16] {
		return coll.Op[[2]float16](collectives.Func(func(a, b [2]float16) [2]float16 {
			c := f(complex(a[0].value(), a[1].value()), complex(b[0].value(), b[1].value()))
			return [2]float16{nearestFloat16(real(c)), nearestFloat16(imag(c))}
		}))
	}
	return map[handle]coll.Op[[2]float16]{
		MPI_SUM: op(func(a, b complex128) complex128 { return a + b }), MPI_PROD: op(func(a, b complex128) complex128 { return a * b }),
	}
}
