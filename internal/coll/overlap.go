package coll

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// ErrOverlap refuses buffers that overlap in any other way than the call's in-place form.
var ErrOverlap = fault.New(fault.Buffer, "a destination overlaps another buffer, and not as the call's in-place form")

// checkOverlap lets the call's buffers overlap only if the given parts of them are the same.
func (l *layout) checkOverlap(c *Call, dst, src []byte) error {
	if elem.Overlap(c.Dst, c.Src) && (!elem.Same(dst, src) || l.across(c)) {
		return ErrOverlap
	}
	return nil
}

// checkOverlaps lets a destination overlap nothing but a source whose inPlace it is.
func (p *Parts) checkOverlaps(inPlace func(source int) []byte) error {
	sorted := slices.DeleteFunc(append(p.sorted, p.Dst...), func(d []byte) bool { return len(d) == 0 })
	defer func() { p.sorted = slices.Delete(sorted, 0, len(sorted)) }()
	byAddress := func(a, b []byte) int { return cmp.Compare(0, elem.Offset(a, b)) }
	slices.SortFunc(sorted, byAddress)
	for i := 1; i < len(sorted); i++ {
		if elem.Overlap(sorted[i-1], sorted[i]) {
			return ErrOverlap
		}
	}
	for i, s := range p.Src {
		at, _ := slices.BinarySearchFunc(sorted, s, byAddress)
		for _, d := range sorted[max(at-1, 0):min(at+1, len(sorted))] {
			if elem.Overlap(d, s) && !elem.Same(s, inPlace(i)) {
				return ErrOverlap
			}
		}
	}
	return nil
}
