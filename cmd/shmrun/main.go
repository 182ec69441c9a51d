// Shmrun starts a program as the ranks of a job on this machine, or on several.
//
//	shmrun [options] program [arguments] [: [options] program [arguments]]...
//
// Run shmrun --help for the options, and see docs/launcher.md for the rest.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/internal/join"
	"github.com/shmpi/shmpi/internal/launch"
)

func main() {
	err := run(os.Args[1:])
	if errors.Is(err, syscall.EPIPE) {
		os.Exit(128 + int(syscall.SIGPIPE)) // the reader has had enough, as in `shmrun ... | head`
	}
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
		return show(os.Stdout, "shmrun "+join.Release()+"\n")
	}

	for _, note := range s.notes {
		fmt.Fprintln(os.Stderr, "shmrun:", note)
	}

	host, err := launch.ThisHost()
	if err != nil {
		return usageError(err)
	}
	var hosts []string
	if s.namesHosts() {
		if hosts, err = s.spread(); err != nil {
			return usageError(err)
		}
	}
	if host.CPUs = s.cpus; s.cpus != nil && (s.topology || hosts == nil || slices.Contains(hosts, "")) {
		if host.Machine, err = host.Machine.Restrict(s.cpus); err != nil {
			return usageError(fmt.Errorf("--cpu-set: %w", err))
		}
	}
	if s.topology {
		return show(os.Stdout, host.Machine.String())
	}
	if hosts == nil {
		hosts = make([]string, s.countRanks(cmp.Or(s.perHost, min(host.Machine.DefaultRanks(), launch.MaxRanks))))
	}
	layout, err := host.Spread(hosts, s.policy)
	if err != nil {
		return usageError(err)
	}
	if s.dryRun {
		return launch.Run(&launch.Job{Layout: layout, Bindings: os.Stdout, DryRun: true})
	}
	return runJob(s, layout, hosts)
}

func runJob(s *settings, layout *launch.Layout, hosts []string) (err error) {
	programs := finder{built: make(map[string]string)}
	defer programs.discard()
	job := &launch.Job{
		Layout:    layout,
		Stdin:     os.Stdin,
		Stdout:    os.Stdout,
		Stderr:    os.Stderr,
		OutputDir: s.outputDir,
		Profile:   s.profile,
		Started:   programs.discard, // so that not even SIGKILL leaves a built program behind
	}
	if job.Timeout, err = s.timeLimit(); err != nil {
		return usageError(err)
	}
	if s.tagOutput {
		job.Tag = func(rank int) string { return fmt.Sprintf("[%d] ", rank) }
	}
	for _, c := range s.commands {
		program, err := programs.program(c, s.env, slices.Contains(hosts[:c.ranks], ""))
		if err != nil {
			return err
		}
		job.Programs, hosts = append(job.Programs, program), hosts[c.ranks:]
	}

	signals, stop := catchSignals()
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

func usageError(err error) error {
	return &launch.Failure{Code: launch.CodeUsage, Message: err.Error()}
}
