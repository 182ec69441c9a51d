package affinity

import (
	"fmt"
	"strings"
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

// aliases are the spellings in scripts written for other launchers.
var aliases = map[string]Level{"l3cache": L3, "socket": Package}

// String returns the word that ParseBind reads as l.
func (l Level) String() string {
	if l < Share || l > None {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelWords[l]
}

// ParseBind reads share, core, hwthread, l3, numa, package or none, in any letter case.
// It also takes l3cache and socket.
func ParseBind(word string) (Level, error) {
	return parseLevel(word, "bind to", Share, Core, Thread, L3, NUMA, Package, None)
}

// ParseMap reads core, l3, numa or package, in any letter case. It also takes l3cache and socket.
func ParseMap(word string) (Level, error) {
	return parseLevel(word, "map by", Core, L3, NUMA, Package)
}

func parseLevel(word, verb string, choices ...Level) (Level, error) {
	clean := strings.ToLower(strings.TrimSpace(word))
	if l, ok := aliases[clean]; ok {
		return l, nil
	}
	words := make([]string, len(choices))
	for i, l := range choices {
		words[i] = l.String()
		if clean == words[i] {
			return l, nil
		}
	}
	return 0, fmt.Errorf("cannot %s %.40q: choose from %s", verb, word, strings.Join(words, ", "))
}
