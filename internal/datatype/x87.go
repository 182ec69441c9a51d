package datatype

import "encoding/binary"

// The two formats have the same sign, exponent and bias, and differ in what follows:
//
//	x87        sign:1 exponent:15 integer:1 fraction:63    little-endian, then 6 bytes of padding
//	binary128  sign:1 exponent:15 fraction:112             big-endian
const (
	exponentMask = 1<<15 - 1
	integerBit   = 1 << 63
	quietBit     = 1 << 62
)

// x87ToBinary128 is exact.
func x87ToBinary128(dst, src []byte) {
	significand, head := binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint16(src[8:])
	if head&exponentMask == 0 && significand&integerBit != 0 {
		head++ // a pseudo-denormal has the value of the least normal exponent
	}
	fraction := significand << 1
	binary.BigEndian.PutUint64(dst, uint64(head)<<48|fraction>>16)
	binary.BigEndian.PutUint64(dst[8:], fraction<<48)
}

// binary128ToX87 rounds to nearest, ties to even.
func binary128ToX87(dst, src []byte) {
	const half = 1 << 63
	high, low := binary.BigEndian.Uint64(src), binary.BigEndian.Uint64(src[8:])
	head, significand, dropped := high>>48, (high<<16|low>>48)>>1, low<<15
	switch {
	case head&exponentMask == exponentMask:
		if significand == 0 && dropped != 0 {
			significand = quietBit // or this NaN would become an infinity
		}
	case dropped > half, dropped == half && significand&1 == 1:
		if significand++; significand == integerBit {
			head, significand = head+1, 0
		}
	}
	if head&exponentMask != 0 {
		significand |= integerBit
	}
	binary.LittleEndian.PutUint64(dst, significand)
	binary.LittleEndian.PutUint64(dst[8:], head)
}
