// Package tool is what MPI's tool interface shows of this process: its thresholds, as control variables,
// and its levels and counters, as performance variables. All work before the engine starts, and after it stops.
package tool

import (
	"errors"
	"math"
	"sync"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/process"
)

// An Entry is what every variable and category has.
type Entry struct {
	Name, Description string
	Category          int // the index of a variable's
}

const (
	messages = iota
	collectives
	windows
	files
)

// Categories group the variables.
var Categories = []Entry{
	messages:    {Name: "messages", Description: "Sends, receives and waiting"},
	collectives: {Name: "collectives", Description: "The choice of an algorithm, and the memory that it uses"},
	windows:     {Name: "windows", Description: "One-sided calls"},
	files:       {Name: "files", Description: "MPI-IO"},
}

// A Control is a threshold.
type Control struct {
	Entry
	value *int
	most  int // that it can be set to; 0 if it is constant
}

// Controls that can be set concern this process alone. Those of collectives must be the same on all ranks, and so are constant.
var Controls = []Control{
	{Entry{"eager_limit", "A longer send waits for its receive, unless it fits in one frame (bytes)", messages}, &process.Limits.LongestEager, engine.DefaultLimits().LongestEager},
	{Entry{"single_copy_least", "The shortest message in memory from MPI_Alloc_mem that is copied once (bytes)", messages}, &process.Limits.LeastSingleCopy, math.MaxInt32},
	{Entry{"pull_size", "How much of a stalled message its receiver reads from the sender at once (bytes)", messages}, &process.Limits.PullSize, 16 << 20},
	{Entry{"unexpected_budget", "The unexpected messages that a rank keeps before it makes its senders wait (bytes)", messages}, &process.Limits.UnexpectedBudget, math.MaxInt32},
	{Entry{"spin_polls", "How often a wait polls before it begins to yield", messages}, &process.Limits.SpinPolls, 0},
	{Entry{"flat_reduce_limit", "The most that a rank reads to combine all operands itself (bytes)", collectives}, &coll.Limits.FlatReduce, 0},
	{Entry{"crowded_flat_reduce_limit", "The same where ranks take turns on CPUs (bytes)", collectives}, &coll.Limits.CrowdedFlatReduce, 0},
	{Entry{"tree_reduce_limit", "The most that the top of a tree combines (bytes)", collectives}, &coll.Limits.TreeReduce, 0},
	{Entry{"longest_piece", "The most of an operand that is published at once (bytes)", collectives}, &coll.Limits.LongestPiece, 0},
	{Entry{"staging_limit", "How far a writer may run ahead of its readers (bytes)", collectives}, &coll.Limits.Staging, 0},
}

// The errors of a variable that is asked for what it cannot do.
var (
	ErrConstant   = errors.New("the variable cannot be changed")
	ErrValue      = errors.New("the value is out of range")
	ErrContinuous = errors.New("the variable cannot be started or stopped")
)

// mu guards the thresholds, and every Reading.
var mu sync.Mutex

// IsConstant reports whether Set always fails.
func (c *Control) IsConstant() bool { return c.most == 0 }

// Get returns the value in force.
func (c *Control) Get() int {
	mu.Lock()
	defer mu.Unlock()
	return *c.value
}

// Set holds for the calls that start afterwards.
func (c *Control) Set(value int) error {
	if c.IsConstant() {
		return ErrConstant
	}
	if value < 1 || value > c.most {
		return ErrValue
	}
	mu.Lock()
	defer mu.Unlock()
	*c.value = value
	process.Engine.SetLimits(process.Limits)
	return nil
}
