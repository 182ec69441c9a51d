package commio_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commio"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/exampletest"
)

func TestExample(t *testing.T) {
	exampletest.Run(t, "Example", Example, 2, `rank 0 reads "a line from rank 0"`, `rank 1 reads "a line from rank 1"`)
}

// allLines joins the shares of all ranks.
func allLines(t *testing.T, world *comm.Comm, name string) []string {
	var mine []string
	for line, err := range commio.Lines(world, name) {
		check.OK(t, err)
		mine = append(mine, string(line))
		_ = append(line, "spoilt"...)
	}
	return slices.Concat(check.Must(collectives.AllgatherValue(world, mine))...)
}

func scanLines(text string) (lines []string) {
	scanner := bufio.NewScanner(strings.NewReader(text))
	for scanner.Buffer(nil, len(text)+1); scanner.Scan(); {
		lines = append(lines, scanner.Text())
	}
	return lines
}

func TestTheSharesAreTheLinesOfAScanner(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	texts := []string{"", "\n", "a", "\r", "a\r\nb\r\n", "a\r\r\n\n\nb\r", long, "a\n" + long + "\r\nb", long + "\n" + long + "\n"}
	for random := rand.New(rand.NewPCG(1, 2)); len(texts) < 60; {
		var text []byte
		for range random.IntN(30) {
			text = append(text, "ab\r\n\n"[random.IntN(5)])
		}
		texts = append(texts, string(text))
	}
	for _, ranks := range []int{1, 2, 3, 7} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				name := filepath.Join(commtest.TempDir(t, world), "text")
				for _, text := range texts {
					if world.Rank() == 0 {
						check.OK(t, os.WriteFile(name, []byte(text), 0o600))
					}
					check.OK(t, collectives.Barrier(world))
					check.Equal(t, allLines(t, world, name), scanLines(text))
				}
			})
		})
	}
}

func TestALineOf100MB(t *testing.T) {
	if check.NeedLong(t, "takes 400 MB"); check.Race() {
		t.Skip("too slow under the race detector")
	}
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		name := filepath.Join(commtest.TempDir(t, world), "text")
		if world.Rank() == 0 {
			check.OK(t, errors.Join(os.WriteFile(name, []byte("a\n"), 0o600), os.Truncate(name, 2+100e6)))
		}
		check.OK(t, collectives.Barrier(world))
		var lengths []int
		for line, err := range commio.Lines(world, name) {
			check.OK(t, err)
			lengths = append(lengths, len(line))
		}
		check.Equal(t, lengths, [][]int{{1, 100e6}, nil, nil}[world.Rank()])
	})
}

func TestLinesOfWhatIsNoPlainFile(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		dir := commtest.TempDir(t, world)
		fifo := filepath.Join(dir, "fifo")
		if world.Rank() == 0 {
			check.OK(t, syscall.Mkfifo(fifo, 0o600))
			go func() { _ = os.WriteFile(fifo, []byte("a\nb"), 0) }()
		}
		check.OK(t, collectives.Barrier(world))
		check.Equal(t, allLines(t, world, fifo), []string{"a", "b"})
		check.Equal(t, allLines(t, world, "/proc/sys/kernel/ostype"), []string{"Linux"})

		refused := func(c *comm.Comm, name string, class error) {
			var errs []error
			for _, err := range commio.Lines(c, name) {
				errs = append(errs, err)
			}
			_, isOpError := errors.AsType[*comm.OpError](errs[0])
			check.Equal(t, []any{len(errs), isOpError, errors.Is(errs[0], class)}, []any{1, true, true})
		}
		refused(world, dir, syscall.EISDIR)
		refused(world, filepath.Join(dir, "absent"), fs.ErrNotExist)
		refused(nil, fifo, comm.ErrComm)
	})
}
