package launch

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// A sink merges streams into one writer. A stream locks it to write, and may
// keep it locked for as long as a line takes.
type sink struct {
	sync.Mutex
	w      io.Writer
	broken func(error) // called at most once

	failed  bool    // w gave an error, so later output is discarded
	told    bool    // broken has been called
	midLine *stream // whose unfinished line was written last, if any
	scratch []byte
}

// newSinks returns one sink twice if both writers lead to the same place.
func newSinks(stdout, stderr io.Writer, broken func(error)) (out, err *sink) {
	out = &sink{w: stdout, broken: broken}
	if stdout == stderr || sameFile(stdout, stderr) {
		return out, out
	}
	return out, &sink{w: stderr, broken: broken}
}

func sameFile(a, b io.Writer) bool {
	fileA, okA := a.(*os.File)
	fileB, okB := b.(*os.File)
	if !okA || !okB {
		return false
	}
	infoA, errA := fileA.Stat()
	infoB, errB := fileB.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// write needs the lock, and some text. It never lets two streams share a line.
func (k *sink) write(from *stream, text []byte) {
	if from.file != nil {
		_, err := from.file.Write(text)
		k.check(err)
	}
	if from.tail != nil {
		from.tail.write(text)
	}
	if k.midLine != from {
		k.endLine()
	}
	if from.prefix != nil {
		k.scratch = k.scratch[:0]
		continued, prefix := k.midLine == from, from.prefix()
		for line := range bytes.Lines(text) {
			if !continued {
				k.scratch = append(k.scratch, prefix...)
			}
			k.scratch, continued = append(k.scratch, line...), false
		}
		text = k.scratch
	}
	k.put(text)
	k.midLine = nil
	if text[len(text)-1] != '\n' {
		k.midLine = from
	}
}

// say writes the launcher's own lines between those of the ranks.
func (k *sink) say(text string) {
	k.Lock()
	defer k.Unlock()
	if k.endLine(); text != "" {
		k.put([]byte(text))
	}
}

// endLine needs the lock.
func (k *sink) endLine() {
	if k.midLine != nil {
		k.midLine = nil
		k.put([]byte{'\n'})
	}
}

func (k *sink) put(text []byte) {
	if k.failed {
		return
	}
	_, err := k.w.Write(text)
	k.failed = err != nil
	k.check(err)
}

// check needs the lock.
func (k *sink) check(err error) {
	if err != nil && !k.told {
		k.told = true
		k.broken(err)
	}
}
