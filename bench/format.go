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

const columns = "%-13s %10s %16s %17s %18s\n"

func tableHeader(ranks int, memory string) string {
	return fmt.Sprintf("# ranks: %d, buffers: %s, cpu: %s\n"+columns, ranks, memory, cpuName(), "case", "bytes", "result", "rate", "line before/after")
}

func cpuName() string { return cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH) }

func tableRow(r result) string {
	sorted := slices.SortedFunc(slices.Values(r.batches), func(a, b batch) int { return cmp.Compare(a.figure, b.figure) })
	median := sorted[len(sorted)/2]

	bytes, rate, line := "-", "-", "-"
	figure := fmt.Sprintf("%.1f ns", median.figure)
	switch {
	case r.percent:
		figure = fmt.Sprintf("%.2f %%CPU", median.figure)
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
	return fmt.Sprintf(columns, r.name, bytes, figure, rate, line)
}

func goHeader(_ int, memory string) string {
	return fmt.Sprintf("goos: %s\ngoarch: %s\ncpu: %s\nbuffers: %s\n", runtime.GOOS, runtime.GOARCH, cpuName(), memory)
}

func goLines(r result) string {
	name := fmt.Sprintf("Benchmark%s%s/ranks=%d", strings.ToUpper(r.name[:1]), r.name[1:], r.worldSize)
	if r.buffers != nil {
		name += fmt.Sprintf("/bytes=%d", r.bytes)
	}
	unit := "ns/op"
	if r.percent {
		unit = "%CPU"
	}
	var text strings.Builder
	for _, b := range r.batches {
		fmt.Fprintf(&text, "%s\t%d\t%.2f %s", name, r.rounds, b.figure, unit)
		if r.rate != nil {
			fmt.Fprintf(&text, "\t%.2f %s", r.rate.of(r.bytes, r.worldSize, b.figure), r.rate.unit)
		}
		if b.lineBefore > 0 {
			fmt.Fprintf(&text, "\t%.0f line-before-ns\t%.0f line-after-ns", b.lineBefore, b.lineAfter)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
