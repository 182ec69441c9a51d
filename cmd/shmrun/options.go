package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/internal/launch"
)

type option struct {
	names  []string // without dashes; --help shows the first
	values []string // what --help calls each argument that it takes
	about  string   // empty for those that --help leaves to the manual
	apply  func(s *settings, values []string) error
}

// assignment is two arguments, or one in the form NAME=VALUE.
var assignment = []string{"NAME", "VALUE"}

// options has those of shmrun's own, and then those that scripts pass to other launchers.
var options = slices.Concat(ownOptions, placementOptions, outputOptions, otherOptions, ignoredOptions, refusedOptions)

var ownOptions = []option{
	{[]string{"n", "np", "c"}, []string{"N"}, "start N ranks (default: one for each usable core)", setRanks},
	{[]string{"bind-to", "binding"}, []string{"LEVEL"}, "share (default), core, hwthread, l3, numa, package, none", setBind},
	{[]string{"map-by"}, []string{"LEVEL"}, "core (default) packs ranks; l3, numa, package deal them", setMap},
	{[]string{"cpu-set", "cpu-list"}, []string{"LIST"}, "use only these CPUs, written as for taskset: 0-3,8", setCPUs},
	{[]string{"report-bindings"}, nil, "", enable(func(s *settings) { s.reportBindings = true })},
	{[]string{"dry-run", "do-not-launch"}, nil, "print each rank's CPUs; --report-bindings then runs too", enable(func(s *settings) { s.dryRun = true })},
	{[]string{"topology"}, nil, "draw the machine as a tree", enable(func(s *settings) { s.topology = true })},
	{[]string{"host", "H", "hosts", "hostlist"}, []string{"A:N,B:N"}, "use these hosts, over ssh; also --hostfile FILE, -ppn N", setHosts},
	{[]string{"hostfile", "machinefile", "f"}, []string{"FILE"}, "", setHostfile},
	{[]string{"scheduler-hosts"}, nil, "use the hosts of the Slurm, PBS or LSF job", enable(func(s *settings) { s.schedulerHosts = true })},
	{[]string{"ppn", "npernode", "N"}, []string{"N"}, "", func(s *settings, v []string) (err error) { s.perHost, err = parseRanks(v[0]); return err }},
	{[]string{"x", "set-env"}, []string{"NAME=VALUE"}, "set a variable for one program; -genv sets it for all", export},
	{[]string{"env"}, assignment, "", func(s *settings, v []string) error { return assign(&s.current().env, v) }},
	{[]string{"genv"}, assignment, "", func(s *settings, v []string) error { return assign(&s.env, v) }},
	{[]string{"wdir", "wd"}, []string{"DIR"}, "run the program in this folder", setPath(func(s *settings) *string { return &s.current().dir })},
	{[]string{"tag-output", "l", "prepend-rank"}, nil, `put "[R] " before each line of rank R`, enable(func(s *settings) { s.tagOutput = true })},
	{[]string{"output-filename", "output-directory"}, []string{"DIR"}, "also save each rank's output in DIR/1/rank.R", setOutputDir},
	{[]string{"timeout"}, []string{"SECONDS"}, "then say what each rank waits for, and exit with 124", setTimeout},
	{[]string{"profile"}, nil, "print calls, bytes and time by operation at the end", enable(func(s *settings) { s.profile = true })},
	{[]string{"trace"}, []string{"FILE"}, "write a timeline that Perfetto opens", setPath(func(s *settings) *string { return &s.trace })},
	{[]string{"version", "V", "info"}, nil, "", enable(func(s *settings) { s.version = true })},
	{[]string{"help", "h"}, nil, "", enable(func(s *settings) { s.help = true })},
}

func enable(set func(*settings)) func(*settings, []string) error {
	return func(s *settings, _ []string) error { set(s); return nil }
}

func setPath(field func(*settings) *string) func(*settings, []string) error {
	return func(s *settings, values []string) error {
		if values[0] == "" {
			return errEmptyName
		}
		*field(s) = values[0]
		return nil
	}
}

func setRanks(s *settings, values []string) (err error) {
	s.current().ranks, err = parseRanks(values[0])
	return err
}

func parseRanks(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 || n > launch.MaxRanks {
		return 0, fmt.Errorf("want a number of ranks from 1 to %d, not %q", launch.MaxRanks, text)
	}
	return n, nil
}

// export has little to do for a bare name or a pattern, since ranks inherit nearly every variable.
func export(s *settings, values []string) error {
	name := values[0]
	if name == "" || strings.Contains(name, "=") {
		return assign(&s.current().env, values)
	}
	if value, set := os.LookupEnv(name); set && launch.StaysOnHost(name) {
		return assign(&s.current().env, []string{name, value})
	} else if !set && !strings.HasSuffix(name, "*") {
		s.note(fmt.Sprintf("-x: the variable %q is not set", name))
	}
	return nil
}

func assign(env *[]string, values []string) error {
	pair := strings.Join(values, "=")
	if name, _, _ := strings.Cut(pair, "="); name == "" {
		return errors.New("the variable's name is empty")
	}
	*env = append(*env, pair)
	return nil
}

func setTimeout(s *settings, values []string) error {
	limit, err := launch.ParseSeconds(values[0])
	s.timeout = &limit
	return err
}
