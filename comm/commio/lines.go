// Package commio reads and writes one file with all the ranks of a communicator.
//
// Every rank opens the file itself, so on several hosts it must lie in a file system that they share.
// Errors are [*comm.OpError], and wrap those of package os.
package commio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/process"
)

// bufferSize makes the cost of a system call vanish, and still fits a core's own cache.
const bufferSize = 128 << 10

func inner(c *comm.Comm) *engine.Comm { return process.Engine.OrNull((*engine.Comm)(c)) }

// Lines yields this rank's share of a file's lines, without their ends, as [bufio.ScanLines] cuts them but of any length.
// The shares, in rank order, are the whole file, which must not change meanwhile. A line is valid until the next.
// An error ends the sequence. It is not collective.
//
// A rank has the lines that start in its [comm.Comm.Share] of the bytes. What has no length, such as a pipe,
// /dev/stdin or a file of /proc, is all rank 0's.
func Lines(c *comm.Comm, name string) iter.Seq2[[]byte, error] {
	const op = "Lines"
	return func(yield func([]byte, error) bool) {
		failure := inner(c).Usable(op)
		if failure == nil {
			failure = inner(c).Failure(op, readShare(c, name, func(line []byte) bool { return yield(line, nil) }))
		}
		if failure != nil {
			yield(nil, (*comm.OpError)(failure))
		}
	}
}

func readShare(c *comm.Comm, name string, yield func([]byte) bool) (err error) {
	from, to, err := byteShare(c, name)
	if err != nil || from == to {
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	r := lineReader{in: bufio.NewReaderSize(file, min(to-from, bufferSize-minBuffer)+minBuffer)}
	if from > 0 { // a line starts at from only if one ends just before
		if _, err := file.Seek(int64(from-1), io.SeekStart); err != nil {
			return err
		}
		r.at = from - 1
		err = r.skipLine(to)
	}
	for err == nil && r.at < to {
		var line []byte
		line, err = r.readLine()
		if (err == nil || errors.Is(err, io.EOF) && len(line) > 0) && !yield(withoutEnd(line)) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// minBuffer is what a rank with a small share reads, to find the end of its last line.
const minBuffer = 4 << 10

// byteShare does not open the file: to open a FIFO and close it again could end its writer.
func byteShare(c *comm.Comm, name string) (from, to int, err error) {
	stat, err := os.Stat(name)
	switch {
	case err != nil:
		return 0, 0, err
	case stat.IsDir():
		return 0, 0, &fs.PathError{Op: "read", Path: name, Err: syscall.EISDIR}
	case stat.Mode().IsRegular() && stat.Size() > 0 && !isStdin(name):
		from, to = c.Share(int(stat.Size()))
	case c.Rank() == 0:
		to = math.MaxInt
	}
	return from, to, nil
}

// isStdin reports a name that may be a regular file on the rank that has the job's input, but is /dev/null on the others.
func isStdin(name string) bool {
	return slices.Contains([]string{"/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}, name)
}

type lineReader struct {
	in   *bufio.Reader
	at   int    // the offset of the next byte
	long []byte // a line that does not fit the buffer
}

// readLine returns the line with its end, or else an error and what came before that.
func (r *lineReader) readLine() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		for r.long = append(r.long[:0], line...); errors.Is(err, bufio.ErrBufferFull); r.long = append(r.long, line...) {
			if line, err = r.in.ReadSlice('\n'); len(line) > cap(r.long)-len(r.long) {
				r.long = slices.Grow(r.long, len(r.long)) // append would grow it by only a quarter
			}
		}
		line = r.long
	}
	r.at += len(line)
	return line, err
}

// skipLine keeps nothing of the line, and gives up at the offset limit, since the rest is another rank's to look at.
func (r *lineReader) skipLine(limit int) error {
	for r.at < limit {
		part, err := r.in.ReadSlice('\n')
		if r.at += len(part); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return nil
}

// withoutEnd clips the line, so that an append to it cannot spoil the next.
func withoutEnd(line []byte) []byte {
	return slices.Clip(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
}
