package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type result struct {
	stdout, stderr string
	code           int
}

func run(t *testing.T, stdin string, command ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// goSources joins a few megabytes of the Go distribution.
func goSources(t *testing.T) string {
	t.Helper()
	root := strings.TrimSpace(run(t, "", "go", "env", "GOROOT").stdout)
	names, err := filepath.Glob(filepath.Join(root, "src", "[b-f]*", "*.go"))
	if err != nil || len(names) == 0 {
		t.Fatalf("no sources in %s: %v", root, err)
	}
	var text strings.Builder
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		text.Write(source)
	}
	return strings.Repeat(text.String(), 1+(3<<20)/text.Len())
}

func TestUnderTheLauncher(t *testing.T) {
	dir := t.TempDir()
	if build := run(t, "", "go", "build", "-o", dir, ".", "../../cmd/shmrun"); build.code != 0 {
		t.Fatal(build.stderr)
	}
	grep := func(t *testing.T, stdin, ranks string, args ...string) result {
		t.Helper()
		return run(t, stdin, append([]string{filepath.Join(dir, "shmrun"), "-n", ranks, filepath.Join(dir, "grep")}, args...)...)
	}

	t.Run("equals GNU grep", func(t *testing.T) {
		if version, _ := exec.Command("grep", "--version").Output(); !bytes.Contains(version, []byte("(GNU grep)")) {
			t.Skip("GNU grep is not installed")
		}
		sources := goSources(t)
		for _, test := range []struct {
			name, locale, text string
			patterns           []string
		}{
			{"empty", "C", "", []string{""}},
			{"no final newline", "C", "one\ntwo\r\n\x00\xff\nthree", []string{"e$", "", "four"}},
			{"long line", "C", "a\n" + strings.Repeat("x", 1<<20) + "a\nb\na\n", []string{"a$"}},
			{"sources", "C", sources, []string{"", `^func \(\w+ \*?[A-Z]\w*\)`, `\<(panic|recover)\>`, `"[^ -~]{2}"`}},
			{"sources", "C.UTF-8", sources, []string{`"[^"]*☺.`}},
		} {
			t.Setenv("LC_ALL", test.locale)
			file := filepath.Join(dir, "input")
			if err := os.WriteFile(file, []byte(test.text), 0o600); err != nil {
				t.Fatal(err)
			}
			for _, pattern := range test.patterns {
				want := run(t, "", "grep", "-an", "-E", pattern, file)
				for _, ranks := range []string{"1", "2", "3", "7"} {
					if got := grep(t, "", ranks, pattern, file); got.stdout != want.stdout || got.code != want.code {
						t.Errorf("%s, %#q, %s ranks: %d bytes and code %d, want %d and %d\n%s",
							test.name, pattern, ranks, len(got.stdout), got.code, len(want.stdout), want.code, got.stderr)
					}
				}
			}
		}
	})

	t.Run("standard input", func(t *testing.T) {
		if got := grep(t, "a\nb\n", "3", "b", "-"); got != (result{stdout: "2:b\n"}) {
			t.Errorf("got %+v", got)
		}
	})

	t.Run("errors are told once", func(t *testing.T) {
		for want, args := range map[string][]string{
			"usage":           {"a"},
			"unmatched (":     {"(a", "main.go"},
			"back-references": {`(a)\1`, "main.go"},
			"no such file":    {"a", filepath.Join(dir, "absent")},
			"is a directory":  {"a", dir},
		} {
			if got := grep(t, "", "3", args...); got.code != 2 || got.stdout != "" || strings.Count(got.stderr, want) != 1 {
				t.Errorf("%q: got %+v, want code 2 and %q", args, got, want)
			}
		}
	})
}
