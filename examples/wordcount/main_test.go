package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestItEqualsSortAndUniq(t *testing.T) {
	dir := t.TempDir()
	program, odd, empty, output := filepath.Join(dir, "wordcount"), filepath.Join(dir, "odd"), filepath.Join(dir, "empty"), filepath.Join(dir, "out")
	check.Must(exec.Command("go", "build", "-o", program, ".").Output())
	check.OK(t, os.WriteFile(odd, []byte("a  b\r\n\n\ta\v\xff\u00a0%d\fb"), 0o600))
	check.OK(t, os.WriteFile(empty, nil, 0o600))
	sources := filepath.Join(strings.TrimSpace(string(check.Must(exec.Command("go", "env", "GOROOT").Output()))), "src", "text")

	const script = `export LC_ALL=C; find "$@" -type f -exec sh -c 'for f; do cat "$f"; echo; done' sh {} + | tr -s ' \t-\r' '\n' | grep -a . | sort | uniq -c`
	for _, paths := range [][]string{{empty}, {odd}, {sources, odd}} {
		want := string(check.Must(exec.Command("sh", append([]string{"-c", script, "sh"}, paths...)...).Output()))
		for _, ranks := range []string{"1", "2", "3", "7"} {
			check.Equal(t, string(check.Must(exec.Command(program, append([]string{"-n", ranks}, paths...)...).Output())), want)
		}
		check.Must(exec.Command(program, append([]string{"-n", "3", "-o", output}, paths...)...).Output())
		check.Equal(t, string(check.Must(os.ReadFile(output))), want)
	}

	said, err := exec.Command(program, "-n", "3", filepath.Join(dir, "absent")).CombinedOutput()
	if err == nil || strings.Count(string(said), "no such file") != 1 {
		t.Errorf("a missing file gave %v and %q", err, said)
	}
}
