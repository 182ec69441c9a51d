// Package hostlist reads lists of hosts as Open MPI and Hydra write them, and deals ranks to the hosts.
package hostlist

import (
	"fmt"
	"io"
	"net/netip"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/internal/launch/textfile"
)

const mostSlots = 1 << 16

// An Entry is one mention of a host.
type Entry struct {
	Name     string // as ssh takes it
	Slots    int    // ranks in each round of the list
	MaxSlots int    // ranks in all rounds; 0 means no limit
}

// ParseList reads entries with commas between them, such as "a:2,b".
func ParseList(text string) (List, error) {
	var list List
	for item := range strings.SplitSeq(text, ",") {
		if err := list.add(item); err != nil {
			return nil, err
		}
	}
	return list, list.check()
}

// ParseFile reads a hostfile, which has an entry on each line.
func ParseFile(r io.Reader) (List, error) {
	var list List
	if err := textfile.Each(r, func(line string, _ int) error { return list.add(line) }); err != nil {
		return nil, err
	}
	return list, list.check()
}

// tighten drops the spaces round a sign, but not one after an IPv6 address that ends in colons.
var tighten = strings.NewReplacer(":: ", ":: ", " : ", ":", " :", ":", ": ", ":", " = ", "=", " =", "=", "= ", "=")

// add reads "NAME[:SLOTS] [KEY=VALUE]...", or a blank.
func (l *List) add(text string) error {
	words := strings.Fields(tighten.Replace(strings.Join(strings.Fields(text), " ")))
	if len(words) == 0 {
		return nil
	}
	name, count, counted := cutCount(words[0])
	if err := CheckName(name); err != nil {
		return err
	}
	if counted {
		words = append(words, "slots="+count)
	}
	e := Entry{Name: name, Slots: -1}
	for _, word := range words[1:] {
		if err := e.set(word); err != nil {
			return err
		}
	}
	if e.Slots < 0 {
		e.Slots = max(1, e.MaxSlots)
	} else if e.MaxSlots > 0 && e.Slots > e.MaxSlots {
		return fmt.Errorf("%s has %d slots, but max_slots=%d", name, e.Slots, e.MaxSlots)
	}
	*l = append(*l, e)
	return CheckName(e.Name)
}

// cutCount knows that the colons of an IPv6 address start no count, unless the address is in brackets.
func cutCount(word string) (name, count string, found bool) {
	if _, err := netip.ParseAddr(word[strings.LastIndexByte(word, '@')+1:]); err == nil {
		return word, "", false
	}
	if user, rest, ok := strings.Cut(word, "["); ok {
		address, rest, _ := strings.Cut(rest, "]")
		if _, err := netip.ParseAddr(address); err == nil && (rest == "" || rest[0] == ':') {
			return user + address, strings.TrimPrefix(rest, ":"), rest != ""
		}
	}
	return strings.Cut(word, ":")
}

func (e *Entry) set(word string) (err error) {
	key, value, assigns := strings.Cut(word, "=")
	if !assigns {
		return fmt.Errorf("unexpected %.40q after the host %s: write one host, as in \"%[2]s slots=4\" or \"%[2]s:4\"", word, e.Name)
	}
	switch strings.ReplaceAll(strings.ToLower(key), "-", "_") {
	case "slots", "cpu", "count":
		if e.Slots >= 0 {
			return fmt.Errorf("the slots of %s are given twice", e.Name)
		}
		e.Slots, err = parseCount(value, 0)
	case "max_slots":
		e.MaxSlots, err = parseCount(value, 1)
	case "user", "username":
		e.Name = value + "@" + e.Name
	default:
		err = fmt.Errorf("%.40q is not supported: a host takes slots, max_slots and user", key)
	}
	return err
}

func parseCount(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > mostSlots {
		return 0, fmt.Errorf("want a number of slots from %d to %d, not %.40q", least, mostSlots, text)
	}
	return n, nil
}
