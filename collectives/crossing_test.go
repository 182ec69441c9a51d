package collectives_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

// A crossing is what all ranks together read from other NUMA nodes in one call.
type crossing struct{ lines, bytes int }

// crossings counts one call of each kind, on 8 bytes. They are too few for a slot to be reused, so the counts never vary.
func crossings(t *testing.T, parent *comm.Comm, nodes []int, flat bool) map[string]crossing {
	before := coll.Limits
	defer func() { coll.Limits = before }()
	coll.Limits.Flat, coll.Limits.Direct = flat, -1 // the direct algorithm reads what the flat ones do, but is not tallied
	c, counted := check.Must(parent.Dup()), map[string]crossing{}
	for _, f := range append(families(c, 1, 1, 0), family[int]{name: "Barrier", call: collectives.Barrier}) {
		switch f.name {
		case "Barrier", "Bcast", "Reduce", "Allreduce", "Allgather", "Scan", "Exscan":
			sum := make([]int, 2)
			transport.Tally = func(from, lines, bytes int) {
				if nodes[from] != nodes[c.Rank()] {
					sum[0], sum[1] = sum[0]+lines, sum[1]+bytes
				}
			}
			check.OK(t, f.attempt(t, c, 1))
			transport.Tally = nil
			check.OK(t, collectives.Allreduce(parent, sum, sum, collectives.Sum))
			counted[f.name] = crossing{sum[0], sum[1]}
		}
	}
	return counted
}

func countCrossings(t *testing.T, world *comm.Comm) {
	local := check.Must(world.SplitType(comm.NUMA, 0, nil))
	check.Equal(t, local.Size(), 32)
	node := check.Must(collectives.AllreduceOne(local, world.Rank(), collectives.Min))
	for key, placement := range []string{"packed", "dealt"} {
		c := check.Must(world.Split(0, key*local.Rank()))
		nodes, _, err := collectives.AllgatherAppend(c, nil, []int{node})
		check.OK(t, err)
		check.Equal(t, nodes[0] == nodes[1], placement == "packed")
		flat, tree := crossings(t, c, nodes, true), crossings(t, c, nodes, false)
		for name, flat := range flat {
			if tree := tree[name]; c.Rank() == 0 {
				t.Logf("%-6s %-9s flat %5d lines %6d bytes, tree %4d lines %5d bytes", placement, name, flat.lines, flat.bytes, tree.lines, tree.bytes)
				// Every operand of a Reduce has to reach the one rank that folds them.
				if tree.lines == 0 || 4*tree.lines > flat.lines && name != "Reduce" || tree.lines > flat.lines ||
					4*tree.bytes > flat.bytes && name != "Reduce" {
					t.Errorf("%s, %s: the tree crosses too often", name, placement)
				}
			}
		}
	}
}

func TestTreesCrossNodesAtLeastFourTimesLess(t *testing.T) {
	check.NeedLong(t, "starts 128 processes")
	for name, sysfs := range map[string]func(*testing.T) fs.FS{
		"real machine": func(t *testing.T) fs.FS { return machinetest.Load(t, "arm-128-cores-4-nodes").FS },
		"equal shape":  func(*testing.T) fs.FS { return machinetest.Shape{Packages: 2, Nodes: 2, Cores: 32}.FS() },
	} {
		t.Run(name, func(t *testing.T) {
			if os.Getenv("SHMPI_RANK") == "" { // or each rank would write the files again
				t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, sysfs(t)))
			}
			commtest.Run(t, 128, countCrossings)
		})
	}
}
