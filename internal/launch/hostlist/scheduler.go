package hostlist

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// mostHosts bounds what a short pattern can expand to.
const mostHosts = 1 << 16

// Allocation returns the hosts that Slurm, PBS or LSF has given the batch job
// that this process is in, and the scheduler's name. That is empty if there is none.
func Allocation() (list List, scheduler string, err error) {
	switch nodes, file, pairs := cmp.Or(os.Getenv("SLURM_JOB_NODELIST"), os.Getenv("SLURM_NODELIST")), os.Getenv("PBS_NODEFILE"), os.Getenv("LSB_MCPU_HOSTS"); {
	case nodes != "":
		scheduler = "Slurm"
		list, err = parseSlurm(nodes, cmp.Or(os.Getenv("SLURM_TASKS_PER_NODE"), os.Getenv("SLURM_JOB_CPUS_PER_NODE")))
	case file != "":
		scheduler = "PBS"
		list, err = ReadFile(file)
	case pairs != "":
		scheduler = "LSF"
		list, err = parseLSF(pairs)
	case os.Getenv("LSB_DJOB_HOSTFILE") != "":
		scheduler = "LSF"
		list, err = ReadFile(os.Getenv("LSB_DJOB_HOSTFILE"))
	case os.Getenv("LSB_HOSTS") != "":
		scheduler = "LSF"
		list, err = ParseList(strings.Join(strings.Fields(os.Getenv("LSB_HOSTS")), ","))
	}
	if err != nil {
		return nil, scheduler, fmt.Errorf("cannot read the hosts of the %s job: %w", scheduler, err)
	}
	own, _ := os.Hostname()
	for i, e := range list {
		// A scheduler may know this host by a longer name, or by one of its own.
		if e.Name == os.Getenv("SLURMD_NODENAME") || strings.HasPrefix(fold(e.Name), fold(own)+".") {
			list[i].Name = "localhost"
		}
	}
	return list, scheduler, nil
}

// ReadFile is ParseFile for a file's name.
func ReadFile(name string) (List, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the hostfile: %w", err)
	}
	defer func() { _ = file.Close() }()
	list, err := ParseFile(file)
	if err != nil {
		return nil, fmt.Errorf("hostfile %s: %w", name, err)
	}
	return list, nil
}

// parseLSF reads "a 4 b 2".
func parseLSF(pairs string) (list List, err error) {
	words := strings.Fields(pairs)
	if len(words)%2 != 0 {
		return nil, errors.New("want a number after each host")
	}
	for ; len(words) > 0 && err == nil; words = words[2:] {
		err = list.add(words[0] + " slots=" + words[1])
	}
	return list, cmp.Or(err, list.check())
}

// parseSlurm reads names such as "n[01-03,7],big", and their slots, such as "2(x4),8". With no slots, each has one.
func parseSlurm(nodes, slots string) (list List, err error) {
	names, err := expandNames(nodes)
	if err != nil {
		return nil, err
	}
	for item := range strings.SplitSeq(cmp.Or(slots, fmt.Sprintf("1(x%d)", len(names))), ",") {
		count, repeats, _ := strings.Cut(strings.TrimSuffix(item, ")"), "(x")
		times, err := strconv.Atoi(cmp.Or(repeats, "1"))
		if err != nil || times < 1 || times > len(names)-len(list) {
			return nil, fmt.Errorf("the slots %.40q do not fit %d hosts", slots, len(names))
		}
		for _, name := range names[len(list):][:times] {
			n, err := parseCount(count, 0)
			if err = cmp.Or(err, CheckName(name)); err != nil {
				return nil, err
			}
			list = append(list, Entry{Name: name, Slots: n})
		}
	}
	return list, list.check()
}

func expandNames(nodes string) (names []string, err error) {
	stems := []string{""} // of the names of the current item
	for rest := nodes + ","; rest != ""; {
		i := strings.IndexAny(rest, ",[")
		endings, opens := []string{rest[:i]}, rest[i] == '['
		if rest = rest[i+1:]; opens {
			var ranges string
			if ranges, rest, opens = strings.Cut(rest, "]"); !opens {
				return nil, fmt.Errorf("%.40q lacks a ]", nodes)
			}
			if endings, err = expandRanges(endings[0], ranges); err != nil {
				return nil, err
			}
		}
		if len(names)+len(stems)*len(endings) > mostHosts || len(stems[0])+len(endings[0]) > longestName {
			return nil, fmt.Errorf("%.40q names more than %d hosts, or one that is too long", nodes, mostHosts)
		}
		var longer []string
		for _, stem := range stems {
			for _, ending := range endings {
				longer = append(longer, stem+ending)
			}
		}
		if stems = longer; !opens {
			names, stems = append(names, stems...), []string{""}
		}
	}
	return names, nil
}

// expandRanges keeps the width of each range's first number, as in "08-10".
func expandRanges(prefix, ranges string) (names []string, err error) {
	for span := range strings.SplitSeq(ranges, ",") {
		low, high, _ := strings.Cut(span, "-")
		first, lowErr := strconv.ParseUint(low, 10, 32)
		last, highErr := strconv.ParseUint(cmp.Or(high, low), 10, 32)
		if lowErr != nil || highErr != nil || first > last || uint64(len(names))+last-first >= mostHosts || len(prefix)+len(low) > longestName {
			return nil, fmt.Errorf("%.40q is no range of at most %d hosts", span, mostHosts)
		}
		for n := first; n <= last; n++ {
			names = append(names, fmt.Sprintf("%s%0*d", prefix, len(low), n))
		}
	}
	return names, nil
}
