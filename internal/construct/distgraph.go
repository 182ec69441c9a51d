package construct

import (
	"errors"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// CreateDistGraph tells the ends of the edges in toEnds, and the starts of those in toStarts, and makes their communicator.
func (tc TopologyCall) CreateDistGraph(toEnds, toStarts []topo.Edge, err error) (*engine.Comm, *fault.Failure) {
	if failure := tc.checkAll(0, err); failure != nil {
		return nil, failure
	}
	ranks, failure := tc.assignDistributed(toStarts)
	if failure != nil {
		return nil, failure
	}
	in, failure := tc.deliver(ranks, toEnds, func(e topo.Edge) int { return e.To })
	if failure != nil {
		return nil, failure
	}
	out, failure := tc.deliver(ranks, toStarts, func(e topo.Edge) int { return e.From })
	if failure != nil {
		return nil, failure
	}
	claims, failure := exchangeByNode(tc, ranks, topo.Claims(out, len(ranks)))
	if failure != nil {
		return nil, failure
	}
	mine := slices.Index(ranks, tc.Parent.Rank())
	node, err := topo.NewDistNode(mine, in, out, claims, tc.Lenient)
	if tc.Lenient {
		switch failure := tc.checkAll(0, err); {
		case failure == nil:
		case errors.Is(failure.Err, fault.Topology):
			node, err = topo.UnpairedNode(in, out, failure.Err), nil
		default:
			return nil, failure
		}
	}
	made, failure := Split(tc.Parent, tc.Op, SplitArgs{Key: mine, Err: err})
	if failure != nil {
		return nil, failure
	}
	made.SetTopology(node)
	return made, nil
}

// assignDistributed is assign for a graph that rank 0 must first collect.
func (tc TopologyCall) assignDistributed(edges []topo.Edge) ([]int, *fault.Failure) {
	nodes := tc.Parent.Size()
	if tc.Reorder {
		var failure *fault.Failure
		if edges, failure = tc.deliver(topo.Identity(nodes), edges, func(topo.Edge) int { return 0 }); failure != nil {
			return nil, failure
		}
	}
	return tc.assign(nodes, func(locations []topo.Location) []int { return topo.Reorder(edges, locations) })
}

// deliver sends each edge to the rank of the node that address names, and returns
// those sent to the caller, in the order of the parent's ranks.
func (tc TopologyCall) deliver(ranks []int, edges []topo.Edge, address func(topo.Edge) int) ([]topo.Edge, *fault.Failure) {
	byRank := make([][]topo.Edge, len(ranks))
	for _, e := range edges {
		if node := address(e); node != sentinel.ProcNull {
			byRank[ranks[node]] = append(byRank[ranks[node]], e)
		}
	}
	received, failure := exchangeByNode(tc, topo.Identity(len(ranks)), byRank)
	return slices.Concat(received...), failure
}

// exchangeByNode sends parts[k] to the rank of node k, and returns what each node's rank sent.
func exchangeByNode[T any](tc TopologyCall, ranks []int, parts [][]T) ([][]T, *fault.Failure) {
	byRank := make([][]byte, len(ranks))
	for node, rank := range ranks {
		byRank[rank] = elem.Bytes(parts[node])
	}
	byRank, failure := alltoallBytes(tc.Parent, tc.Op, byRank)
	if failure != nil {
		return nil, failure
	}
	received := make([][]T, len(ranks))
	for node, rank := range ranks {
		received[node] = elem.Slice[T](byRank[rank])
	}
	return received, nil
}
