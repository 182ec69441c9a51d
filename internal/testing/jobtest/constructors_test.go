package jobtest_test

import (
	"context"
	"sync"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
)

// Each constructor runs on a communicator of two ranks, and returns what it has made.
var constructors = []func(c *comm.Comm) freer{
	func(c *comm.Comm) freer { return check.Must(c.Dup()) },
	func(c *comm.Comm) freer { return check.Must(c.Split(0, -c.Rank())) },
	func(c *comm.Comm) freer { return check.Must(c.SplitType(comm.Shared, 0, nil)) },
	func(c *comm.Comm) freer { return check.Must(c.Create(c.Group())) },
	func(c *comm.Comm) freer { return check.Must(c.CreateGroup(c.Group(), 0)) },
	func(c *comm.Comm) freer { return check.Must(c.CreateCart([]int{2}, []bool{true}, true)) },
	func(c *comm.Comm) freer { return check.Must(c.CreateGraph([][]int{{1}, {0}}, true)) },
	func(c *comm.Comm) freer { return check.Must(c.CreateDistGraph(nil, nil, true)) },
	func(c *comm.Comm) freer { return check.Must(c.CreateDistGraphAdjacent(nil, nil, nil, true)) },
	func(c *comm.Comm) freer {
		host := check.Must(c.SplitType(comm.Shared, 0, nil))
		defer func() { _ = host.Free() }()
		return check.Must(comm.NewWindow[int](host, 1))
	},
	func(c *comm.Comm) freer {
		alone := check.Must(c.Split(c.Rank(), 0))
		inter := check.Must(alone.CreateInter(0, c, 1-c.Rank(), 0))
		defer func() { _, _ = alone.Free(), inter.Free() }()
		return check.Must(inter.Merge(c.Rank() == 0))
	},
	func(c *comm.Comm) freer {
		alone, port := check.Must(c.Split(c.Rank(), 0)), check.Must(comm.OpenPort(nil))
		defer func() { _, _ = alone.Free(), comm.ClosePort(port) }()
		if server := check.Must(collectives.BcastValue(c, port, 0)); c.Rank() == 1 {
			return check.Must(alone.Connect(context.Background(), server, nil, 0))
		}
		return check.Must(alone.Accept(context.Background(), port, nil, 0))
	},
	func(c *comm.Comm) freer { return disconnecter{spawn(c, command(1, "disconnect"))} },
}

type freer interface{ Free() error }

type disconnecter struct{ *comm.Comm }

func (d disconnecter) Free() error { return d.Disconnect() }

func init() {
	roles["pairs"] = func(t testing.TB, world *comm.Comm, _ []string) {
		parents := [2]*comm.Comm{check.Must(world.Dup()), check.Must(world.Dup())}
		for i := range constructors {
			for j := range i + 1 {
				var both sync.WaitGroup
				for side, which := range []int{i, j} {
					both.Go(func() {
						// The cheap ones come first, and are repeated so that they overlap the others.
						for range 1 + 4*min(len(constructors)-1-which, 1) {
							check.OK(t, constructors[which](parents[side]).Free())
						}
					})
				}
				both.Wait()
			}
		}
	}
}

// This is for the race detector.
func TestEveryPairOfConstructorsAtOnce(t *testing.T) {
	pairs := append([]string{"-x", "GOMAXPROCS=2"}, jobtest.Program("pairs")...)
	t.Run("one host", func(t *testing.T) { shmrun(t, append([]string{"-n", "2"}, pairs...)...).End(0) })
	t.Run("two hosts", func(t *testing.T) { newCluster(t).shmrun("-H {A},{B}", pairs...).End(0) })
}
