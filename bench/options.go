package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxSize   = 1 << 30
	maxOffset = 4095
)

type options struct {
	cases  []*benchCase
	sizes  []int
	sized  bool // -sizes was given
	format string
	alloc  bool
	offset int
	count  int
	batch  time.Duration
	sleep  time.Duration
}

func (o *options) flags() (set *flag.FlagSet, sizes *string) {
	set = flag.NewFlagSet("bench", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	sizes = set.String("sizes", "8,64,1K,8K,64K,1M", "`list` of message sizes in bytes, up to 1G; 8:1M doubles from 8 to 1M; reductions round down to a multiple of 8")
	set.IntVar(&o.offset, "offset", 0, "start each buffer this many `bytes` into its allocation; reductions round up to a multiple of 8")
	set.StringVar(&o.format, "format", "table", "table shows the median batch; go shows every batch, for benchstat")
	set.BoolVar(&o.alloc, "alloc", false, "take the buffers from comm.Alloc, not from the Go heap")
	set.IntVar(&o.count, "count", 6, "batches for each case and size")
	set.DurationVar(&o.batch, "time", 5*time.Millisecond, "length of a batch")
	set.DurationVar(&o.sleep, "sleep", 2*time.Second, "how long rank 0 sleeps in the idle case")
	return set, sizes
}

func (o *options) sizesOf(c *benchCase) []int {
	if c.sizes != nil && !o.sized {
		return c.sizes
	}
	return o.sizes
}

// memory says where the buffers lie.
func (o *options) memory() string {
	if o.alloc {
		return "alloc"
	}
	return "heap"
}

func usage() string {
	var text strings.Builder
	text.WriteString("usage: go run ./bench [flags] [case...]\n       shmrun -n RANKS ./bench [flags] [case...]\n       go run ./bench compare [-help]\n\nCases (those marked * run only when named):\n")
	for _, c := range cases {
		name := c.name
		if c.named {
			name += "*"
		}
		fmt.Fprintf(&text, "  %-13s %s\n", name, c.about)
	}
	text.WriteString("\nFlags:\n")
	set, _ := new(options).flags()
	set.SetOutput(&text)
	set.PrintDefaults()
	return text.String()
}

func parseOptions(args []string, ranks int) (*options, error) {
	o := new(options)
	set, sizes := o.flags()
	err := set.Parse(args)
	if err != nil {
		return nil, err
	}
	if _, ok := formats[o.format]; !ok {
		return nil, fmt.Errorf("-format is table or go, not %q", o.format)
	}
	if o.count < 1 || o.batch <= 0 || o.sleep <= 0 {
		return nil, errors.New("-count, -time and -sleep must be positive")
	}
	if o.offset < 0 || o.offset > maxOffset {
		return nil, fmt.Errorf("-offset is from 0 to %d, not %d", maxOffset, o.offset)
	}
	if o.sizes, err = parseSizes(*sizes); err != nil {
		return nil, fmt.Errorf("-sizes: %w", err)
	}
	set.Visit(func(f *flag.Flag) { o.sized = o.sized || f.Name == "sizes" })
	if o.cases, err = selectCases(set.Args()); err != nil {
		return nil, err
	}
	for _, c := range o.cases {
		if c.backlog != nil && slices.Max(o.sizes) > maxBacklog {
			return nil, fmt.Errorf("%s takes each size as a count, of at most %d", c.name, maxBacklog)
		}
		if ranks < c.ranks {
			return nil, fmt.Errorf("%s needs %d ranks and has %d; start it as: shmrun -n %[2]d ./bench %[1]s", c.name, c.ranks, ranks)
		}
	}
	return o, nil
}

func selectCases(names []string) ([]*benchCase, error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(cases), func(c *benchCase) bool { return c.named }), nil
	}
	var chosen []*benchCase
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return nil, fmt.Errorf("flags go before the cases, and %s comes after one", name)
		}
		i := slices.IndexFunc(cases, func(c *benchCase) bool { return strings.EqualFold(c.name, name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no case %q; -help lists them", name)
		}
		chosen = append(chosen, cases[i])
	}
	return chosen, nil
}

func parseSizes(list string) ([]int, error) {
	var sizes []int
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, ":")
		from, err := parseSize(first)
		if err != nil {
			return nil, err
		}
		to := from
		if isRange {
			if to, err = parseSize(last); err != nil {
				return nil, err
			}
		}
		if to < from {
			return nil, fmt.Errorf("the range %q runs backwards", item)
		}
		for size := from; size <= to; size = nextSize(size) {
			sizes = append(sizes, size)
		}
	}
	return sizes, nil
}

func nextSize(size int) int {
	if size == 0 {
		return elemSize
	}
	return 2 * size
}

func parseSize(text string) (int, error) {
	digits, shift := strings.ToUpper(strings.TrimSpace(text)), 0
	for i, suffix := range []string{"K", "M", "G"} {
		if number, ok := strings.CutSuffix(digits, suffix); ok {
			digits, shift = number, 10*(i+1)
			break
		}
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 || n > maxSize>>shift {
		return 0, fmt.Errorf("%q is not a size from 0 to 1G, such as 512 or 64K", text)
	}
	return n << shift, nil
}
