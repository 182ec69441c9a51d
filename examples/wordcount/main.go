// Wordcount counts the words in files and folders, and prints them as "LC_ALL=C sort | uniq -c" would:
//
//	go run ./examples/wordcount [-n RANKS] [-o FILE] PATH...
//
// It starts its own ranks, so the one binary is all that it needs. Each counts its share of every file. The ranks
// then swap their counts, so that each has one range of the alphabet. A word is what lies between ASCII white space.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commio"
)

func main() {
	ranks := flag.Int("n", 0, "how many `ranks` to start; 0 means one for each core")
	output := flag.String("o", "", "write to this `file`, and not to standard output")
	if flag.Parse(); flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: wordcount [-n RANKS] [-o FILE] PATH...")
		os.Exit(2)
	}
	comm.RunN(*ranks, func(world *comm.Comm) error {
		tallies, err := count(world, flag.Args())
		if err != nil {
			return err
		}
		if tallies, err = exchange(world, tallies); err != nil {
			return err
		}
		if *output != "" {
			return commio.WriteFile(world, *output, format(tallies), 0o666)
		}
		text, _, err := collectives.GatherAppend(world, nil, format(tallies), 0)
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		return err
	})
}

type tally struct {
	Word  string
	Count int
}

// count returns the words of this rank's share of each file, in no order.
func count(world *comm.Comm, paths []string) (tallies []tally, err error) {
	defer comm.Region("count")()
	places := map[string]int{} // in tallies
	for _, name := range filesIn(paths) {
		for line, err := range commio.Lines(world, name) {
			if err != nil {
				return nil, err
			}
			for word, rest := cutWord(line); len(word) > 0; word, rest = cutWord(rest) {
				if i, known := places[string(word)]; known {
					tallies[i].Count++
				} else {
					tallies = append(tallies, tally{string(word), 1})
					places[tallies[len(tallies)-1].Word] = len(tallies) - 1
				}
			}
		}
	}
	return tallies, nil
}

// filesIn also lists what it cannot read, for Lines to say why. Within a folder it follows no links.
func filesIn(paths []string) (names []string) {
	for _, path := range paths {
		if stat, err := os.Stat(path); err != nil || !stat.IsDir() {
			names = append(names, path)
			continue
		}
		_ = filepath.WalkDir(path+"/", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Type().IsRegular() {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

func cutWord(text []byte) (word, rest []byte) {
	isSpace := func(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }
	start := 0
	for start < len(text) && isSpace(text[start]) {
		start++
	}
	end := start
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

// exchange returns all ranks' tallies of the words in this rank's range, sorted. A sample makes the ranges about equal.
func exchange(world *comm.Comm, tallies []tally) ([]tally, error) {
	defer comm.Region("exchange")()
	const samples = 1000
	var sample []string
	for i := 0; i < len(tallies); i += len(tallies)/samples + 1 {
		sample = append(sample, tallies[i].Word)
	}
	sample, err := collectives.AllreduceValue(world, sample, func(a, b []string) []string { return slices.Concat(a, b) })
	if err != nil {
		return nil, err
	}
	slices.Sort(sample)
	parts := make([][]tally, world.Size())
	var limits []string
	for rank := 1; rank < len(parts) && len(sample) > 0; rank++ {
		limits = append(limits, sample[len(sample)*rank/len(parts)])
	}
	for _, t := range tallies {
		rank, _ := slices.BinarySearch(limits, t.Word)
		parts[rank] = append(parts[rank], t)
	}
	parts, err = collectives.AlltoallValue(world, parts)
	tallies = slices.Concat(parts...)
	slices.SortFunc(tallies, func(a, b tally) int { return strings.Compare(a.Word, b.Word) })
	return tallies, err
}

// format adds up the tallies of each word.
func format(sorted []tally) (text []byte) {
	sum := 0
	for i, t := range sorted {
		if sum += t.Count; i == len(sorted)-1 || sorted[i+1].Word != t.Word {
			text, sum = fmt.Appendf(text, "%7d %s\n", sum, t.Word), 0
		}
	}
	return text
}
