// Shmrun starts a program as the ranks of a job on this machine.
//
//	shmrun [options] program [arguments]
//
// Run shmrun --help for the options, and see docs/launcher.md for the rest.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/shmpi/shmpi/internal/launch"
)

func main() {
	err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "shmrun:", err)
	}
	os.Exit(launch.ExitCode(err))
}

func run(args []string) error {
	s, err := parse(args)
	switch {
	case err != nil:
		return usageError(err)
	case s.help:
		return show(os.Stdout, help())
	case s.version:
		return show(os.Stdout, "shmrun "+version()+"\n")
	}

	host, err := launch.ThisHost()
	if err != nil {
		return usageError(err)
	}
	if s.cpus != nil {
		if host.Machine, err = host.Machine.Restrict(s.cpus); err != nil {
			return usageError(fmt.Errorf("--cpu-set: %w", err))
		}
	}
	if s.topology {
		return show(os.Stdout, host.Machine.String())
	}
	if s.ranks == 0 {
		s.ranks = min(host.Machine.DefaultRanks(), launch.MaxRanks)
	}
	layout, err := host.Place(s.ranks, s.policy)
	if err != nil {
		return usageError(err)
	}
	if s.dryRun {
		return show(os.Stdout, bindings(layout))
	}
	return runJob(s, layout)
}

func runJob(s *settings, layout *launch.Layout) error {
	path, discard, err := findProgram(s.command[0])
	if err != nil {
		return err
	}
	defer discard()
	if s.reportBindings {
		if err := show(os.Stderr, bindings(layout)); err != nil {
			return err
		}
	}
	signals, stop := catchSignals()
	defer stop()
	return launch.Run(&launch.Job{
		Programs: []launch.Program{{Path: path, Args: s.command, Ranks: s.ranks}},
		Layout:   layout,
		Stdin:    os.Stdin,
		Stdout:   os.Stdout,
		Stderr:   os.Stderr,
		Signals:  signals,
		Started:  discard, // so that not even SIGKILL leaves a built program behind
	})
}

func bindings(layout *launch.Layout) string {
	var text []byte
	for rank, p := range layout.Placements {
		text = fmt.Appendf(text, "rank %d: cpus %v node %d\n", rank, p.CPUs, p.Node)
	}
	return string(text)
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return strings.TrimSpace(build.Main.Version + " " + build.GoVersion)
	}
	return "(unknown)"
}

func show(to io.Writer, text string) error {
	_, err := io.WriteString(to, text)
	return err
}

func usageError(err error) error {
	return &launch.Failure{Code: launch.CodeUsage, Message: err.Error()}
}
