// Shmrun starts a program as the ranks of a job on this machine, or on several.
//
//	shmrun [options] program [arguments] [: [options] program [arguments]]...
//
// Run shmrun --help for the options, and see docs/launcher.md for the rest.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/launch/ssh"
)

func main() { launch.Exit(run(os.Args[0], os.Args[1:])) }

func run(name string, args []string) error {
	s, err := parse(name, args)
	switch {
	case err != nil:
		return launch.UsageError(err)
	case s.help:
		return show(os.Stdout, help())
	case s.version:
		return show(os.Stdout, "shmrun "+join.Release()+"\n")
	}

	if s.ssh != "" {
		ssh.UseProgram(s.ssh)
	}
	host, err := launch.ThisHost()
	if err != nil {
		return launch.UsageError(err)
	}
	var unusable error // matters only if a rank runs here
	if host.CPUs = s.cpus; s.cpus != nil {
		if restricted, err := host.Machine.Restrict(s.cpus); err != nil {
			unusable = launch.UsageError(fmt.Errorf("--cpu-set: %w", err))
		} else {
			host.Machine = restricted
		}
	}
	if s.topology && unusable == nil {
		return show(os.Stdout, host.Machine.String())
	}
	sp, err := s.spread(host.Machine)
	switch {
	case unusable != nil && (s.topology || slices.Contains(sp.hosts, "")):
		return unusable
	case err != nil:
		return launch.UsageError(err)
	case s.stdinRank >= len(sp.hosts):
		return launch.UsageError(fmt.Errorf("--stdin: a job of %d ranks has no rank %d", len(sp.hosts), s.stdinRank))
	}
	s.noteAllocation(len(sp.hosts))
	for _, note := range s.notes {
		s.say(note)
	}
	layout, err := host.Spread(sp.hosts, s.policy)
	if err != nil {
		return launch.UsageError(err)
	}
	if s.dryRun {
		return launch.Run(&launch.Job{Layout: layout, Bindings: os.Stdout, DryRun: true})
	}
	if s.universe == systemUniverse {
		s.universe = max(sp.slots, len(sp.hosts))
	}
	return runJob(s, layout, sp.hosts)
}

func (s *settings) say(note string) {
	if !s.quiet {
		fmt.Fprintln(os.Stderr, "shmrun:", note)
	}
}

func runJob(s *settings, layout *launch.Layout, hosts []string) (err error) {
	programs := finder{built: make(map[string]string)}
	defer programs.discard()
	job := &launch.Job{
		Layout:    layout,
		Stdin:     os.Stdin,
		Stdout:    os.Stdout,
		Stderr:    os.Stderr,
		StdinRank: s.stdinRank,
		Output:    s.jobOutput(),
		Universe:  max(s.universe, 0),
		Mpirun:    s.mpirun,
		Stacks:    s.stacks,
		Profile:   s.profile,
		Started:   programs.discard, // so that not even SIGKILL leaves a built program behind
	}
	if job.Timeout, err = s.timeLimit(); err != nil {
		return launch.UsageError(err)
	}
	for _, c := range s.commands {
		program, err := programs.program(c, s.env, slices.Contains(hosts[:c.ranks], ""))
		if err != nil {
			return err
		}
		program.Bare, program.Built = c.bare || s.bare, program.Built || s.preload
		if s.mpirun && filepath.Base(c.args[0]) == "java" {
			addJar(&program, installedJar())
		}
		if note := foreignNote(program); note != "" && len(hosts)+len(job.Programs) > 1 {
			job.KnownForeign = true
			fmt.Fprintln(os.Stderr, "shmrun:", note)
		}
		job.Programs, hosts = append(job.Programs, program), hosts[c.ranks:]
	}

	signals, stop := launch.CatchSignals()
	defer stop()
	job.Signals = signals
	if s.reportBindings {
		job.Bindings = os.Stderr
	}
	if s.trace != "" {
		return runTraced(job, s.trace)
	}
	return launch.Run(job)
}

func runTraced(job *launch.Job, name string) error {
	file, err := os.Create(name)
	if err != nil {
		return fmt.Errorf("--trace: %w", err)
	}
	job.Trace = file
	return cmp.Or(launch.Run(job), file.Close())
}

func show(to io.Writer, text string) error {
	_, err := io.WriteString(to, text)
	return err
}
