// Package spawn starts a job, meets it, and gives its parents their hold on it.
package spawn

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/mapping"
)

// A Command converts to comm.Command.
type Command struct {
	Path      string
	Args, Env []string
	Procs     int
	Hints     *info.Info
}

// NewOrder turns commands into an order for the launcher. A command that cannot
// run has the reason in the entries of its processes, and the order is then nil.
func NewOrder(commands []Command) (order *launch.Order, reasons []string, err error) {
	order = new(launch.Order)
	if len(commands) == 0 {
		return nil, nil, fault.New(fault.Arg, "there is no command")
	}
	for i, c := range commands {
		if err := c.check(launch.MaxRanks - len(reasons)); err != nil {
			return nil, nil, fault.New(fault.Arg, "command %d: %v", i, err)
		}
		if err := readJobHints(order, c.Hints); err != nil {
			return nil, nil, fault.New(fault.Arg, "command %d: %v", i, err)
		}
		host, _ := c.Hints.Get("host")
		if name, _ := os.Hostname(); strings.EqualFold(host, "localhost") || strings.EqualFold(host, name) {
			host = ""
		}
		program, err := c.program(host == "")
		reason := ""
		if err != nil {
			reason = err.Error()
		}
		order.Programs, order.Hosts = append(order.Programs, program), append(order.Hosts, host)
		reasons = append(reasons, slices.Repeat([]string{reason}, c.Procs)...)
	}
	if strings.Join(reasons, "") != "" {
		order = nil
	}
	return order, reasons, nil
}

// readJobHints takes the hints that hold for the whole job, whichever command has them.
func readJobHints(order *launch.Order, hints *info.Info) (err error) {
	if word, ok := hints.Get("bind_to"); ok {
		if order.Policy.Bind, err = mapping.ParseBind(word); err != nil {
			return fmt.Errorf("the hint bind_to: %w", err)
		}
	}
	quiet, quietErr := readSwitch(hints, "quiet", "true", "false")
	deaf, deafErr := readSwitch(hints, "signals", "none", "all")
	order.Quiet, order.Deaf = order.Quiet || quiet, order.Deaf || deaf
	return cmp.Or(quietErr, deafErr)
}

// readSwitch reads a hint with two values, which is off if it is missing.
func readSwitch(hints *info.Info, key, on, off string) (bool, error) {
	word, given := hints.Get(key)
	if word = strings.TrimSpace(word); given && !strings.EqualFold(word, on) && !strings.EqualFold(word, off) {
		return false, fmt.Errorf("the hint %s is %q, and must be %s or %s", key, word, on, off)
	}
	return strings.EqualFold(word, on), nil
}

func (c *Command) check(room int) error {
	switch {
	case c.Path == "":
		return errors.New("the path is empty")
	case c.Procs < 1 || c.Procs > room:
		return fmt.Errorf("it asks for %d processes, and a job has 1 to %d", c.Procs, launch.MaxRanks)
	case slices.ContainsFunc(c.Env, func(pair string) bool { return strings.IndexByte(pair, '=') < 1 }):
		return errors.New("an entry of Env is not NAME=VALUE")
	default:
		return nil
	}
}

// program leaves it to another host to find its own files.
func (c *Command) program(here bool) (p launch.Program, err error) {
	p = launch.Program{Path: c.Path, Args: append([]string{c.Path}, c.Args...), Env: append(os.Environ(), c.Env...), Ranks: c.Procs}
	dir, _ := c.Hints.Get("wdir")
	if p.Dir, err = filepath.Abs(ofThisProcess(dir)); err != nil {
		return p, err
	}
	path, err := c.find()
	if !here {
		if err == nil && !strings.HasPrefix(path, "/proc/") {
			p.Path = path
		}
		return p, nil
	}
	if stat, statErr := os.Stat(p.Dir); statErr != nil || !stat.IsDir() {
		return p, fmt.Errorf("the working folder %s does not exist", p.Dir)
	}
	p.Path = path
	return p, err
}

// find looks for a name without a slash in the hint path, in PATH and in the working folder.
func (c *Command) find() (string, error) {
	candidates := []string{ofThisProcess(c.Path)}
	if !strings.Contains(c.Path, "/") {
		dirs, _ := c.Hints.Get("path")
		candidates = nil
		for _, dir := range filepath.SplitList(dirs) {
			candidates = append(candidates, ofThisProcess(dir+"/"+c.Path))
		}
		candidates = append(candidates, c.Path, "./"+c.Path)
	}
	// shmrun deletes a program that it has built, but the kernel still has it.
	if self, _ := os.Executable(); c.Path == self || c.Path == os.Args[0] {
		candidates = append(candidates, fmt.Sprintf("/proc/%d/exe", os.Getpid()))
	}
	var first error
	for _, candidate := range candidates {
		path, err := exec.LookPath(candidate)
		if err == nil {
			return filepath.Abs(path)
		}
		if candidate == ofThisProcess(c.Path) {
			first = err
		}
	}
	return "", first
}

// ofThisProcess rewrites a path that would lead the launcher to a file of its own.
// The file's real name, if it still has one, serves on other hosts too.
func ofThisProcess(path string) string {
	for self, inside := range map[string]string{"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/"} {
		if rest, ok := strings.CutPrefix(filepath.Clean(path), self); ok {
			named, err := filepath.EvalSymlinks(path)
			if err != nil {
				return fmt.Sprintf("/proc/%d/%s%s", os.Getpid(), inside, rest)
			}
			return named
		}
	}
	return path
}
