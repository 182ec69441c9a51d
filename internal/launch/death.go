package launch

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
)

// A Death is how a process that was to succeed has ended. It travels between hosts.
type Death struct {
	Rank, Code int
	Signal     syscall.Signal // 0 if it exited
	Stderr     []byte         // the end of what it wrote
}

// Killer is the signal, or nil.
func (d *Death) Killer() os.Signal {
	if d.Signal == 0 {
		return nil
	}
	return d.Signal
}

// DescribeDeath says how a process has ended, and quotes the line of its stderr that most likely says why.
func DescribeDeath(code int, killer os.Signal, stderr []byte) string {
	text := exitFailure(code).Message
	if sig, ok := killer.(syscall.Signal); ok {
		text = signalFailure(sig).Message
	}
	if line := causeLine(stderr); len(line) > 0 {
		text += fmt.Sprintf(": %.300s", line)
	}
	return text
}

// causeLine is the last line with which Go began the report of a crash, or else the last of all.
func causeLine(stderr []byte) []byte {
	lines := bytes.Split(bytes.TrimSpace(stderr), []byte("\n"))
	for _, line := range slices.Backward(lines) {
		for _, start := range []string{"panic: ", "fatal error: ", "SIGSEGV: ", "SIGABRT: "} {
			if bytes.HasPrefix(line, []byte(start)) {
				return line
			}
		}
	}
	return lines[len(lines)-1]
}

// tailSize has room for the report of a Go program's crash, which gives the cause first.
const tailSize = 32 << 10

// A tail keeps the end of what is written to it. Any goroutine may call its methods.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) write(text []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, text...); len(t.text) > 2*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
}

func (t *tail) bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.Clone(t.text[max(len(t.text)-tailSize, 0):])
}
