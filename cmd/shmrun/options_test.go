package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func FuzzParse(f *testing.F) {
	f.Add("-n 2 --bind-to=core prog -n x")
	f.Add("--cpu-set 0-3 -- -prog : x")
	f.Add("- --= -np")
	f.Add("-genv A=1 -env B 2 --timeout .5 a : -x C=3 --map-by :oversubscribe -wdir d b c")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		s, err := parse("shmrun", args)
		if err != nil || strings.Contains(line, "-app") || strings.Contains(line, "-configfile") {
			return
		}
		last := s.current().args
		badCount := slices.ContainsFunc(s.commands, func(c command) bool { return c.ranks < 0 || c.ranks > launch.MaxRanks })
		if badCount || !slices.Equal(last, args[len(args)-len(last):]) || s.timeout != nil && *s.timeout < 0 {
			t.Errorf("%q gave %+v", args, s)
		}
	})
}

func TestAdvice(t *testing.T) {
	for typed, want := range map[string]string{
		"bindto": "--bind-to", "map_by": "--map-by", "tiemout": "--timeout", "TRACE": "--trace", "tarce": "--trace",
		"tag": "--tag-output", "report-binding": "--report-bindings", "NP": "--np", "n4": "-n 4", "np16": "-np 16",
	} {
		check.Equal(t, advice(typed), "did you mean "+want+"?")
	}
	check.Equal(t, advice("race"), "build the program with go build -race, and run that")
	for _, typed := range []string{"", "z", "frob", strings.Repeat("n", 100_000)} {
		check.Equal(t, advice(typed), "see shmrun --help")
	}
}

func TestTimeLimit(t *testing.T) {
	for _, c := range []struct {
		variable, line string
		want           time.Duration
	}{
		{"", "a", 0},
		{" 7\r", "a", 7 * time.Second},
		{"7", "--timeout 0 a", 0},
		{"junk", "-timeout=0.25 a", 250 * time.Millisecond},
		{"", "--timeout 1e-30 a", 1},
	} {
		t.Setenv(launch.TimeoutVariable, c.variable)
		check.Equal(t, check.Must(check.Must(parse("shmrun", strings.Fields(c.line))).timeLimit()), c.want)
	}
}

func TestHelpFitsAScreen(t *testing.T) {
	lines := slices.Collect(strings.Lines(help()))
	if len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80+len("\n") }) {
		t.Errorf("more than 24 lines or 80 columns:\n%s", help())
	}
}

func TestManualHasEverySpelling(t *testing.T) {
	manual := string(check.Must(os.ReadFile("../../docs/launcher.md")))
	for _, o := range options {
		for _, name := range o.names {
			if !strings.Contains(manual, "-"+name+"`") && !strings.Contains(manual, "-"+name+" ") {
				t.Errorf("the manual lacks %s", dashed(name))
			}
		}
	}
}
