package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// report writes the plots, and README.md with the tables.
func (c *contest) report() error {
	line := c.usualLine()
	var text strings.Builder
	fmt.Fprintf(&text, "# Time per operation\n\n%d ranks on %d CPUs (%s), %d rounds. Each figure is the median batch, in nanoseconds.\n",
		c.ranks, runtime.NumCPU(), cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH), c.rounds)
	if line > 0 {
		fmt.Fprintf(&text, "A bare cache line usually took %.0f ns, and only batches with lines within %g times that count.\nA dash means fewer than %d such batches: run more rounds.\n", line, lineTolerance, fewestBatches)
	} else {
		text.WriteString("Ranks share CPUs, so the bare cache line says nothing and every batch counts.\n")
	}
	if len(c.entrants) > 1 {
		text.WriteString("The speed-up is the fastest other MPI's time over shmpi's.\n")
	} else {
		text.WriteString("No other MPI ran.\n")
	}
	for _, note := range c.skipped {
		fmt.Fprintf(&text, "\n    skipped %s\n", note)
	}
	for _, name := range c.cases {
		points := slices.DeleteFunc(slices.Clone(c.points), func(p point) bool { return p.name != name })
		slices.SortFunc(points, func(a, b point) int { return a.bytes - b.bytes })
		fmt.Fprintf(&text, "\n## %s\n\n%s", name, c.table(points, line))
		p, err := c.plot(name, points, line)
		if err != nil {
			return err
		}
		if p == nil {
			continue
		}
		if err := p.Save(plotWidth, plotHeight, filepath.Join(c.folder, name+".svg")); err != nil {
			return err
		}
		fmt.Fprintf(&text, "\n![Time of %s against size](%[1]s.svg)\n", name)
	}
	return os.WriteFile(filepath.Join(c.folder, "README.md"), []byte(text.String()), 0o666)
}

func (c *contest) table(points []point, line float64) string {
	text := "| bytes |"
	for _, e := range c.entrants {
		text += " " + strings.ReplaceAll(e.name, "|", `\|`) + " |"
	}
	text += " speed-up |\n|" + strings.Repeat("--:|", len(c.entrants)+2) + "\n"
	for _, p := range points {
		text += fmt.Sprintf("| %d |", p.bytes)
		figures := make([]float64, len(c.entrants))
		for i, e := range c.entrants {
			figures[i] = e.figure(p, line)
			text += cell(figures[i], 1)
		}
		speedUp := 0.0
		// A peer without a figure may have been the fastest.
		if len(figures) > 1 && !slices.Contains(figures, 0) {
			speedUp = slices.Min(figures[1:]) / figures[0]
		}
		text += cell(speedUp, 2) + "\n"
	}
	return text
}

func cell(value float64, decimals int) string {
	if value == 0 {
		return " - |"
	}
	return fmt.Sprintf(" %.*f |", decimals, value)
}
