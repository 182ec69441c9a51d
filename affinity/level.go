package affinity

import (
	"fmt"
)

// A Level is a kind of CPU domain. Share and None only say how to bind a rank.
type Level int

// The levels, from Thread to Package, run from small to large on most machines.
const (
	Share   Level = iota // an even share of the cores
	Thread               // one hardware thread, which the kernel calls a CPU
	Core                 // the threads of one core
	L3                   // the cores behind one level 3 cache
	NUMA                 // the cores beside one memory node
	Package              // the cores in one socket
	None                 // every usable CPU
)

var levelWords = [...]string{"share", "hwthread", "core", "l3", "numa", "package", "none"}

// String returns the level's name in shmrun's options.
func (l Level) String() string {
	if l < Share || l > None {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelWords[l]
}
