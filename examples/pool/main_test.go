package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestThePoolFinishesAlthoughAWorkerIsKilled(t *testing.T) {
	// Under shmrun, which deletes the program that it has built, and alone.
	for _, command := range [][]string{{"run", "../../cmd/shmrun", "-n", "1", "."}, {"run", ".", "-workers", "1"}} {
		out, err := exec.Command("go", append(command, "-below", "1000000")...).CombinedOutput()
		for _, want := range []string{"lost a worker", "killed by SIGKILL", "78498 primes below 1000000"} {
			if err != nil || !strings.Contains(string(out), want) {
				t.Fatalf("%v: %v, and %q is not in:\n%s", command, err, want, out)
			}
		}
	}
}
