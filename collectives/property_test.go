package collectives_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/colltest"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

// setting is the number in an environment variable. Unlike a flag, that reaches the ranks.
func setting(name string, otherwise int) int {
	if text := os.Getenv(name); text != "" {
		return check.Must(strconv.Atoi(text))
	}
	return otherwise
}

var seed = uint64(setting("SHMPI_TEST_SEED", 1))

// sizes are the numbers of ranks to try. SHMPI_TEST_RANKS replaces them.
func sizes(short []int, long ...int) []int {
	if n := setting("SHMPI_TEST_RANKS", 0); n > 0 {
		return []int{n}
	}
	if !check.Long() {
		return short
	}
	return long
}

// bothForms runs body on a communicator that uses slot tables, and on one that uses messages, as all made from it will.
func bothForms(t *testing.T, ranks int, body func(t *testing.T, c *comm.Comm)) {
	for _, form := range []string{"slots", "messages"} {
		t.Run(fmt.Sprintf("%d ranks on %s", ranks, form), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				if form == "messages" {
					colltest.UseMessages()
				}
				body(t, check.Must(world.Dup()))
			})
		})
	}
}

// divide returns an intercommunicator between the first ranks of c and the rest.
func divide(c *comm.Comm, first int) *comm.Comm {
	side, leader := 0, first
	if c.Rank() >= first {
		side, leader = 1, 0
	}
	return check.Must(check.Must(c.Split(side, 0)).CreateInter(0, c, leader, 0))
}

func TestEveryCallEqualsASerialLoop(t *testing.T) {
	for _, ranks := range sizes([]int{1, 2, 5}, 1, 2, 3, 4, 5, 6, 7, 8, 9) {
		bothForms(t, ranks, func(t *testing.T, c *comm.Comm) { colltest.CheckAlgorithms(t, c, seed<<8+uint64(ranks)) })
	}
}

func TestIntercommunicatorsEqualASerialLoop(t *testing.T) {
	for _, ranks := range sizes([]int{3}, 2, 3, 6) {
		bothForms(t, ranks, func(t *testing.T, c *comm.Comm) { colltest.CheckAlgorithms(t, divide(c, max(ranks/3, 1)), seed) })
	}
}

func TestRanksDealtRoundTheNodesEqualASerialLoop(t *testing.T) {
	t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, machinetest.Shape{Packages: 2, Nodes: 2, L3s: 2, Cores: 2}.FS()))
	for _, ranks := range sizes([]int{5}, 9) {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				keys := rand.New(rand.NewPCG(seed, 0)).Perm(ranks)
				colltest.CheckAlgorithms(t, check.Must(world.Split(0, keys[world.Rank()])), seed)
			})
		})
	}
}

func TestVectorsLongerThanAStagingBuffer(t *testing.T) {
	if testing.Short() {
		t.Skip("moves much data")
	}
	bothForms(t, 3, func(t *testing.T, c *comm.Comm) { colltest.CheckLength(t, c, seed, colltest.Floats, 200001) })
}

func TestElementsLongerThanAPiece(t *testing.T) {
	type large [1200]int32
	bothForms(t, 3, func(t *testing.T, c *comm.Comm) {
		for _, n := range []int{1, 9} {
			colltest.CheckLength(t, c, seed, colltest.Element[large]{
				From: func(bits uint64) large { return large{0: int32(bits), 1199: int32(bits >> 32)} },
				Op:   collectives.Func(func(a, b large) large { return large{0: a[0]*3 + b[0], 1199: a[1199] - b[1199]} }),
			}, n)
		}
	})
}
