package simd

import "reflect"

//go:generate go -C gen run . -out ../arith_amd64.s -stubs ../arith_amd64.go -dir .. -pkg simd

type op uint8

const (
	opSum op = iota
	opProd
	opMin
	opMax
	opAnd
	opOr
	opXor
)

// A level is an instruction set. A processor that has one has all before it.
type level uint8

const plainGo level = 0

// active is the level in use. Only tests change it.
var active = bestLevel()

// head applies o to the front of the slices, and returns how many elements are done.
func head[T Number](o op, dst, a, b []T) int {
	if len(dst) < minVector {
		return 0
	}
	return vectorHead(o, dst, a, b)
}

func vectorHead[T Number](o op, dst, a, b []T) int {
	// The kind, unlike a type switch, also recognises named types.
	kind := reflect.TypeFor[T]().Kind()
	return vectors(o, kind, as[byte](dst), as[byte](a), as[byte](b)) / sizeOf[T]()
}
