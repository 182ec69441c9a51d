package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestThePoolFinishesAlthoughAWorkerIsKilled(t *testing.T) {
	// Under shmrun, which deletes the program that it has built, and alone.
	for _, command := range [][]string{{"run", "../../cmd/shmrun", "-n", "1", "."}, {"run", "."}} {
		out, err := exec.Command("go", append(command, "-below", "1000000")...).CombinedOutput()
		for _, want := range []string{"lost a worker", "killed by SIGKILL", "78498 primes below 1000000"} {
			if err != nil || !strings.Contains(string(out), want) {
				t.Fatalf("%v: %v, and %q is not in:\n%s", command, err, want, out)
			}
		}
	}
}

func TestItSaysWhenNoWorkerIsLeft(t *testing.T) {
	out, _ := exec.Command("go", "run", ".", "-workers", "1").CombinedOutput()
	check.Equal(t, strings.Contains(string(out), "no worker is left"), true)
}
