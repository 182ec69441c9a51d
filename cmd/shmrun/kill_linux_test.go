package main

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/check"
)

var killRounds = flag.Int("kill.rounds", 0, "rounds of TestKillAtRandom, in place of 10, or of 50 in a long run")

func TestKillAtRandom(t *testing.T) {
	rounds := cmp.Or(*killRounds, 10)
	if check.Long() {
		rounds = cmp.Or(*killRounds, 50)
	}
	var slowest time.Duration
	for seed := range rounds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { slowest = max(slowest, killRound(t, uint64(seed))) })
	}
	t.Logf("the slowest job took %v from the death to its last process's end", slowest)
}

// killRound returns how long the job outlived its victim.
func killRound(t *testing.T, seed uint64) time.Duration {
	random := rand.New(rand.NewPCG(seed, 1))
	ranks := 2 + random.IntN(5)
	victim := random.IntN(ranks)
	fate := []string{"launcher", "launcher", "kill", "kill", "kill", "exit", "panic"}[random.IntN(7)]
	// A fifth of the rounds strike while the job starts. The others count steps, so that load cannot make them early.
	step, fuse := max(-1, random.IntN(50)-10), time.Duration(random.Int64N(int64(5*time.Millisecond)))
	t.Logf("%d ranks; fate %s, victim %d, %v after step %d", ranks, fate, victim, fuse, step)

	var args []string
	for rank := range ranks {
		script := fmt.Sprintf("exec traffic -seed %d", seed)
		if rank == victim && fate == "kill" {
			script = `echo "victim $$ is here"; ` + script
		} else if rank == victim && fate != "launcher" {
			script += fmt.Sprintf(" -fate %s -at %d -fuse %v", fate, step, fuse)
		}
		args = append(args, ":", "sh", "-c", script)
	}
	cmd := exec.Command("shmrun", args[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Environ(), "TMPDIR="+cmd.Dir)
	near, far := pipe(t)
	s := start(t, cmd, near, far)

	strike := func(p *os.Process) {
		if step >= 0 {
			s.await(1, fmt.Sprintf("step %d\n", step))
		}
		time.Sleep(fuse)
		check.OK(t, p.Signal(syscall.SIGKILL))
	}
	code, cause := -1, ""
	switch fate {
	case "launcher":
		strike(cmd.Process)
	case "kill":
		s.await(1, " is here\n")
		p := must(os.FindProcess(must(strconv.Atoi(regexp.MustCompile(`victim (\d+)`).FindStringSubmatch(s.seen)[1]))))
		defer func() { _ = p.Release() }()
		strike(p)
		code, cause = 137, "killed by SIGKILL"
	case "exit":
		s.await(1, "dying\n")
		code, cause = 3, "exited with code 3"
	case "panic":
		s.await(1, "dying\n")
		code, cause = 2, "exited with code 2"
	}
	death := time.Now()
	s.ends(code)
	outlived := time.Since(death)

	blamed := strings.Count(s.seen, "shmrun: ") == 1 && strings.HasSuffix(s.seen, fmt.Sprintf("\nshmrun: rank %d: %s\n", victim, cause))
	if strings.Contains(s.seen, "WRONG") || strings.Contains(s.seen, "DATA RACE") || cause != "" && !blamed {
		t.Errorf("output:\n%s", s.seen)
	}
	checkNoFiles(t, cmd.Dir)
	return outlived
}
