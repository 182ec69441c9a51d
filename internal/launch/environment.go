package launch

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/internal/launch/join"
)

// These variables tell a rank which of the job's programs it runs, from 0, and how many ranks run it.
const (
	AppNumVariable  = "SHMPI_APPNUM"
	appSizeVariable = "SHMPI_APPSIZE"
)

// UniverseVariable holds MPI_UNIVERSE_SIZE, if that is set.
const UniverseVariable = "SHMPI_UNIVERSE_SIZE"

// IPVariable names the address at which other hosts reach this one.
const IPVariable = "SHMPI_IP_ADDRESS"

// StaysOnHost reports whether a variable describes a host or a login, so that ranks elsewhere do not inherit it.
func StaysOnHost(name string) bool {
	return strings.HasPrefix(name, "SSH_") || strings.HasPrefix(name, "XDG_SESSION_") || slices.Contains([]string{
		IPVariable, sysfsVariable, "HOME", "USER", "LOGNAME", "HOST", "HOSTNAME",
		"DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
	}, name)
}

// portable returns the pairs that hold on other hosts too.
func portable(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return StaysOnHost(name)
	})
}

// environment returns the variables that a program inherits, and then its own, without those that would tie it to another job.
func environment(p *Program) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == ParentVariable || p.Bare && name != "PATH" && !StaysOnHost(name) && !strings.HasPrefix(name, "SHMPI_")
	})
	return slices.DeleteFunc(append(inherited, p.Env...), func(pair string) bool {
		return strings.HasPrefix(pair, "PMI_") || strings.HasPrefix(pair, join.SocketVariable+"=") || strings.HasPrefix(pair, UniverseVariable+"=")
	})
}

// Getenv returns the value that the program will see.
func (p *Program) Getenv(name string) (value string) {
	for _, pair := range environment(p) {
		if later, ok := strings.CutPrefix(pair, name+"="); ok {
			value = later
		}
	}
	return value
}

// jobVariables are the same for all of a program's ranks on this host.
func (c *localRanks) jobVariables(app int) []string {
	size, local := countRanks(c.plan.Programs), len(c.plan.Ranks)
	env := slices.Concat([]string{join.SocketVariable + "=" + c.server.Address()},
		c.variable(size, join.SizeVariable, "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"),
		c.variable(local, "SHMPI_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"),
		c.variable(app, AppNumVariable), c.variable(c.plan.Programs[app].Ranks, appSizeVariable))
	if c.plan.Universe > 0 {
		env = append(env, c.variable(c.plan.Universe, UniverseVariable, "OMPI_UNIVERSE_SIZE")...)
	}
	return env
}

func (c *localRanks) rankVariables(local int) []string {
	return append(c.variable(c.plan.Ranks[local], join.RankVariable, "OMPI_COMM_WORLD_RANK", "PMI_RANK"),
		c.variable(local, "SHMPI_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID")...)
}

// variable has our own name and, under mpirun, those that Open MPI and Hydra give it.
func (c *localRanks) variable(value int, own string, others ...string) (env []string) {
	for _, name := range append(others, own) {
		if name == own || c.plan.Mpirun {
			env = append(env, name+"="+strconv.Itoa(value))
		}
	}
	return env
}

// lastOfEach keeps the last value of each name.
func lastOfEach(env []string) (kept []string) {
	seen := make(map[string]bool, len(env))
	for _, pair := range slices.Backward(env) {
		if name, _, _ := strings.Cut(pair, "="); !seen[name] {
			seen[name], kept = true, append(kept, pair)
		}
	}
	slices.Reverse(kept)
	return kept
}
