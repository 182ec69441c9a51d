package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	lineTolerance = 1.5 // lines within this factor of the usual one are alike
	fewestBatches = 3   // that make a figure
)

// A point is a case at one size.
type point struct {
	name  string
	bytes int
}

// A batch is a time, and the bare line's either side of it (0 if unknown), in nanoseconds.
type batch struct {
	point
	ns, before, after float64
}

var batchPattern = regexp.MustCompile(`(?m)^Benchmark(\w+)/ranks=\d+(?:/bytes=(\d{1,10}))?\t\d+\t(\d{1,15}\.\d+) ns/op(?:.*\t(\d{1,15}) line-before-ns\t(\d{1,15}) line-after-ns)?`)

// parseBatches reads bench's -format go, and passes over whatever else a launcher prints.
func parseBatches(text string) []batch {
	number := func(digits string) float64 {
		n, _ := strconv.ParseFloat(digits, 64) // the pattern leaves a number, or nothing for 0
		return n
	}
	var batches []batch
	for _, m := range batchPattern.FindAllStringSubmatch(text, -1) {
		batches = append(batches, batch{point{strings.ToLower(m[1]), int(number(m[2]))}, number(m[3]), number(m[4]), number(m[5])})
	}
	return batches
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// usualLine is the median of all readings of the bare line, or 0 if they say nothing.
func (c *contest) usualLine() float64 {
	var lines []float64
	for _, e := range c.entrants {
		for _, b := range e.batches {
			if b.before == 0 || c.crowded() {
				return 0
			}
			lines = append(lines, b.before)
		}
	}
	return median(lines)
}

// figure is e's median at p over the batches whose lines were like line, or 0 if those are too few.
func (e *entrant) figure(p point, line float64) float64 {
	var kept []float64
	for _, b := range e.batches {
		alike := min(b.before, b.after) >= line/lineTolerance && max(b.before, b.after) <= line*lineTolerance
		if b.point == p && (line == 0 || alike) {
			kept = append(kept, b.ns)
		}
	}
	if len(kept) < fewestBatches {
		return 0
	}
	return median(kept)
}
