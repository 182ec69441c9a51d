package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/internal/launch"
)

// These are the options of Open MPI's mpirun and of Hydra that concern neither placement nor output.

var otherOptions = []option{
	{[]string{"configfile", "app"}, []string{"FILE"}, "", setPath(func(s *settings) *string { return &s.configfile })},
	{[]string{"default-hostfile"}, []string{"FILE"}, "", setPath(func(s *settings) *string { return &s.defaultHostfile })},
	{[]string{"usize"}, []string{"N"}, "", func(s *settings, v []string) (err error) { s.universe, err = parseUniverse(v[0]); return err }},
	{[]string{"path"}, []string{"DIRS"}, "", setPath(func(s *settings) *string { return &s.current().path })},
	{[]string{"preload-binary", "s"}, nil, "", enable(func(s *settings) { s.preload = true })},
	{[]string{"envnone"}, nil, "", enable(func(s *settings) { s.current().bare = true })},
	{[]string{"genvnone"}, nil, "", enable(func(s *settings) { s.bare = true })},
	{[]string{"envlist"}, []string{"NAMES"}, "", func(s *settings, v []string) error { return passOnly(&s.current().env, &s.current().bare, v[0]) }},
	{[]string{"genvlist"}, []string{"NAMES"}, "", func(s *settings, v []string) error { return passOnly(&s.env, &s.bare, v[0]) }},
	{[]string{"iface"}, []string{"NAME"}, "", func(s *settings, v []string) error { return assign(&s.env, []string{launch.IPVariable, v[0]}) }},
	{[]string{"launcher-exec", "bootstrap-exec"}, []string{"PROGRAM"}, "", setPath(func(s *settings) *string { return &s.ssh })},
	{[]string{"launcher", "bootstrap"}, []string{"NAME"}, "", oneOf("hosts are reached by ssh: name another command in SHMPI_SSH, or use srun --mpi=pmi2", "ssh", "fork")},
	{[]string{"membind"}, []string{"POLICY"}, "", oneOf("start the program under numactl", "none", "firsttouch")},
	{[]string{"personality"}, []string{"NAME"}, "", oneOf("leave it out", "ompi")},
	{[]string{"rmk"}, []string{"NAME"}, "", func(s *settings, v []string) error {
		s.schedulerHosts = fold(v[0]) != "user"
		return oneOf("use --hostfile", "user", "slurm", "pbs", "lsf")(s, v)
	}},
	{[]string{"display"}, []string{"LIST"}, "", standsFor(setMap, ":display")},
	{[]string{"display-map", "display-devel-map", "display-allocation", "display-devel-allocation", "display-topo"}, nil, "", standsFor(setMap, ":display")},
	{[]string{"get-stack-traces"}, nil, "", enable(func(s *settings) { s.stacks = true })},
	{[]string{"quiet", "q"}, nil, "", enable(func(s *settings) { s.quiet = true })},
	// Other launchers have to be asked for what this one always does.
	{[]string{
		"oversubscribe", "allow-run-as-root", "genvall", "envall", "noprefix", "disable-x", "disable-recovery", "hetero", "hetero-nodes",
		"report-state-on-timeout", "report-child-jobs-separately", "leave-session-attached", "enable-auto-cleanup",
		"disable-hostname-propagation", "enable-hostname-propagation",
	}, nil, "", enable(func(*settings) {})},
}

// ignoredOptions tune parts that shmpi does not have. Each gets a note.
var ignoredOptions = slices.Concat(
	ignored([]string{"KEY", "VALUE"}, "mca", "gmca", "pmixmca", "gpmixmca", "prtemca", "omca"),
	ignored([]string{"VALUE"}, "prefix", "tmpdir", "topolib", "demux", "localhost", "max-vm-size", "aborted", "spawn-timeout"),
	ignored(nil, "verbose", "v", "d", "debug-devel", "debug-daemons", "debug-daemons-file", "show-progress", "print-all-exitcodes", "pmi-port"),
)

func ignored(values []string, names ...string) (list []option) {
	for _, name := range names {
		shown := name
		if len(values) == 2 {
			shown = names[0]
		}
		list = append(list, option{[]string{name}, values, "", enable(func(s *settings) { s.note(dashed(shown) + " is ignored") })})
	}
	return list
}

