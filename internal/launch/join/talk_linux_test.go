package join

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// serveMain answers with many copies of the question. Told to, it holds an answer back until its input ends, and then dies.
func serveMain(ticket *Ticket) {
	ticket.Record(make([]byte, int(ticket.Wish)*3*maxText))
	ticket.Serve(func(question string) []byte {
		if question == "hang" {
			_, _ = os.Stdin.Read(make([]byte, 1))
			ticket.Fail(3, "last words")
			os.Exit(3)
		}
		return bytes.Repeat([]byte(question), 100_000)
	})
}

func TestQuestions(t *testing.T) {
	s, events := newServer(t, os.Geteuid())
	check.Is(t, check.Err(s.Ask(t.Context(), 0, "early")), ErrGone)
	cmd := rankCommand(s.Address(), "serve", "0")
	stdin := must(cmd.StdinPipe())
	check.OK(t, cmd.Start())
	check.Equal(t, <-events, "joined 0")
	for _, question := range []string{"longer than the socket holds", ""} {
		check.Equal(t, string(must(s.Ask(t.Context(), 0, question))), strings.Repeat(question, 100_000))
	}
	check.Equal(t, <-events, "recorded 0 49152")

	for _, question := range []string{"hang", "never read"} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		check.Is(t, check.Err(s.Ask(ctx, 0, question)), context.DeadlineExceeded)
		cancel()
	}
	check.OK(t, stdin.Close())
	if err := cmd.Wait(); err == nil {
		t.Errorf("the rank ended with %v", err)
	}
	check.Equal(t, <-events, "failed 0 3 last words")
	check.Is(t, check.Err(s.Ask(t.Context(), 0, "late")), ErrGone)
}

func FuzzSplit(f *testing.F) {
	for _, copies := range []uint16{0, 1, maxText - 1, maxText, maxText + 1, 3 * maxText} {
		f.Add([]byte{0xff}, copies)
	}
	f.Fuzz(func(t *testing.T, unit []byte, copies uint16) {
		want := bytes.Repeat(unit[:min(len(unit), 7)], int(copies))
		var a assembler
		packets := split(record, 0, want)
		for i, p := range packets {
			got, whole := a.add(must(decode(p.encode())))
			if whole != (i == len(packets)-1) || whole && !bytes.Equal(got, want) {
				t.Fatalf("packet %d of %d gives %d bytes of %d, whole %t", i, len(packets), len(got), len(want), whole)
			}
		}
	})
}

func TestOverlongDataIsDropped(t *testing.T) {
	a := assembler{data: make([]byte, maxData)}
	a.add(packet{kind: part, text: "too much"})
	for _, want := range [][]byte{nil, []byte("end")} {
		got, _ := a.add(packet{kind: record, text: "end"})
		check.Equal(t, got, want)
	}
}
