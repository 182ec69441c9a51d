package topo

import (
	"math"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// maxDimsSize is the most that MPI's int can count, and keeps the search quick.
const maxDimsSize = math.MaxInt32

// FillDims replaces the zeros in dims, largest first, so that the product is size. If it fails, dims is unchanged.
func FillDims(size int, dims []int) error {
	if size < 1 || size > maxDimsSize {
		return fault.New(fault.Dims, "a grid has 1 to %d ranks, not %d", maxDimsSize, size)
	}
	rest, free := size, 0
	for i, n := range dims {
		switch {
		case n < 0:
			return fault.New(fault.Dims, "dimension %d has the negative size %d", i, n)
		case n == 0:
			free++
		case rest%n != 0:
			return fault.New(fault.Dims, "the fixed sizes in %v do not divide %d ranks", dims, size)
		default:
			rest /= n
		}
	}
	if free == 0 && rest != 1 {
		return fault.New(fault.Dims, "the sizes %v multiply to %d, not %d", dims, size/rest, size)
	}
	factors := balance(rest, free)
	for i, n := range dims {
		if n == 0 {
			free--
			dims[i] = factors[free]
		}
	}
	return nil
}

// balance returns count factors of n, ascending, with the smallest gap between the first and the last.
// On a tie it prefers the larger first factor, then the larger second, and so on.
func balance(n, count int) []int {
	primes := primeFactors(n)
	if count >= len(primes) {
		return append(slices.Repeat([]int{1}, count-len(primes)), primes...)
	}
	s := factorSearch{divisors: divisors(n), largestPrime: primes[len(primes)-1], gap: n}
	s.extend(nil, n, count)
	return s.best
}

// A factorSearch tries ascending lists of factors in order of preference, so only a smaller gap replaces the best.
type factorSearch struct {
	divisors     []int // ascending
	largestPrime int
	best         []int
	gap          int
}

// extend tries each way to follow chosen with count factors of rest.
func (s *factorSearch) extend(chosen []int, rest, count int) {
	if len(chosen) > 0 {
		ceiling := chosen[0] + s.gap - 1 // of every factor in a better list
		if s.largestPrime > ceiling || power(ceiling, count) < rest {
			return
		}
	}
	if count == 1 {
		s.best = append(slices.Clone(chosen), rest)
		s.gap = rest - s.best[0]
		return
	}
	// The next factor is the least of those to come.
	end, _ := slices.BinarySearchFunc(s.divisors, rest+1, func(d, limit int) int { return power(d, count) - limit })
	for _, d := range slices.Backward(s.divisors[:end]) {
		if len(chosen) > 0 && d < chosen[len(chosen)-1] {
			return
		}
		if rest%d == 0 {
			s.extend(append(chosen, d), rest/d, count-1)
		}
	}
}

// power is base to the exponent, or maxDimsSize+1 if that is less.
func power(base, exponent int) int {
	product := 1
	for range exponent {
		product = min(product*base, maxDimsSize+1)
	}
	return product
}

func primeFactors(n int) []int {
	var primes []int
	for p := 2; p*p <= n; p++ {
		for ; n%p == 0; n /= p {
			primes = append(primes, p)
		}
	}
	if n > 1 {
		primes = append(primes, n)
	}
	return primes
}

func divisors(n int) []int {
	var all []int
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			all = append(all, d, n/d)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
