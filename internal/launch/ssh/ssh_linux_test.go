package ssh

import (
	"strings"
	"testing"
)

// cmd/shmrun and internal/testing/jobtest test whole sessions.

func FuzzGreeting(f *testing.F) {
	for _, line := range []string{"shmpi agent 7\n", "shmpi agent 7\r\n", "shmpi agent 77\n", "shmpi agent 7", "\x1b[1mHelloshmpi agent 7\n", "\n"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		err := checkGreeting(line, 7)
		if (err == nil) != (line == "shmpi agent 7\n") || err != nil && strings.ContainsAny(err.Error(), "\r\n\x1b") {
			t.Errorf("%q gave %v", line, err)
		}
	})
}
