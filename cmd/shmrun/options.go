package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shmpi/shmpi/affinity"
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

var options = []option{
	{[]string{"n", "np", "c"}, []string{"N"}, "start N ranks (default: one for each usable core)", setRanks},
	{[]string{"bind-to"}, []string{"LEVEL"}, "share (default), core, hwthread, l3, numa, package, none", setBind},
	{[]string{"map-by"}, []string{"LEVEL"}, "core (default) packs ranks; l3, numa, package deal them", setMap},
	{[]string{"cpu-set", "cpu-list"}, []string{"LIST"}, "use only these CPUs, written as for taskset: 0-3,8", setCPUs},
	{[]string{"report-bindings"}, nil, "", enable(func(s *settings) { s.reportBindings = true })},
	{[]string{"dry-run"}, nil, "print each rank's CPUs; --report-bindings then runs too", enable(func(s *settings) { s.dryRun = true })},
	{[]string{"topology"}, nil, "draw the machine as a tree", enable(func(s *settings) { s.topology = true })},

	{[]string{"host", "H", "hosts"}, []string{"A:N,B:N"}, "use these hosts, over ssh; also --hostfile FILE, -ppn N", setHosts},
	{[]string{"hostfile", "machinefile", "f"}, []string{"FILE"}, "", setHostfile},
	{[]string{"ppn", "npernode"}, []string{"N"}, "", func(s *settings, v []string) (err error) { s.perHost, err = parseRanks(v[0]); return err }},

	{[]string{"x"}, []string{"NAME=VALUE"}, "set a variable for one program; -genv sets it for all", export},
	{[]string{"env"}, assignment, "", func(s *settings, v []string) error { return assign(&s.current().env, v) }},
	{[]string{"genv"}, assignment, "", func(s *settings, v []string) error { return assign(&s.env, v) }},
	{[]string{"wdir", "wd"}, []string{"DIR"}, "run the program in this folder", setPath(func(s *settings) *string { return &s.current().dir })},

	{[]string{"tag-output", "l", "prepend-rank"}, nil, `put "[R] " before each line of rank R`, enable(func(s *settings) { s.tagOutput = true })},
	{[]string{"output-filename"}, []string{"DIR"}, "also save each rank's output in DIR/1/rank.R", setOutputDir},
	{[]string{"timeout"}, []string{"SECONDS"}, "then say what each rank waits for, and exit with 124", setTimeout},
	{[]string{"profile"}, nil, "print calls, bytes and time by operation at the end", enable(func(s *settings) { s.profile = true })},
	{[]string{"trace"}, []string{"FILE"}, "write a timeline that Perfetto opens", setPath(func(s *settings) *string { return &s.trace })},

	{[]string{"version", "V"}, nil, "", enable(func(s *settings) { s.version = true })},
	{[]string{"help", "h"}, nil, "", enable(func(s *settings) { s.help = true })},

	// Other launchers have to be asked for what this one always does.
	{[]string{"oversubscribe", "allow-run-as-root", "genvall", "envall"}, nil, "", enable(func(*settings) {})},
	{[]string{"mca", "gmca"}, []string{"KEY", "VALUE"}, "", enable(func(s *settings) { s.note("--mca is ignored") })},
}

func enable(set func(*settings)) func(*settings, []string) error {
	return func(s *settings, _ []string) error { set(s); return nil }
}

func setPath(field func(*settings) *string) func(*settings, []string) error {
	return func(s *settings, values []string) error {
		if values[0] == "" {
			return errors.New("the name is empty")
		}
		*field(s) = values[0]
		return nil
	}
}

func setOutputDir(s *settings, values []string) error {
	if withoutQualifiers(values[0], "nocopy", "nojobid", "nocopy,nojobid", "nojobid,nocopy") != values[0] {
		return errors.New("nocopy and nojobid are not supported; for files alone, redirect the output to /dev/null")
	}
	return setPath(func(s *settings) *string { return &s.outputDir })(s, values)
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

func setBind(s *settings, values []string) (err error) {
	s.policy.Bind, err = launch.ParseBind(withoutQualifiers(values[0], "overload-allowed", "if-supported"))
	return err
}

func setMap(s *settings, values []string) (err error) {
	level := withoutQualifiers(values[0], "oversubscribe")
	s.byHost = strings.EqualFold(level, "node")
	if values[0] != "" && slices.Contains([]string{"", "slot", "node"}, strings.ToLower(level)) {
		level = "core" // what Open MPI's words come to within a host
	}
	s.policy.Map, err = launch.ParseMap(level)
	return err
}

// withoutQualifiers drops those of Open MPI's ":word" endings that ask for what always holds here.
func withoutQualifiers(value string, harmless ...string) string {
	words := strings.Split(value, ":")
	for len(words) > 1 && slices.Contains(harmless, strings.ToLower(words[len(words)-1])) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, ":")
}

func setCPUs(s *settings, values []string) (err error) {
	if s.cpus, err = affinity.ParseSet(values[0]); err == nil && len(s.cpus) == 0 {
		return errors.New("the list is empty")
	}
	return err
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
	limit, err := parseSeconds(values[0])
	s.timeout = &limit
	return err
}

func parseSeconds(text string) (time.Duration, error) {
	const most = 1_000_000_000 // well within a Duration
	seconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(seconds) || seconds < 0 || seconds > most {
		return 0, fmt.Errorf("want seconds from 0 (no limit) to %d, not %q", most, text)
	}
	return time.Duration(math.Ceil(seconds * float64(time.Second))), nil
}
