package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/textfile"
)

// readConfigfile takes the programs from the file that the command line names in their place.
func (s *settings) readConfigfile() error {
	name := s.configfile
	if len(s.commands) > 1 || len(s.current().args) > 0 {
		return errors.New("with a config file the command line names no program")
	}
	file, err := os.Open(name)
	if err != nil {
		return fmt.Errorf("cannot read the config file: %w", err)
	}
	defer func() { _ = file.Close() }()
	if err := s.parseConfig(file); err != nil {
		return fmt.Errorf("config file %s: %w", name, err)
	}
	return nil
}

// parseConfig reads a command on each line. A line of options alone joins the next,
// and what the command line has said of a program holds for all.
func (s *settings) parseConfig(r io.Reader) error {
	lines, err := textfile.Lines(r)
	if err != nil {
		return err
	}
	common := *s.current()
	s.configfile, s.env, s.current().env = "", append(s.env, common.env...), nil
	for number := 1; len(lines) > 0; {
		words, used, err := splitWords(lines)
		if err == nil && len(words) > 0 {
			err = s.parseConfigLine(words, common)
		}
		if err != nil {
			return textfile.AtLine(number, err)
		}
		lines, number = lines[used:], number+used
	}
	if len(s.current().args) == 0 {
		return errors.New("it ends with no program")
	}
	return nil
}

func (s *settings) parseConfigLine(words []string, common command) (err error) {
	for more := true; more && len(words) > 0 && err == nil; {
		if len(s.current().args) > 0 {
			s.commands = append(s.commands, command{ranks: common.ranks, dir: common.dir, path: common.path, bare: common.bare})
		}
		words, more, err = s.parseCommand(words)
		switch {
		case s.configfile != "":
			err = errors.New("a config file cannot name another")
		case len(s.commands) > launch.MaxRanks:
			err = fmt.Errorf("a job has at most %d ranks", launch.MaxRanks)
		}
	}
	return err
}

// splitWords reads the words of the first line, and of those that a last backslash joins to it.
// Quotes keep blanks in a word, and # in place of a word starts a comment. Nothing is expanded.
func splitWords(lines []string) (words []string, used int, err error) {
	for joined := true; joined && used < len(lines); used++ {
		rest := strings.TrimSpace(lines[used])
		for joined = false; rest != "" && rest[0] != '#' && !joined; rest = strings.TrimSpace(rest) {
			var word string
			if word, rest, joined, err = cutWord(rest); cmp.Or(err, textfile.CheckText(word)) != nil {
				return nil, 0, cmp.Or(textfile.CheckText(lines[used]), err)
			}
			if word != "" || !joined {
				words = append(words, word)
			}
		}
	}
	return words, used, nil
}

func cutWord(text string) (word, rest string, joined bool, err error) {
	var parts []string
	for {
		i := strings.IndexFunc(text, func(r rune) bool { return r == '"' || r == '\'' || unicode.IsSpace(r) })
		if i < 0 {
			text, joined = strings.CutSuffix(text, `\`)
			return strings.Join(append(parts, text), ""), "", joined, nil
		}
		if parts = append(parts, text[:i]); text[i] != '"' && text[i] != '\'' {
			return strings.Join(parts, ""), text[i:], false, nil
		}
		quoted, after, closed := strings.Cut(text[i+1:], text[i:i+1])
		if !closed {
			return "", "", false, fmt.Errorf("a %c is not closed", text[i])
		}
		parts, text = append(parts, quoted), after
	}
}
