package launch

import (
	"os"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/internal/join"
)

// These variables tell a rank which of the job's programs it runs, from 0, and how many ranks run it.
const (
	AppNumVariable  = "SHMPI_APPNUM"
	appSizeVariable = "SHMPI_APPSIZE"
)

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

// environment returns the launcher's variables with extra ones added, each name once,
// and without those that would tie a rank to another job.
func environment(extra []string) []string {
	var env []string
	seen := map[string]bool{
		join.SocketVariable: true, join.RankVariable: true, join.SizeVariable: true,
		AppNumVariable: true, appSizeVariable: true,
	}
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, ParentVariable+"=") })
	for _, pair := range slices.Backward(append(inherited, extra...)) {
		name, _, _ := strings.Cut(pair, "=")
		if !seen[name] && !strings.HasPrefix(name, "PMI_") {
			seen[name] = true
			env = append(env, pair)
		}
	}
	slices.Reverse(env)
	return env
}
