package main

import (
	"bytes"
	"strconv"

	"github.com/shmpi/shmpi/examples/grep/internal/ere"
)

var newline = []byte{'\n'}

// lineStart returns where the first line at or after offset starts, or len(text).
func lineStart(text []byte, offset int) int {
	if offset == 0 {
		return 0
	}
	_, rest, _ := bytes.Cut(text[offset-1:], newline)
	return len(text) - len(rest)
}

// search returns the matching lines of text as "number:line".
func search(pattern *ere.Pattern, text []byte, linesBefore int) []byte {
	found := make([]byte, 0, min(2*len(text), 1<<30)) // room that is never written takes no memory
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
		if number++; pattern.Match(line) {
			found = append(strconv.AppendInt(found, int64(number), 10), ':')
			found = append(append(found, line...), '\n')
		}
	}
	return found
}
