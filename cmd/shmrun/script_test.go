package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"shmrun": main, "mpirun": main, "mpiexec": main, "rank": rankMain, "program": programMain, "traffic": trafficMain})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rankMain joins the job and does what its first argument says.
func rankMain() {
	ticket := must(join.Dial(false))
	switch os.Args[1] {
	case "join":
		fmt.Println("joined as", ticket.Rank)
		ticket.Leave()
	case "fail":
		fmt.Print("last words")
		ticket.Fail(42, fmt.Sprintf("rank %d: no such luck", ticket.Rank))
		os.Exit(42)
	case "spin":
		signal.Ignore(syscall.SIGTERM)
		ticket.Leave()
		fmt.Println("ready")
		for i := 0; ; i++ {
			_ = i
		}
	case "signals":
		caught := make(chan os.Signal, 8)
		signal.Notify(caught, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1)
		if ticket.Rank == 0 {
			fmt.Print("name? ")
			if name, err := bufio.NewReader(os.Stdin).ReadString('\n'); err == nil {
				fmt.Print("hello ", name)
			}
		}
		fmt.Println("ready")
		for sig := range caught {
			fmt.Println(sig)
		}
	}
}

func TestScripts(t *testing.T) {
	sysfs := machinetest.Dir(t, machinetest.Shape{Packages: 2, Cores: 2, Threads: 2}.FS())
	goCache := strings.TrimSpace(string(must(exec.Command("go", "env", "GOCACHE").Output())))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TWO_SOCKETS", sysfs)
			env.Setenv("GOCACHE", goCache)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "unshare" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return exec.Command("unshare", "-Urmnu", "true").Run() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE command... is exec, but wants that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit code %s", err, args[0])
				}
			},
		},
	})
}
