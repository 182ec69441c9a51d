package overfd

import (
	"bytes"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestSwapFailsWhenTheOtherEndCloses(t *testing.T) {
	fds := check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0))
	check.OK(t, unix.Close(fds[1]))
	_, err := Swap(fds[0], "name")
	check.Is(t, err, fault.Port)
	check.OK(t, unix.Close(fds[0]))
}

func FuzzCard(f *testing.F) {
	f.Add([]byte(magic + "name\x00\x00"))
	f.Add([]byte("GET / HTTP/1.1"))
	f.Fuzz(func(t *testing.T, card []byte) {
		if name, err := nameOn(card); err == nil && (name == "" || !bytes.HasPrefix(card, []byte(magic+name))) {
			t.Errorf("the name is %q", name)
		}
	})
}
