// Grep prints the lines of a file that match a pattern, as GNU "grep -an -E" does:
//
//	go run ./examples/grep PATTERN FILE
//
// It starts a rank on each core, or runs on those of shmrun. Each searches one part of the file, and learns the number
// of its first line from an exclusive scan of the parts' line counts. Rank 0 prints what they find, in file order.
//
// The exit code is 0 if a line matched, 1 if none did and 2 after an error. Text is UTF-8 if LC_ALL,
// LC_CTYPE or LANG says so, and bytes otherwise. Back-references are refused. Rank 0 alone
// searches a pipe, or standard input when FILE is "-".
package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/edsrzf/mmap-go"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/examples/grep/internal/ere"
)

func main() {
	comm.RunN(0, func(world *comm.Comm) error {
		found, err := grep(world, os.Args[1:])
		if world.Rank() > 0 {
			return nil // rank 0 has any error too, and once is enough
		}
		if err == nil {
			_, err = os.Stdout.Write(found)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "grep:", err)
			os.Exit(2)
		} else if len(found) == 0 {
			os.Exit(1)
		}
		return nil
	})
}

// grep returns the whole output on rank 0.
func grep(world *comm.Comm, args []string) ([]byte, error) {
	if len(args) != 2 {
		return nil, fmt.Errorf("usage: %s PATTERN FILE", os.Args[0])
	}
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	pattern, err := ere.Compile(args[0], strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8"))
	if err != nil {
		return nil, err
	}
	part, err := readPart(world, args[1])
	if err := collectives.FirstError(world, err); err != nil {
		return nil, err
	}
	linesBefore, err := collectives.ExscanOne(world, bytes.Count(part, newline), collectives.Sum)
	if err != nil {
		return nil, err
	}
	found := search(pattern, part, linesBefore)
	if world.Rank() == 0 { // its own lines are in place already
		found, _, err = collectives.GatherAppend(world, found, nil, 0)
	} else {
		_, _, err = collectives.GatherAppend(world, nil, found, 0)
	}
	return found, err
}

// readPart returns this rank's lines. commio.Lines would drop their carriage returns, which grep prints.
func readPart(world *comm.Comm, name string) ([]byte, error) {
	if name == "-" || name == "/dev/stdin" { // which is empty on all ranks but 0
		return io.ReadAll(os.Stdin)
	}
	if stat, err := os.Stat(name); err != nil || !stat.Mode().IsRegular() || stat.Size() == 0 {
		if world.Rank() > 0 {
			return nil, nil
		}
		return os.ReadFile(name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	text, err := mmap.Map(file, mmap.RDONLY, 0) // only the pages that this rank touches are read
	lo, hi := world.Share(len(text))
	return text[lineStart(text, lo):lineStart(text, hi)], cmp.Or(err, file.Close())
}
