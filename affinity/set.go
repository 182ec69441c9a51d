package affinity

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxCPUs bounds CPU numbers. The largest kernels are built for 8,192.
const maxCPUs = 1 << 16

// maxNamed bounds the work that one list can ask for, counted in CPUs named, repeats included.
const maxNamed = 4 * maxCPUs

// A Set holds CPU numbers, as the kernel and taskset count them, ascending and without repeats.
type Set []int

// ParseSet reads a CPU list such as "0-3,8,16-31:2", where ":2" is taskset's stride.
// Commas or white space part the items, in any order. CPU numbers end at 65,535.
// A blank list, as sysfs shows for a node without CPUs, is the empty set.
func ParseSet(list string) (Set, error) {
	var set Set
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		first, last, stride, err := parseRange(item)
		if err != nil {
			return nil, fmt.Errorf("bad CPU list: %.40q %w", item, err)
		}
		for cpu := first; cpu <= last; cpu += stride {
			set = append(set, cpu)
		}
		if len(set) > maxNamed {
			return nil, fmt.Errorf("bad CPU list: it names more than %d CPUs", maxNamed)
		}
	}
	slices.Sort(set)
	return slices.Compact(set), nil
}

func parseRange(item string) (first, last, stride int, err error) {
	span, step, hasStep := strings.Cut(item, ":")
	low, high, hasHigh := strings.Cut(span, "-")
	if !hasHigh {
		high = low
	}
	if !hasStep {
		step = "1"
	}
	var numbers [3]int
	for i, text := range []string{low, high, step} {
		n, err := strconv.ParseUint(text, 10, 16)
		if errors.Is(err, strconv.ErrRange) {
			return 0, 0, 0, fmt.Errorf("goes past the limit of %d", maxCPUs-1)
		}
		if err != nil || hasStep && !hasHigh {
			return 0, 0, 0, errors.New("is not a number or a range such as 0-3")
		}
		numbers[i] = int(n)
	}
	first, last, stride = numbers[0], numbers[1], numbers[2]
	if first > last {
		return 0, 0, 0, errors.New("runs backwards")
	}
	if stride == 0 {
		return 0, 0, 0, errors.New("has a stride of 0")
	}
	return first, last, stride, nil
}

// String returns the set as a kernel CPU list, such as "0-3,8".
func (s Set) String() string {
	var list []byte
	for i := 0; i < len(s); i++ {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, int64(s[i]), 10)
		first := i
		for i+1 < len(s) && s[i+1] == s[i]+1 {
			i++
		}
		if i > first {
			list = strconv.AppendInt(append(list, '-'), int64(s[i]), 10)
		}
	}
	return string(list)
}

func (s Set) has(cpu int) bool {
	_, found := slices.BinarySearch(s, cpu)
	return found
}
