package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

type family string

const (
	openMPI  family = "Open MPI"
	intelMPI family = "Intel MPI"
	mpich    family = "MPICH"
	otherMPI family = "MPI"
)

// A peer is an installed MPI.
type peer struct {
	mpicc, mpiexec string // mpicc may not exist
	family         family
	name           string
}

// findPeers lists the pairs of mpicc and mpiexec in the folders of path, then those under prefixes, each once.
func findPeers(path string, prefixes []string) []*peer {
	var peers []*peer
	seen := map[string]bool{}
	add := func(dir, suffix string) {
		if abs, err := filepath.Abs(dir); err == nil {
			dir = abs
		}
		p := &peer{mpicc: filepath.Join(dir, "mpicc"+suffix), mpiexec: filepath.Join(dir, "mpiexec"+suffix)}
		target, err := filepath.EvalSymlinks(p.mpiexec)
		if err != nil {
			target = p.mpiexec // identify reports it
		}
		if !seen[target] {
			seen[target], peers = true, append(peers, p)
		}
	}
	for _, dir := range filepath.SplitList(path) {
		entries, _ := os.ReadDir(dir) // PATH may name folders that do not exist
		// Suffixed pairs first: Debian's plain mpicc and mpiexec can point to different MPIs.
		for _, entry := range slices.Backward(entries) {
			if suffix, ok := strings.CutPrefix(entry.Name(), "mpicc"); ok && exists(filepath.Join(dir, "mpiexec"+suffix)) {
				add(dir, suffix)
			}
		}
	}
	for _, prefix := range prefixes {
		add(filepath.Join(prefix, "bin"), "")
	}
	return peers
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (p *peer) prefix() string { return filepath.Dir(filepath.Dir(p.mpiexec)) }

var versionPattern = regexp.MustCompile(`\d+(\.\d+)+`)

func (p *peer) identify(ctx context.Context) error {
	text, err := output(ctx, p.mpiexec, "--version")
	switch {
	case err != nil:
		return err
	case strings.Contains(text, "Intel(R) MPI"):
		p.family = intelMPI
	case strings.Contains(text, "Open MPI"), strings.Contains(text, "OpenRTE"):
		p.family = openMPI
	case strings.Contains(text, "HYDRA"):
		p.family = mpich
	default:
		p.family = otherMPI
	}
	p.name = strings.TrimSpace(string(p.family) + " " + versionPattern.FindString(text))
	return nil
}

// includes returns the compiler flags that find p's mpi.h, if it has one.
func (p *peer) includes(ctx context.Context) []string {
	if dir := filepath.Join(p.prefix(), "include"); exists(filepath.Join(dir, "mpi.h")) {
		return []string{"-I" + dir}
	}
	shown, _ := output(ctx, p.mpicc, "-show") // without a wrapper there are none
	return slices.DeleteFunc(strings.Fields(shown), func(word string) bool { return !strings.HasPrefix(word, "-I") })
}

// compile tries p's wrapper, and then cc: a wrapper may be absent, or name a compiler that is.
func (p *peer) compile(ctx context.Context, source, program string, all []*peer) error {
	args := []string{"-O2", "-std=c11", "-o", program, source}
	_, wrapperErr := output(ctx, p.mpicc, args...)
	if wrapperErr == nil {
		return nil
	}
	includes := p.includes(ctx)
	for _, other := range all {
		// Intel MPI has MPICH's ABI, so its bare runtime can do with that header.
		if len(includes) == 0 && p.family == intelMPI && other.family == mpich {
			includes = other.includes(ctx)
		}
	}
	lib := filepath.Join(p.prefix(), "lib")
	if !exists(filepath.Join(lib, "libmpi.so")) {
		return wrapperErr // cc would link some other MPI
	}
	if _, err := output(ctx, "cc", slices.Concat(args, includes, []string{"-L" + lib, "-Xlinker", "-rpath=" + lib, "-lmpi"})...); err != nil {
		return errors.Join(wrapperErr, err)
	}
	return nil
}

// entrants are the ways to start p's twin, each held to shared memory on this machine.
func (p *peer) entrants(program string, o *options) []*entrant {
	way := func(variant, flags string, env ...string) *entrant {
		launch := slices.Concat([]string{p.mpiexec}, strings.Fields(flags), []string{"-n", fmt.Sprint(o.ranks), program})
		return &entrant{name: p.name + variant, command: append(append([]string{"env"}, env...), launch...)}
	}
	const ucx = "UCX_TLS=sm,self"
	switch p.family {
	case openMPI:
		// Which of the two transports is faster depends on the size.
		const common = "--allow-run-as-root --oversubscribe "
		return []*entrant{
			way("", common+"--mca pml ob1 --mca btl self,vader"),
			way(" (UCX)", common+"--mca pml ucx --mca btl self --mca pml_ucx_tls any --mca pml_ucx_devices any", ucx),
		}
	case intelMPI:
		return []*entrant{way("", "-bootstrap fork -iface lo", "I_MPI_FABRICS=shm", "I_MPI_ROOT="+p.prefix())}
	case mpich:
		flags := "-launcher fork -iface lo"
		if !o.crowded() {
			flags += " -bind-to core"
		}
		return []*entrant{way("", flags, ucx)}
	default:
		return []*entrant{way("", "")}
	}
}

// output runs a program. Its error ends with the last of what the program said.
func output(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	// A launcher that is killed outright leaves its ranks spinning.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		said := strings.Join(strings.Fields(cmp.Or(stderr.String(), string(out))), " ")
		return "", fmt.Errorf("%w: %s", cmp.Or(context.Cause(ctx), err), said[max(0, len(said)-600):])
	}
	return string(out), nil
}
