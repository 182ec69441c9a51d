package simd

// Lanes of 32 and 64 bits have kernels. Both functions take as much of the front as those can, and say how many elements that was.

func wholeStrides[T Integer](s []T) []byte {
	if active == plainGo || sizeOf[T]() < 4 {
		return nil
	}
	return as[byte](s)[:len(s)*sizeOf[T]()&^(prefixStride-1)]
}

func totalVectors[T Integer](src []T) (total T, done int) {
	var words [8]uint64
	from, lanes := wholeStrides(src), (*[64]byte)(as[byte](words[:]))
	switch n, wide := len(from), sizeOf[T]() == 8; {
	case n == 0:
		return 0, 0
	case active == avx512 && wide:
		total64AVX512(lanes, &from[0], n)
	case active == avx512:
		total32AVX512(lanes, &from[0], n)
	case wide:
		total64AVX2(lanes, &from[0], n)
	default:
		total32AVX2(lanes, &from[0], n)
	}
	for _, lane := range as[T](words[:]) {
		total += lane
	}
	return total, len(from) / sizeOf[T]()
}

func exscanVectors[T Integer](dst, src []T, first T) (next T, done int) {
	var words [8]uint64
	from, to, lanes := wholeStrides(src), as[byte](dst[:len(src)]), (*[64]byte)(as[byte](words[:]))
	switch n, wide := len(from), sizeOf[T]() == 8; {
	case n == 0:
		return first, 0
	case active == avx512 && wide:
		scan64AVX512(lanes, &to[0], &from[0], n, uint64(first))
	case active == avx512:
		scan32AVX512(lanes, &to[0], &from[0], n, uint64(first))
	case wide:
		scan64AVX2(lanes, &to[0], &from[0], n, uint64(first))
	default:
		scan32AVX2(lanes, &to[0], &from[0], n, uint64(first))
	}
	return as[T](words[:])[len(lanes)/sizeOf[T]()-1], len(from) / sizeOf[T]()
}
