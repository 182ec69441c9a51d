package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func configured(text string) ([]command, error) {
	s := &settings{commands: []command{{dir: "here"}}}
	err := s.parseConfig(strings.NewReader(text))
	return s.commands, err
}

func TestConfigfileAsPeopleSaveIt(t *testing.T) {
	want := []command{{ranks: 2, dir: "here", args: []string{"ocean", "two words", "a#b", ""}}, {ranks: 3, dir: "there", args: []string{"air"}}}
	for _, text := range []string{
		"-n 2 ocean 'two words' a#b ''\n-n 3 -wdir there air\n",
		"\uFEFF# caf\xe9's plan\r\n\r\n\t-np  2  ocean two\" \"words a#b \"\"  # first\r\n-n 3 -wdir there air",
		"-n 2\nocean \\\n  'two words' a#b\\\n '' :\n--n=3 -wdir there air\r",
		"-n 2 ocean 'two words' a#b '' : -n 3 -wdir there air",
	} {
		check.Equal(t, check.Must(configured(text)), want)
	}
}

func TestConfigfileErrorsHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"a \\\n b\n\n-n x c":         `line 4: -n: want a number`,
		"a\n--frob b":                "line 2: unknown option",
		"a 'b":                       "line 1: a ' is not closed",
		"-configfile again":          "line 1: a config file cannot name another",
		"# nothing\n":                "no program",
		"a\n-n 2":                    "no program",
		"\xff\xfea\x00":              "line 1: this is not UTF-8",
		strings.Repeat("a\n", 2000):  "line 1025: a job has at most 1024 ranks",
		strings.Repeat("a", 1<<20+1): "at most 1 MiB",
	} {
		if _, err := configured(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzConfigfile(f *testing.F) {
	f.Add("-n 2 a 'b c' \\\n d # e\n: --map-by ppr:1:core:pe=2 --output dir=x:nocopy f")
	f.Fuzz(func(t *testing.T, text string) {
		commands, err := configured(text)
		if err == nil && slices.ContainsFunc(commands, func(c command) bool { return len(c.args) == 0 || strings.ContainsRune(c.args[0], 0) }) {
			t.Errorf("%q gave %+v", text, commands)
		}
	})
}
