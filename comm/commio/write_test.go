package commio_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commio"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func names(dir string) (list []string) {
	for _, entry := range check.Must(os.ReadDir(dir)) {
		list = append(list, entry.Name())
	}
	return list
}

func wantFile(t *testing.T, name, text string, mode os.FileMode) {
	t.Helper()
	check.Equal(t, []any{string(check.Must(os.ReadFile(name))), check.Must(os.Stat(name)).Mode()}, []any{text, mode})
}

func TestWriteFile(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		syscall.Umask(0o027)
		t.Chdir(commtest.TempDir(t, world))
		long := strings.Repeat("n", 255)
		if world.Rank() == 0 {
			check.OK(t, errors.Join(os.MkdirAll("a/b", 0o700), os.Symlink("a/b", "folder"), os.Symlink("../new", "a/b/link")))
		}
		mine := []byte([]string{"first ", "", "last"}[world.Rank()])
		for _, c := range []struct {
			name, real string
			data       []byte
			perm, mode os.FileMode
			want       string
		}{
			{"f", "f", mine, 0o666, 0o640, "first last"},
			{"f", "f", nil, 0o777, 0o640, ""},
			{long, long, mine, 0o444, 0o440, "first last"},
			{"folder/link", "a/new", mine, 0o600, 0o600, "first last"},
			{"folder/../new", "a/new", []byte("x"), 0o600, 0o600, "xxx"},
		} {
			check.OK(t, commio.WriteFile(world, c.name, c.data, c.perm))
			wantFile(t, c.real, c.want, c.mode)
		}
		check.Equal(t, names("."), []string{"a", "f", "folder", long})
	})
}

func TestAFailedWriteLeavesTheOlderFile(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		t.Chdir(commtest.TempDir(t, world))
		me, data := world.Rank(), make([]byte, 1<<20)
		check.OK(t, commio.WriteFile(world, "f", []byte("o"), 0o600))
		check.Is(t, commio.WriteFile(world, "absent/f", data, 0o600), fs.ErrNotExist, "absent/f")
		check.Is(t, commio.WriteFile(world, "", data, 0o600), fs.ErrNotExist)
		check.Is(t, commio.WriteFile(world, ".", data, 0o600), syscall.EISDIR)
		check.Is(t, commio.WriteFile(world, []string{"f", "f", "g"}[me], data, 0o600), comm.ErrMismatch, `rank 2 "g"`)
		check.Is(t, commio.WriteFile(nil, "f", data, 0o600), comm.ErrComm)

		if me == 1 { // as a full disk would, this cuts its write short
			check.OK(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 3 << 19, Max: 3 << 19}))
		}
		err := commio.WriteFile(world, "f", data, 0o600)
		check.Is(t, err, syscall.EFBIG, "on rank 1")
		path, _ := errors.AsType[*fs.PathError](err)
		check.Equal(t, path.Path, "f")
		check.Equal(t, names("."), []string{"f"})
		wantFile(t, "f", "ooo", 0o600)

		if check.OK(t, collectives.Barrier(world)); me == 0 {
			check.OK(t, syscall.Mkfifo("fifo", 0o600))
		}
		check.Equal(t, strings.Contains(commio.WriteFile(world, "fifo", data, 0o600).Error(), "not a regular file"), true)
	})
}
