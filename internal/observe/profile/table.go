package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/shmpi/shmpi/affinity"
)

// A Table sums the batches of a job. The zero value is empty.
type Table struct {
	ranks map[int]*sums // those that have sent anything
}

type sums struct {
	byOp     map[string]Total
	byRegion map[string]Total
	all      Total // of the calls
	elapsed  time.Duration
	complete bool
}

// Add takes a rank's next batch.
func (t *Table) Add(rank int, b *Batch) {
	if t.ranks == nil {
		t.ranks = map[int]*sums{}
	}
	if t.ranks[rank] == nil {
		t.ranks[rank] = &sums{byOp: map[string]Total{}, byRegion: map[string]Total{}}
	}
	s := t.ranks[rank]
	s.elapsed, s.complete = b.Elapsed, b.Last
	for op, total := range b.Totals {
		s.byOp[op], s.all = s.byOp[op].plus(total), s.all.plus(total)
	}
	for name, total := range b.Regions {
		s.byRegion[name] = s.byRegion[name].plus(total)
	}
}

// A row is one operation, or all of them, across the ranks.
type row struct {
	name        string
	sum         Total
	least, most extreme
}

type extreme struct {
	rank int
	time time.Duration
}

func (e extreme) String() string { return fmt.Sprintf("%s (%d)", duration(e.time), e.rank) }

func (t *Table) row(name string, ranks []int, pick func(*sums) Total) row {
	r := row{name: name}
	for i, rank := range ranks {
		total := pick(t.ranks[rank])
		r.sum = r.sum.plus(total)
		if i == 0 || total.Time < r.least.time {
			r.least = extreme{rank, total.Time}
		}
		if i == 0 || total.Time > r.most.time {
			r.most = extreme{rank, total.Time}
		}
	}
	return r
}

// rows has one for each name that any rank has, the slowest first.
func (t *Table) rows(ranks []int, pick func(*sums) map[string]Total) []row {
	byName := map[string]row{}
	for _, rank := range ranks {
		for name := range pick(t.ranks[rank]) {
			if _, done := byName[name]; !done {
				byName[name] = t.row(printable(name), ranks, func(s *sums) Total { return pick(s)[name] })
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b row) int {
		return cmp.Or(cmp.Compare(b.sum.Time, a.sum.Time), cmp.Compare(a.name, b.name))
	})
}

// printable quotes a region's name if it would break the table, or do something to a terminal.
func printable(name string) string {
	if quoted := strconv.Quote(name); name == "" || quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

// String lists the operations, and then the regions.
func (t *Table) String() string {
	ranks := slices.Sorted(maps.Keys(t.ranks))
	if len(ranks) == 0 {
		return "Profile: no rank reported any call.\n"
	}
	var elapsed time.Duration
	var cutShort affinity.Set // prints as a list of ranges
	for _, rank := range ranks {
		s := t.ranks[rank]
		if elapsed += s.elapsed; !s.complete {
			cutShort = append(cutShort, rank)
		}
	}
	rows := t.rows(ranks, func(s *sums) map[string]Total { return s.byOp })
	all, n := t.row("all calls", ranks, func(s *sums) Total { return s.all }), time.Duration(len(ranks))

	var b strings.Builder
	fmt.Fprintf(&b, "Profile of %d %s, over %s from Init:\n", len(ranks), plural(len(ranks)), duration(elapsed/n))
	writeRows(&b, "call", append(rows, all), n, elapsed)
	if gap := all.most.time - all.least.time; len(ranks) > 1 {
		fmt.Fprintf(&b, "Imbalance: rank %d spent %s more in calls than rank %d, which is %s of the run.\n",
			all.most.rank, duration(gap), all.least.rank, percent(gap, t.ranks[all.most.rank].elapsed)) // a rank that starts late has a shorter run
	}
	if regions := t.rows(ranks, func(s *sums) map[string]Total { return s.byRegion }); len(regions) > 0 {
		writeRows(&b, "region", regions, n, elapsed)
	}
	if cutShort != nil {
		fmt.Fprintf(&b, "The last calls of %s %v may be missing, for want of Finalize.\n", plural(len(cutShort)), cutShort)
	}
	return b.String()
}

func writeRows(b *strings.Builder, heading string, rows []row, ranks, elapsed time.Duration) {
	width := len(heading) // the writer aligns to the right, so names are padded
	for _, r := range rows {
		width = max(width, len(r.name))
	}
	w := tabwriter.NewWriter(b, 0, 0, 2, ' ', tabwriter.AlignRight)
	// A strings.Builder cannot fail.
	_, _ = fmt.Fprintf(w, "%-*s\tcalls\tbytes\tmean time\tof run\tleast (rank)\tmost (rank)\t\n", width, heading)
	for _, r := range rows {
		_, _ = fmt.Fprintf(w, "%-*s\t%d\t%s\t%s\t%s\t%v\t%v\t\n", width, r.name,
			r.sum.Calls, size(r.sum.Bytes), duration(r.sum.Time/ranks), percent(r.sum.Time, elapsed), r.least, r.most)
	}
	_ = w.Flush()
}

func plural(ranks int) string {
	if ranks == 1 {
		return "rank"
	}
	return "ranks"
}

func percent(part, whole time.Duration) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func duration(d time.Duration) string { return scaled(int64(d), 1000, "ns", "µs", "ms", "s") }

func size(bytes int64) string { return scaled(bytes, 1024, "B", "KiB", "MiB", "GiB", "TiB") }

func scaled(n int64, step float64, units ...string) string {
	v, unit := float64(n), 0
	for ; v >= step && unit < len(units)-1; unit++ {
		v /= step
	}
	if unit == 0 {
		return fmt.Sprintf("%d %s", n, units[0])
	}
	return fmt.Sprintf("%.1f %s", v, units[unit])
}
