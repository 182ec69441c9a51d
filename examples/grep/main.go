// Grep prints the lines of a file that match a pattern, as GNU "grep -an -E" does:
//
//	shmrun -n 4 ./examples/grep PATTERN FILE
//
// Each rank searches one part of the file. It learns the number of its first line from an
// exclusive scan of the parts' line counts, and sends what it finds to rank 0, which prints in file order.
//
// The exit code is 0 if a line matched, 1 if none did and 2 after an error. Text is UTF-8 if LC_ALL,
// LC_CTYPE or LANG says so, and bytes otherwise. Back-references are refused. Rank 0 alone
// searches a pipe, or standard input when FILE is "-".
package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/examples/grep/internal/ere"
)

const (
	outputTag  = 0
	maxMessage = 256 << 10
)

// main does without comm.Run, because grep has exit codes of its own.
func main() {
	var matched bool
	world, err := comm.Init()
	if err == nil {
		matched, err = grep(world, os.Args[1:])
	}
	if err == nil {
		err = comm.Finalize()
	}
	if err != nil {
		// A rank that left early has already said why.
		if !errors.Is(err, comm.ErrPeerGone) {
			fmt.Fprintln(os.Stderr, "grep:", err)
		}
		os.Exit(2)
	}
	if world.Rank() == 0 && !matched {
		os.Exit(1)
	}
}

// grep reports on rank 0 whether any line matched.
func grep(world *comm.Comm, args []string) (matched bool, err error) {
	pattern, name, err := parseArgs(args)
	if err != nil {
		if world.Rank() > 0 {
			return false, nil // rank 0 has the same error, and once is enough
		}
		return false, err
	}
	part, err := readPart(world, name)
	if err != nil {
		return false, err
	}
	linesBefore, err := collectives.ExscanOne(world, bytes.Count(part, newline), collectives.Sum)
	if err != nil {
		return false, err
	}

	if world.Rank() > 0 {
		out := &outbox{world: world}
		if _, err := search(out, pattern, part, linesBefore); err != nil {
			return false, err
		}
		return false, out.close()
	}
	matched, err = search(os.Stdout, pattern, part, linesBefore)
	if err != nil {
		return false, err
	}
	othersMatched, err := relay(os.Stdout, world)
	return matched || othersMatched, err
}

func parseArgs(args []string) (pattern *ere.Pattern, file string, err error) {
	if len(args) != 2 {
		return nil, "", errors.New("usage: shmrun [-n RANKS] grep PATTERN FILE")
	}
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	pattern, err = ere.Compile(args[0], strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8"))
	return pattern, args[1], err
}

// An outbox sends a rank's output to rank 0. It does not wait for the sends,
// so the search goes on while rank 0 is busy with earlier parts.
type outbox struct {
	world *comm.Comm
	sends []comm.Request
}

func (o *outbox) Write(p []byte) (int, error) {
	for message := range slices.Chunk(p, maxMessage) {
		o.sends = append(o.sends, comm.Isend(o.world, bytes.Clone(message), 0, outputTag))
	}
	return len(p), nil
}

// close marks the end of the output with an empty message.
func (o *outbox) close() error {
	return comm.WaitAll(append(o.sends, comm.Isend(o.world, []byte{}, 0, outputTag))...)
}

// relay copies the output of the other ranks to w in rank order, and reports whether there was any.
func relay(w io.Writer, world *comm.Comm) (wrote bool, err error) {
	message := make([]byte, maxMessage)
	for rank := 1; rank < world.Size(); {
		status, err := comm.Recv(world, message, rank, outputTag)
		if err != nil {
			return wrote, err
		}
		if status.Count == 0 {
			rank++
			continue
		}
		if _, err := w.Write(message[:status.Count]); err != nil {
			return wrote, err
		}
		wrote = true
	}
	return wrote, nil
}
