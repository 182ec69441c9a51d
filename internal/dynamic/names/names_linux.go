// Package names publishes ports under service names, with no daemon.
//
// A name is a file in a folder that only its user can read. The publisher holds locks on it, which
// the kernel drops with the process, so a file without them means nothing. Each file is written once.
package names

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sys/nofork"
)

// The bytes of a file that are locked.
const (
	owned   = 0 // by the publisher, or by one who removes a stale file
	written = 1
)

// longestPort is the MPI standard's limit.
const longestPort = 1023

type publication struct {
	file *os.File
	port string
}

var (
	mu        sync.Mutex
	published = map[string]publication{}
)

func pathOf(service string) (string, error) {
	// Not os.TempDir, which differs between one user's sessions.
	dir := filepath.Join(cmp.Or(os.Getenv("SHMPI_NAMES"), "/tmp"), fmt.Sprint("shmpi-names-", os.Geteuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s is not a folder that is private to this user: remove it, or set SHMPI_NAMES", dir)
	}
	return filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(service)))), nil
}

// lock works on the open file and not the process, so closing another descriptor of the file does not drop it.
func lock(file *os.File, command int, at int64) (*unix.Flock_t, error) {
	l := &unix.Flock_t{Type: unix.F_WRLCK, Start: at, Len: 1}
	return l, unix.FcntlFlock(file.Fd(), command, l)
}

// Publish makes a name known until it is withdrawn or this process ends.
func Publish(service, port string) error {
	if port == "" || len(port) > longestPort {
		return fault.New(fault.Port, "a port has 1 to %d characters, not %d", longestPort, len(port))
	}
	if service == "" {
		return fault.New(fault.Service, "the name is empty")
	}
	mu.Lock()
	defer mu.Unlock()
	var file *os.File
	path, err := pathOf(service)
	for err == nil && file == nil {
		file, err = claim(path, port)
	}
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) && !errors.As(err, new(*fs.PathError)) {
		return fault.New(fault.Service, "%q is already published", service)
	} else if err != nil {
		return fault.New(fault.Service, "cannot publish %q: %v", service, err)
	}
	nofork.Mark(file)
	published[service] = publication{file, port}
	return nil
}

// claim returns nil, nil if the file was stale, or has just been removed.
func claim(path, port string) (claimed *os.File, err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() {
		if claimed == nil {
			_ = file.Close()
		}
	}()
	if _, err := lock(file, unix.F_OFD_SETLK, owned); err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if current, gone := os.Stat(path); err != nil || gone != nil || !os.SameFile(info, current) {
		return nil, err
	}
	if info.Size() > 0 {
		return nil, os.Remove(path)
	}
	if _, err := file.WriteString(port); err != nil {
		return nil, err
	}
	if err := file.Sync(); err != nil { // for those who read it over NFS
		return nil, err
	}
	if _, err := lock(file, unix.F_OFD_SETLK, written); err != nil {
		return nil, err
	}
	return file, nil
}

// Lookup returns the port of a name.
func Lookup(service string) (string, error) {
	port, err := read(service)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.Name, "%q is not published", service)
	} else if err != nil {
		return "", fault.New(fault.Name, "cannot look up %q: %v", service, err)
	}
	return port, nil
}

func read(service string) (string, error) {
	path, err := pathOf(service)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if holder, err := lock(file, unix.F_OFD_GETLK, written); err != nil || holder.Type == unix.F_UNLCK {
		return "", cmp.Or(err, fs.ErrNotExist)
	}
	port, err := io.ReadAll(io.LimitReader(file, longestPort))
	return string(port), err
}

// Unpublish withdraws a name that this process has published.
func Unpublish(service, port string) error {
	mu.Lock()
	defer mu.Unlock()
	if p, ok := published[service]; !ok || p.port != port {
		return fault.New(fault.Service, "this process has not published %q with that port", service)
	}
	withdraw(service)
	return nil
}

// UnpublishAll withdraws every name of this process.
func UnpublishAll() {
	mu.Lock()
	defer mu.Unlock()
	for service := range published {
		withdraw(service)
	}
}

func withdraw(service string) {
	// Without the locks the name is gone, even if its file cannot be removed.
	file := published[service].file
	_ = os.Remove(file.Name())
	_ = file.Close()
	delete(published, service)
}
