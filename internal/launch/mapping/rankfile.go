package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/shmpi/shmpi/internal/launch/hostlist"
	"github.com/shmpi/shmpi/internal/launch/textfile"
)

// A Rankfile gives the host and the slot of each rank from 0.
type Rankfile struct {
	Hosts []string
	Slots []Slot
}

var rankLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^rank\s*(\d+)\s*=\s*(\S+)(?:\s+slots?\s*=\s*(\S.*))?$`)
})

// ParseRankfile reads lines such as "rank 0=a slot=1:0-2", in any order. The host +nK is hosts[K]. A job has at most mostRanks ranks.
func ParseRankfile(r io.Reader, name string, hosts []string, mostRanks int) (*Rankfile, error) {
	f := new(Rankfile)
	err := textfile.Each(r, func(line string, number int) error {
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			return nil
		}
		return f.add(line, fmt.Sprintf("rankfile %s: line %d", name, number), hosts, mostRanks)
	})
	if err == nil && f.Hosts == nil {
		err = errors.New("it names no rank")
	}
	for rank, host := range f.Hosts {
		if err == nil && host == "" {
			err = fmt.Errorf("no line places rank %d", rank)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("rankfile %s: %w", name, err)
	}
	return f, nil
}

// tighten drops the spaces round the signs of a slot. Between two numbers one stays, and parts them.
var tighten = strings.NewReplacer(" : ", ":", " :", ":", ": ", ":", " - ", "-", " -", "-", "- ", "-", " ; ", ";", " ;", ";", "; ", ";")

func (f *Rankfile) add(line, origin string, hosts []string, mostRanks int) error {
	parts := rankLine().FindStringSubmatch(line)
	if parts == nil {
		return fmt.Errorf(`want a line such as "rank 0=HOST slot=1:0-2", not %.60q`, line)
	}
	rank, err := strconv.Atoi(parts[1])
	if err != nil || rank >= mostRanks {
		return fmt.Errorf("a job has no rank past %d", mostRanks-1)
	}
	for len(f.Hosts) <= rank {
		f.Hosts, f.Slots = append(f.Hosts, ""), append(f.Slots, Slot{})
	}
	if f.Hosts[rank] != "" {
		return fmt.Errorf("rank %d is placed twice", rank)
	}
	if f.Hosts[rank], err = resolveHost(parts[2], hosts); err != nil {
		return err
	}
	f.Slots[rank], err = ParseSlot(cmp.Or(tighten.Replace(parts[3]), "*"), origin)
	return err
}

func resolveHost(name string, hosts []string) (string, error) {
	number, relative := strings.CutPrefix(strings.ToLower(name), "+n")
	if !relative {
		return name, hostlist.CheckName(name)
	}
	i, err := strconv.ParseUint(number, 10, 31)
	if err != nil || int(i) >= len(hosts) {
		return "", fmt.Errorf("%.40q is none of the job's %d hosts, which start at +n0", name, len(hosts))
	}
	return hosts[i], nil
}
