package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

var formats = map[string]struct {
	header func(ranks int, memory string) string
	result func(result) string
}{
	"table": {tableHeader, tableRow},
	"go":    {goHeader, goLines},
}

const columns = "%-13s %10s %16s %17s %18s"

func tableHeader(ranks int, memory string) string {
	return fmt.Sprintf("# ranks: %d, buffers: %s, cpu: %s\n"+columns+"\n", ranks, memory, cpuName(), "case", "bytes", "result", "rate", "line before/after")
}

func cpuName() string { return cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH) }

// tableRow puts a baseline's row under that of its case.
func tableRow(r result) string {
	if r.baseline == nil {
		return tableLine(r.name, r) + "\n"
	}
	return fmt.Sprintf("%s\n%s  %.2f times as much\n", tableLine(r.name, r), tableLine("  baseline", *r.baseline), r.gain())
}

func tableLine(name string, r result) string {
	sorted := slices.SortedFunc(slices.Values(r.batches), func(a, b batch) int { return cmp.Compare(a.figure, b.figure) })
	median := sorted[len(sorted)/2]

	bytes, rate, line := "-", "-", "-"
	figure := fmt.Sprintf("%.1f ns", median.figure)
	switch {
	case r.counts != "":
		figure = fmt.Sprintf("%.2f %s", median.figure, r.counts)
	case median.figure >= 1e7:
		figure = fmt.Sprintf("%.1f ms", median.figure/1e6)
	}
	if r.buffers != nil {
		bytes = strconv.Itoa(r.bytes)
	}
	if r.rate != nil {
		rate = fmt.Sprintf("%.2f %s", r.rate.of(r.bytes, r.worldSize, median.figure), r.rate.unit)
	}
	if median.lineBefore > 0 {
		line = fmt.Sprintf("%.0f/%.0f ns", median.lineBefore, median.lineAfter)
	}
	return fmt.Sprintf(columns, name, bytes, figure, rate, line)
}

func goHeader(_ int, memory string) string {
	return fmt.Sprintf("goos: %s\ngoarch: %s\ncpu: %s\nbuffers: %s\n", runtime.GOOS, runtime.GOARCH, cpuName(), memory)
}

func goLines(r result) string {
	name := fmt.Sprintf("Benchmark%s%s/ranks=%d", strings.ToUpper(r.name[:1]), r.name[1:], r.worldSize)
	if r.buffers != nil {
		name += fmt.Sprintf("/bytes=%d", r.bytes)
	}
	unit := cmp.Or(r.counts, "ns/op")
	var text strings.Builder
	for i, b := range r.batches {
		fmt.Fprintf(&text, "%s\t%d\t%.2f %s", name, r.rounds, b.figure, unit)
		if r.rate != nil {
			fmt.Fprintf(&text, "\t%.2f %s", r.rate.of(r.bytes, r.worldSize, b.figure), r.rate.unit)
		}
		if r.baseline != nil {
			fmt.Fprintf(&text, "\t%.2f baseline-%s", r.baseline.batches[i].figure, unit)
		}
		if b.lineBefore > 0 {
			fmt.Fprintf(&text, "\t%.0f line-before-ns\t%.0f line-after-ns", b.lineBefore, b.lineAfter)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
