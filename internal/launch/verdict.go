package launch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/affinity"
)

// A verdict collects the failures of ranks, and picks the one that caused the others.
type verdict struct {
	first    int
	failures map[int]Failure // by rank; a message does not name its rank
}

// record keeps what a rank says itself in preference to what its exit shows.
func (v *verdict) record(rank int, f Failure, ownWords bool) {
	if v.failures == nil {
		v.first, v.failures = rank, make(map[int]Failure)
	}
	if _, known := v.failures[rank]; !known || ownWords {
		f.Message = strings.TrimPrefix(strings.TrimSpace(f.Message), fmt.Sprintf("rank %d: ", rank))
		v.failures[rank] = f
	}
}

// cause returns nil if no rank has failed. missed gives the peer whose absence a rank ran into.
func (v *verdict) cause(missed func(rank int) (peer int, ok bool)) (_ *Failure, culprit int) {
	if v.failures == nil {
		return nil, 0
	}
	// A dying rank's exit can be seen later than that of the peers that it brought down.
	culprit = v.first
	visited := make(map[int]bool)
	for rank, ok := v.first, true; ok && !visited[rank]; rank, ok = missed(rank) {
		visited[rank] = true
		if _, failed := v.failures[rank]; failed {
			culprit = rank
		}
	}

	f := v.failures[culprit]
	var alike affinity.Set // prints as a list of ranges
	for _, rank := range slices.Sorted(maps.Keys(v.failures)) {
		if _, victim := missed(rank); rank == culprit || v.failures[rank] == f && !victim {
			alike = append(alike, rank)
		}
	}
	noun := "rank"
	if len(alike) > 1 {
		noun = "ranks"
	}
	return &Failure{f.Code, fmt.Sprintf("%s %v: %s", noun, alike, f.Message)}, culprit
}
