package coll

import "cmp"

// Wins is the rule of MINLOC, or with greatest that of MAXLOC: it reports whether the value and index b replace a.
// A tie goes to the smaller index. A NaN wins, as in Go's min and max; two NaNs tie, and so do -0 and +0.
func Wins[V, I cmp.Ordered](greatest bool, b V, bIndex I, a V, aIndex I) bool {
	if b < a || a < b {
		return greatest == (a < b)
	}
	if aIsNaN, bIsNaN := a != a, b != b; aIsNaN != bIsNaN { //nolint:gocritic // only a NaN differs from itself
		return bIsNaN
	}
	return bIndex < aIndex
}
