package simd

// Total adds up src. It starts at the end, so that a pass which follows finds the start in the cache.
func Total[T Integer](src []T) (total T) {
	if half := len(src) / 2 &^ (prefixStride - 1); len(src)*sizeOf[T]() > maxRun {
		return Total(src[half:]) + Total(src[:half])
	}
	total, done := totalVectors(src)
	for _, v := range src[done:] {
		total += v
	}
	return total
}

// Exscan sets dst[i] to first plus the sum of src[:i], and returns that for the whole. dst has src's length, and may be src.
func Exscan[T Integer](dst, src []T, first T) T {
	if half := len(src) / 2 &^ (prefixStride - 1); len(src)*sizeOf[T]() > maxRun {
		return Exscan(dst[half:], src[half:], Exscan(dst[:half], src[:half], first))
	}
	sum, done := exscanVectors(dst, src, first)
	dst, src = dst[done:len(src)], src[done:]
	for i, v := range src {
		dst[i], sum = sum, sum+v
	}
	return sum
}

// The kernels take any multiple of prefixStride bytes.
const prefixStride = 256
