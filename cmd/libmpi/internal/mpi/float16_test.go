package mpi

import (
	"math"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestFloat16RoundsToNearestEven(t *testing.T) {
	for bits, want := range map[uint16]float64{1: 0x1p-24, 0x3ff: 0x3ffp-24, 0x400: 0x1p-14, 0x3c00: 1, 0xc100: -2.5, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		check.Equal(t, float16{bits}.value(), want)
	}
	for bits := range uint16(halfInfinity - 1) {
		low, high := float16{bits}.value(), float16{bits + 1}.value()
		middle := (low + high) / 2
		got := [...]float16{nearestFloat16(low), nearestFloat16(-low), nearestFloat16(math.Nextafter(middle, low)), nearestFloat16(middle), nearestFloat16(math.Nextafter(middle, high))}
		check.Equal(t, got, [...]float16{{bits}, {bits | halfSign}, {bits}, {bits + bits&1}, {bits + 1}})
	}
	check.Equal(t, [...]float16{nearestFloat16(65519), nearestFloat16(65520), nearestFloat16(math.Inf(1))}, [...]float16{{0x7bff}, {halfInfinity}, {halfInfinity}})
	check.Equal(t, math.IsNaN(nearestFloat16(math.NaN()).value()), true)
}
