package main

import (
	"bufio"
	"bytes"
	"io"
	"strconv"

	"github.com/shmpi/shmpi/examples/grep/internal/ere"
)

var newline = []byte{'\n'}

// partOf cuts text into equal slices, and returns the whole lines that start in this rank's.
func partOf(text []byte, rank, ranks int) []byte {
	start := lineStart(text, len(text)*rank/ranks)
	end := lineStart(text, len(text)*(rank+1)/ranks)
	return text[start:end]
}

// lineStart returns where the first line at or after offset starts, or len(text).
func lineStart(text []byte, offset int) int {
	if offset == 0 {
		return 0
	}
	_, rest, _ := bytes.Cut(text[offset-1:], newline)
	return len(text) - len(rest)
}

// search writes the matching lines of text as "number:line", and reports whether there were any.
func search(w io.Writer, pattern *ere.Pattern, text []byte, linesBefore int) (matched bool, err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	number, literal := linesBefore, pattern.Literal()
	for len(text) > 0 {
		// Skip the lines that cannot match at the speed of a substring search.
		if len(literal) > 0 {
			hit := bytes.Index(text, literal)
			if hit < 0 {
				break
			}
			skipped := bytes.LastIndexByte(text[:hit], '\n') + 1
			number += bytes.Count(text[:skipped], newline)
			text = text[skipped:]
		}
		var line []byte
		line, text, _ = bytes.Cut(text, newline)
		number++
		if !pattern.Match(line) {
			continue
		}
		matched = true
		record := append(strconv.AppendInt(out.AvailableBuffer(), int64(number), 10), ':')
		if _, err := out.Write(append(append(record, line...), '\n')); err != nil {
			return matched, err
		}
	}
	return matched, out.Flush()
}
