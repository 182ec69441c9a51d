// Package nettest gives a test hosts of its own: network namespaces on a bridge, each with a real sshd if it asks.
package nettest

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// A Host is a network namespace. It shares everything else, files included, with the test.
type Host struct {
	IP        string // from the range that is set aside for documentation
	namespace string
}

// Need skips the test unless a program is installed, and returns its path.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("needs %s", program)
	}
	return path
}

func run(t testing.TB, words ...string) {
	t.Helper()
	if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", strings.Join(words, " "), err, out)
	}
}

func newNamespace(t testing.TB) string {
	t.Helper()
	name := "shmpi-" + rand.Text()[:10]
	if out, err := exec.Command(Need(t, "ip"), "netns", "add", name).CombinedOutput(); err != nil {
		t.Skipf("needs to make network namespaces, as root can: %s", out)
	}
	t.Cleanup(func() { run(t, "ip", "netns", "delete", name) })
	return name
}

// Hosts returns hosts that reach each other and nothing else. It skips the test where they cannot be made.
func Hosts(t testing.TB, n int) (hosts []*Host) {
	t.Helper()
	hub := newNamespace(t)
	run(t, "ip", "-n", hub, "link", "add", "hub", "up", "type", "bridge")
	for i := range n {
		h := &Host{fmt.Sprint("192.0.2.", i+1), newNamespace(t)}
		run(t, "ip", "-n", hub, "link", "add", fmt.Sprint("to", i), "up", "master", "hub", "type", "veth", "peer", "name", "wire", "netns", h.namespace)
		run(t, "ip", "-n", h.namespace, "address", "add", h.IP+"/24", "dev", "wire")
		run(t, "ip", "-n", h.namespace, "link", "set", "wire", "up")
		run(t, "ip", "-n", h.namespace, "link", "set", "lo", "up")
		hosts = append(hosts, h)
	}
	return hosts
}

// Command runs a program on the host. The program dies with the test's process.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("ip", append([]string{"netns", "exec", h.namespace, program}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Cut unplugs the host, so that it answers nothing.
func (h *Host) Cut(t testing.TB) { run(t, "ip", "-n", h.namespace, "link", "set", "wire", "down") }

// Throttle limits what the host sends to a rate such as 100mbit. It skips the test where the kernel cannot.
func (h *Host) Throttle(t testing.TB, rate string) {
	t.Helper()
	if out, err := h.Command(Need(t, "tc"), "qdisc", "add", "dev", "wire", "root", "tbf", "rate", rate, "burst", "256k", "latency", "20ms").CombinedOutput(); err != nil {
		t.Skipf("needs to limit a wire's rate: %s", out)
	}
}

// Login returns the path of a stand-in for ssh that reaches the hosts by address. Unlike one from SSH it is
// quick, and passes descriptors on.
func Login(t testing.TB, hosts []*Host) (command string) {
	t.Helper()
	script := "#!/bin/sh\ncase $1 in\n"
	for _, h := range hosts {
		script += fmt.Sprintf("%s) exec ip netns exec %s sh -c \"$2\" ;;\n", h.IP, h.namespace)
	}
	command = filepath.Join(t.TempDir(), "login")
	check.OK(t, os.WriteFile(command, []byte(script+"esac\nexit 255\n"), 0o700))
	return command
}

// SSH starts an sshd on each host, and returns the path of an ssh command that it lets in, for use on any of them.
func SSH(t testing.TB, hosts []*Host) (command string) {
	t.Helper()
	sshd, dir := Need(t, "/usr/sbin/sshd"), t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		check.OK(t, os.WriteFile(path, []byte(text), 0o700))
		return path
	}
	key := filepath.Join(dir, "key")
	run(t, Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key)
	known := write("known", "* "+string(check.Must(os.ReadFile(key+".pub"))))
	config := write("sshd", "HostKey "+key+"\nAuthorizedKeysFile "+key+".pub\nPidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n"+
		"ClientAliveInterval 30\n"+ // so that a session whose network was cut ends by itself
		"SetEnv HOME="+dir+"\n") // so that the shell reads none of the user's start-up files
	check.OK(t, os.MkdirAll("/run/sshd", 0o755))
	for _, h := range hosts {
		server := h.Command(sshd, "-D", "-e", "-f", config, "-o", "ListenAddress="+h.IP)
		log := bufio.NewReader(check.Must(server.StderrPipe()))
		check.OK(t, server.Start())
		t.Cleanup(func() {
			_ = server.Process.Kill()
			_ = server.Wait()
		})
		if line, _ := log.ReadString('\n'); !strings.Contains(line, "listening") {
			t.Fatalf("sshd: %s", line)
		}
		go func() { _, _ = log.Discard(1 << 30) }()
	}
	return write("ssh", "#!/bin/sh\nexec "+Need(t, "ssh")+" -F none -i "+key+" -o UserKnownHostsFile="+known+" -o BatchMode=yes -o KexAlgorithms=curve25519-sha256 \"$@\"\n")
}
