package launch

import (
	"fmt"
	"strings"

	"github.com/shmpi/shmpi/affinity"
)

// aliases are the spellings in scripts written for other launchers.
var aliases = map[string]affinity.Level{"l3cache": affinity.L3, "socket": affinity.Package}

// ParseBind reads share, core, hwthread, l3, numa, package or none, in any letter case.
// It also takes l3cache and socket.
func ParseBind(word string) (affinity.Level, error) {
	return parseLevel(word, "bind to", affinity.Share, affinity.Core, affinity.Thread, affinity.L3, affinity.NUMA, affinity.Package, affinity.None)
}

// ParseMap reads core, l3, numa or package, in any letter case. It also takes l3cache and socket.
func ParseMap(word string) (affinity.Level, error) {
	return parseLevel(word, "map by", affinity.Core, affinity.L3, affinity.NUMA, affinity.Package)
}

func parseLevel(word, verb string, choices ...affinity.Level) (affinity.Level, error) {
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
