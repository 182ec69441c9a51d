package commtest

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A rank tells its parent how far it came by ending a line of output with one of these.
const (
	enteredMark  = "\x00commtest entered\n"
	returnedMark = "\x00commtest returned\n" // only ends the body's last line
	skippedMark  = "\x00commtest skipped\n"
)

// framing matches what a verbose test binary prints of its own accord.
var framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) .*| *--- (PASS|SKIP): .*|PASS|FAIL|coverage: .*)?\n$`)

// A rankLog takes the ranks' tagged output, notes the marks in it, and passes on what the tests said.
type rankLog struct {
	to               io.Writer
	pending          []byte          // an unfinished line
	entered, skipped map[string]bool // by tag
}

func newRankLog(to io.Writer) *rankLog {
	return &rankLog{to: to, entered: make(map[string]bool), skipped: make(map[string]bool)}
}

func (l *rankLog) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if l.pending = append(l.pending, part...); bytes.HasSuffix(part, []byte{'\n'}) {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *rankLog) flush() {
	tag, text, _ := strings.Cut(string(l.pending), " ")
	tag += " "
	l.pending = l.pending[:0]
	if before, ok := strings.CutSuffix(text, enteredMark); ok {
		l.entered[tag], text = true, before
	} else if before, ok := strings.CutSuffix(text, skippedMark); ok {
		l.skipped[tag], text = true, before
	}
	text = strings.TrimSuffix(text, returnedMark)
	if text != "" && !framing.MatchString(text) {
		_, _ = fmt.Fprintln(l.to, tag+strings.TrimSuffix(text, "\n")) // a test's log cannot fail
	}
}
