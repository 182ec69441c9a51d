package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/affinity"
)

// aliases are the spellings in scripts written for other launchers.
var aliases = map[string]affinity.Level{
	"l1cache": affinity.Core, "l1dcache": affinity.Core, "l1icache": affinity.Core, "l1ucache": affinity.Core,
	"l2cache": affinity.Core, "l2dcache": affinity.Core, "l2icache": affinity.Core, "l2ucache": affinity.Core,
	"l3cache": affinity.L3, "l3dcache": affinity.L3, "l3icache": affinity.L3, "l3ucache": affinity.L3,
	"slot": affinity.Core, "socket": affinity.Package, "machine": affinity.None, "board": affinity.None, "rr": affinity.Thread,
}

// ParseBind reads share, core, hwthread, l3, numa, package or none, in any letter case.
// It also takes the aliases.
func ParseBind(word string) (affinity.Level, error) {
	return parseLevel(word, "bind to", affinity.Share, affinity.Core, affinity.Thread, affinity.L3, affinity.NUMA, affinity.Package, affinity.None)
}

// ParseMap reads core, l3, numa or package, in any letter case. It also takes the aliases.
func ParseMap(word string) (affinity.Level, error) {
	return parseLevel(word, "map by", affinity.Core, affinity.L3, affinity.NUMA, affinity.Package)
}

// ParseDomain reads hwthread, or what ParseMap does.
func ParseDomain(word string) (affinity.Level, error) {
	return parseLevel(word, "map by", affinity.Thread, affinity.Core, affinity.L3, affinity.NUMA, affinity.Package)
}

func parseLevel(word, verb string, choices ...affinity.Level) (affinity.Level, error) {
	clean := strings.ToLower(strings.TrimSpace(word))
	if l, ok := aliases[clean]; ok && slices.Contains(choices, l) {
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
