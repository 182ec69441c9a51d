// Package textfile reads the short files that users write for the launcher, however their editor saved them.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const longest = 1 << 20

// Lines returns the lines of a file of at most 1 MiB, without their ends or a byte order mark.
func Lines(r io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(r, longest+1))
	if err != nil {
		return nil, err
	} else if len(data) > longest {
		return nil, errors.New("the file may have at most 1 MiB")
	}
	return strings.Split(strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n").Replace(string(data)), "\n"), nil
}

// Each calls read with each line and its number, less any comment from # on, and adds that number to its error.
func Each(r io.Reader, read func(line string, number int) error) error {
	lines, err := Lines(r)
	for i := 0; i < len(lines) && err == nil; i++ {
		line, _, _ := strings.Cut(lines[i], "#")
		if err = CheckText(line); err == nil {
			err = read(line, i+1)
		}
		err = AtLine(i+1, err)
	}
	return err
}

// CheckText refuses what is in another encoding.
func CheckText(text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return errors.New("this is not UTF-8 text: save the file as UTF-8")
	}
	return nil
}

// AtLine returns nil for nil.
func AtLine(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", number, err)
}
