package main

import (
	"fmt"
	"strings"
)

// help fits 80 columns and 24 lines.
func help() string {
	text := []byte(`Usage: shmrun [options] program [arguments] [: [options] program [arguments]]...
Starts the ranks of one job, each on its own CPUs. Go source is built first.

`)
	for _, o := range options {
		if o.about != "" {
			text = fmt.Appendf(text, "  %-22s%s\n", dashed(o.names[0])+" "+strings.Join(o.values, " "), o.about)
		}
	}
	return string(text) + `Also --version, and the spellings of Open MPI and Hydra: see docs/launcher.md.

Examples:
  shmrun -n 4 ./folder-or-program ARGUMENT
  shmrun -n 8 --map-by numa --bind-to core --dry-run
  shmrun --tag-output --timeout 60 -n 1 ./manager : -n 7 ./worker
`
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// advice names the option that an unknown one was probably meant to be.
func advice(unknown string) string {
	typed := strings.ToLower(unknown)
	if typed == "race" {
		return "build the program with go build -race, and run that"
	}
	if stem := strings.TrimRight(typed, "0123456789"); stem != typed && (stem == "n" || stem == "np") {
		return fmt.Sprintf("did you mean -%s %s?", stem, typed[len(stem):])
	}
	// A third of the letters may be wrong; beyond that a guess would mislead.
	best, least := "", max(1, len(typed)/3)+1
	for _, o := range options {
		for _, name := range o.names {
			edits := editDistance(typed, strings.ToLower(name))
			if len(typed) >= 3 && strings.HasPrefix(name, typed) {
				edits = min(edits, 1)
			}
			if edits < least && edits < max(len(name), len(typed)) {
				best, least = name, edits
			}
		}
	}
	if best == "" {
		return "see shmrun --help"
	}
	return fmt.Sprintf("did you mean %s?", dashed(best))
}

// editDistance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(last[j], last[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