// refusedOptions would change what the job does. They take no values here, so that the refusal comes first.
var refusedOptions = []option{
	refused("use --tag-output", "xml", "xml-file"),
	refused("run xterm -e PROGRAM as the program, or use --output-filename", "xterm"),
	refused("attach the debugger to a rank, which may be stopped for any time", "debug", "debugger", "tv", "stop-on-exec", "stop-in-init", "stop-in-app", "output-proctable"),
	refused("set its variables with -x", "tune", "am"),
	refused("start the program under env", "unset-env", "append-env", "prepend-env"),
	refused("copy the files first, or use a shared folder", "preload-files", "preload-files-dest-dir"),
	refused("use --wdir", "set-cwd-to-session-dir"),
	refused("set SHMPI_AGENT", "launch-agent"),
	refused("set SHMPI_SSH to ssh -X", "enable-x"),
	refused("list the hosts in that order with --host", "add-host", "add-hostfile", "order-nodes"),
	refused("use a rankfile", "cartofile", "cf"),
	refused("set SHMPI_NAMES to a shared folder", "ompi-server", "wait-for-server", "server-wait-time", "nameserver"),
	refused("there is no daemon: start each job by itself", "dvm", "hnp", "terminate", "report-uri", "report-events"),
	refused("use the shell's $!", "report-pid"),
	refused("a failing rank ends its job: spawn those that may fail", "enable-recovery", "max-restarts", "continuous", "with-ft", "disable-auto-cleanup"),
	refused("choose one in a wrapper, by SHMPI_LOCAL_RANK", "gpus-per-proc"),
	refused("the signals that reach the ranks are fixed: send others with pkill -P", "forward-signals"),
	refused("use the option of its own, such as --timeout or --dry-run", "runtime-options"),
	refused("split the world by MPI_APPNUM", "pset"),
	refused("call MPI_Comm_set_errhandler", "initial-errhandler"),
	refused("use -n and --host", "soft", "arch", "file"),
}

// A refusal says what to use in an option's place.
type refusal string

func (r refusal) Error() string { return "not supported: " + string(r) }

func refused(instead string, names ...string) option {
	return option{names, nil, "", func(*settings, []string) error { return refusal(instead) }}
}

// oneOf takes the values that ask for what always holds.
func oneOf(instead string, harmless ...string) func(*settings, []string) error {
	return func(_ *settings, values []string) error {
		if slices.Contains(harmless, fold(values[0])) {
			return nil
		}
		return fmt.Errorf("%.40q is %w", values[0], refusal(instead))
	}
}

func passOnly(env *[]string, bare *bool, names string) error {
	*bare = true
	for name := range strings.SplitSeq(names, ",") {
		if value, set := os.LookupEnv(name); set {
			*env = append(*env, name+"="+value)
		}
	}
	return nil
}

// The values of settings.universe besides a size.
const systemUniverse, infiniteUniverse = 0, -1

func parseUniverse(text string) (int, error) {
	switch size, err := strconv.ParseUint(fold(text), 10, 31); {
	case fold(text) == "system":
		return systemUniverse, nil
	case fold(text) == "infinite":
		return infiniteUniverse, nil
	case err != nil || size == 0:
		return 0, errors.New("want a number of processes, SYSTEM or INFINITE")
	default:
		return int(size), nil
	}
}

// isMpirun reports whether the launcher was started under another launcher's name.
func isMpirun(name string) bool {
	name = filepath.Base(name)
	return strings.HasPrefix(name, "mpirun") || strings.HasPrefix(name, "mpiexec")
}

// readVariables takes the defaults that scripts set for Hydra.
func (s *settings) readVariables() (err error) {
	if s.mpirun {
		s.defaultHostfile = os.Getenv("HYDRA_HOST_FILE")
	}
	if text := os.Getenv("MPIEXEC_UNIVERSE_SIZE"); text != "" {
		if s.universe, err = parseUniverse(text); err != nil && s.mpirun {
			return fmt.Errorf("MPIEXEC_UNIVERSE_SIZE: %w", err)
		}
	}
	return nil
}
