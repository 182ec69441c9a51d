package hostlist

import (
	"errors"
	"fmt"
	"slices"
)

// A List is the hosts of a job, in the order that they take ranks.
type List []Entry

func (l List) check() error {
	if l.Slots() == 0 {
		return errors.New("there is no host with a slot")
	}
	return nil
}

// Slots is how many ranks one round of the list takes.
func (l List) Slots() (total int) {
	for _, e := range l {
		total += e.Slots
	}
	return total
}

// merged has one entry for each host that has slots.
func (l List) merged() (hosts List) {
	places := map[string]int{}
	for _, e := range l {
		if i, known := places[fold(e.Name)]; known && e.Slots > 0 {
			h := &hosts[i]
			h.Slots += e.Slots
			if h.MaxSlots > 0 && e.MaxSlots > 0 {
				h.MaxSlots += e.MaxSlots
			} else {
				h.MaxSlots = 0
			}
		} else if e.Slots > 0 {
			places[fold(e.Name)], hosts = len(hosts), append(hosts, e)
		}
	}
	return hosts
}

// WithSlots gives each host that many slots, however often it is named.
func (l List) WithSlots(slots int) List {
	hosts := l.merged()
	for i := range hosts {
		hosts[i].Slots = slots
	}
	return hosts
}

// Deal returns the host of each rank. An entry takes consecutive ranks for all its slots or,
// with singly, each host takes one in turn. When all slots are taken, another round starts.
func (l List) Deal(ranks int, singly bool) ([]string, error) {
	if singly {
		l = l.merged()
	}
	var hosts []string
	total, inRound := make([]int, len(l)), make([]int, len(l))
	for roundStart := 0; len(hosts) < ranks; {
		before := len(hosts)
		for i, e := range l {
			n := min(e.Slots-inRound[i], ranks-len(hosts))
			if e.MaxSlots > 0 {
				n = min(n, e.MaxSlots-total[i])
			}
			if singly {
				n = min(n, 1)
			}
			for range n {
				hosts = append(hosts, e.Name)
			}
			total[i], inRound[i] = total[i]+n, inRound[i]+n
		}
		if len(hosts) == roundStart {
			return nil, fmt.Errorf("max_slots leaves room for %d ranks, not %d", len(hosts), ranks)
		} else if len(hosts) == before {
			roundStart = len(hosts)
			clear(inRound)
		}
	}
	return hosts, nil
}

// Elsewhere leaves out this host.
func (l List) Elsewhere() List {
	return slices.DeleteFunc(slices.Clone(l), func(e Entry) bool { return isHere(fold(e.Name)) })
}

// Names has each host that has slots once.
func (l List) Names() (names []string) {
	for _, e := range l.merged() {
		names = append(names, e.Name)
	}
	return names
}

// Regroup keeps each host's number of ranks. It makes them consecutive or, with singly, deals them round the hosts.
func Regroup(hosts []string, singly bool) []string {
	var l List
	for _, host := range hosts {
		l = append(l, Entry{Name: host, Slots: 1})
	}
	dealt, _ := l.merged().Deal(len(hosts), singly) // fails only for MaxSlots
	return dealt
}
