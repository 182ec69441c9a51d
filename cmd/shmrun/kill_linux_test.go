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

	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

var killRounds = flag.Int("kill.rounds", 0, "rounds of TestKillAtRandom, in place of 12, or of 60 in a long run")

// A killShape says where a round's ranks come from.
type killShape struct{ twoHosts, spawns bool }

func TestKillAtRandom(t *testing.T) {
	rounds := cmp.Or(*killRounds, 12)
	if check.Long() {
		rounds = cmp.Or(*killRounds, 60)
	}
	var slowest time.Duration
	for seed := range rounds {
		shape := killShape{twoHosts: seed%2 == 1, spawns: seed%4 >= 2}
		t.Run(strconv.Itoa(seed), func(t *testing.T) { slowest = max(slowest, killRound(t, uint64(seed), shape)) })
	}
	t.Logf("the slowest job took %v from the death to its last process's end", slowest)
}

// killCommand runs the launched ranks under the launcher, and has them spawn the rest. With two hosts, both jobs may have some on each.
func killCommand(t *testing.T, shape killShape, random *rand.Rand, launched, ranks int, traffic string) *exec.Cmd {
	traffic += fmt.Sprintf(" -spawn %d", ranks-launched)
	if !shape.twoHosts {
		return exec.Command("shmrun", strings.Fields(fmt.Sprintf("-n %d %s", launched, traffic))...)
	}
	hosts := nettest.Hosts(t, 2)
	near, far := hosts[0].IP, hosts[1].IP
	list := []string{near + "," + far, far + "," + near, near + ":2," + far + ":2"}[random.IntN(3)]
	cmd := hosts[0].Command("shmrun", strings.Fields(fmt.Sprintf("-H %s -n %d %s -host %s", list, launched, traffic, hosts[random.IntN(2)].IP))...)
	cmd.Env = append(os.Environ(), "SHMPI_SSH="+nettest.Login(t, hosts))
	return cmd
}

// killRound returns how long the job outlived its victim.
func killRound(t *testing.T, seed uint64, shape killShape) time.Duration {
	random := rand.New(rand.NewPCG(seed, 1))
	ranks := 2 + random.IntN(5)
	victim, launched := random.IntN(ranks), ranks
	if shape.spawns {
		launched = 1 + random.IntN(ranks-1)
	}
	fate := []string{"launcher", "launcher", "kill", "kill", "kill", "exit", "panic"}[random.IntN(7)]
	// A fifth of the rounds strike while the job starts. The others count steps, so that load cannot make them early.
	step, fuse := max(-1, random.IntN(50)-10), time.Duration(random.Int64N(int64(5*time.Millisecond)))
	traffic := fmt.Sprintf("traffic -seed %d -victim %d", seed, victim)
	if fate == "exit" || fate == "panic" {
		traffic += fmt.Sprintf(" -fate %s -at %d -fuse %v", fate, step, fuse)
	}
	cmd := killCommand(t, shape, random, launched, ranks, traffic)
	t.Logf("%q; fate %s, %v after step %d", cmd.Args, fate, fuse, step)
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
	if victim >= launched && cause != "" {
		code = 1 // the launcher's own ranks fail for want of it
	}
	death := time.Now()
	s.ends(code)
	outlived := time.Since(death)
	// The launcher's last line names the cause. Spawned jobs have lines of their own.
	lines := strings.Count(s.seen, "shmrun: ") - strings.Count(s.seen, "shmrun: spawned job 1: ")
	blamed := lines == 1 && strings.HasSuffix("\n"+s.seen, fmt.Sprintf("\nshmrun: rank %d: %s\n", victim, cause))
	if victim >= launched {
		blamed = lines == 1 && strings.Contains(s.seen, fmt.Sprintf(": rank %d: %s\n", victim-launched, cause))
	}
	if strings.Contains(s.seen, "WRONG") || strings.Contains(s.seen, "DATA RACE") || cause != "" && !blamed {
		t.Errorf("output:\n%s", s.seen)
	}
	checkNoFiles(t, cmd.Dir)
	return outlived
}
