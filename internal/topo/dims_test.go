package topo

import (
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// allFactorings calls visit with each ascending list of count more factors of n.
func allFactorings(chosen []int, n, count int, visit func([]int)) {
	if count == 0 {
		if n == 1 {
			visit(chosen)
		}
		return
	}
	for d := slices.Max(append([]int{1}, chosen...)); d <= n; d++ {
		if n%d == 0 {
			allFactorings(append(chosen, d), n/d, count-1, visit)
		}
	}
}

func TestBalanceEqualsAnExhaustiveSearch(t *testing.T) {
	gap := func(factors []int) int { return factors[len(factors)-1] - factors[0] }
	for n := 1; n <= 1500; n++ {
		for count := 1; count <= 6; count++ {
			var want []int
			allFactorings(nil, n, count, func(factors []int) {
				if want == nil || gap(factors) <= gap(want) { // later lists have larger small factors
					want = slices.Clone(factors)
				}
			})
			check.Equal(t, balance(n, count), want)
		}
	}
}

func TestBalanceOfLargeNumbers(t *testing.T) {
	for _, n := range []int{maxDimsSize, maxDimsSize - 1, 1 << 30, 2095133040, 1916006400, 46337 * 46337, 1021 << 21} {
		for count := 1; count <= 33; count++ {
			factors, product := balance(n, count), 1
			for _, factor := range factors {
				product *= factor
			}
			if product != n || len(factors) != count || !slices.IsSorted(factors) {
				t.Fatalf("%d in %d factors: got %v", n, count, factors)
			}
		}
	}
}
