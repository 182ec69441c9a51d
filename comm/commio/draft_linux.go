package commio

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A draft is the hidden file that becomes the target once all ranks have written their parts.
type draft struct {
	path, target string
	identity     fs.FileInfo // once this rank has seen the file

	// On rank 0 only.
	mode  os.FileMode
	older fs.FileInfo // nil if there is no file at the target yet
}

var errNotRegular = errors.New("it is not a regular file, so it cannot be replaced whole")

// newDraft only chooses the names. It refuses what os.WriteFile would, although a rename might succeed.
func newDraft(name string, perm os.FileMode) (d draft, err error) {
	switch d.older, err = os.Stat(name); {
	case errors.Is(err, fs.ErrNotExist) && name != "":
		d.mode = perm
	case err != nil:
		return d, err
	case !d.older.Mode().IsRegular() && !d.older.IsDir():
		return d, &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	default:
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return d, err
		}
		d.mode, _ = d.older.Mode(), file.Close()
	}
	if d.target, err = resolve(name); err == nil {
		d.path = filepath.Join(filepath.Dir(d.target), ".shmpi-"+rand.Text())
	}
	return d, err
}

// resolve returns the absolute path of the file that name leads to, which need not exist. The kernel has found no loop in its links.
func resolve(name string) (string, error) {
	dir, err := os.Getwd()
	if err != nil && !filepath.IsAbs(name) {
		return "", err
	}
	for {
		if !filepath.IsAbs(name) {
			name = dir + "/" + name // Join would take a .. to undo a symbolic link
		}
		parent, base := filepath.Split(name)
		if dir, err = filepath.EvalSymlinks(parent); err != nil {
			return "", err
		}
		path := filepath.Join(dir, base)
		if name, err = os.Readlink(path); err != nil {
			return path, nil
		}
	}
}

// ownerOnly lets all ranks write the draft, whatever the target's permissions are, and nobody else read it.
const ownerOnly = 0o600

func (d *draft) create() error {
	mode := d.mode
	if d.older != nil {
		mode = ownerOnly
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	stat, err := file.Stat()
	if err == nil && d.older == nil {
		d.mode = stat.Mode() // which the umask has cut
	}
	_ = file.Chmod(ownerOnly) // some file systems have no permissions
	return cmp.Or(err, file.Close())
}

func (d *draft) write(data []byte, offset int64) error {
	file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if d.identity, err = file.Stat(); err == nil && len(data) > 0 {
		if _, err = file.WriteAt(data, offset); err == nil {
			err = file.Sync() // a full disk may show only now
		}
	}
	return cmp.Or(err, file.Close())
}

func (d *draft) publish() error {
	if d.older != nil {
		owner := d.older.Sys().(*syscall.Stat_t)
		if os.Chown(d.path, int(owner.Uid), int(owner.Gid)) != nil { // only root may give a file away
			_ = os.Chown(d.path, -1, int(owner.Gid))
		}
	}
	_ = os.Chmod(d.path, d.mode) // as in create
	if err := os.Rename(d.path, d.target); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(d.target)); err == nil { // the file is in place, whatever comes of this
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

// withdraw removes the draft, and reports false if it has been published instead. The file system
// lets only one of the two happen, so ranks that cannot hear from each other still agree on which.
func (d *draft) withdraw() bool {
	_ = os.Remove(d.path) // another rank may have
	there, err := os.Stat(d.target)
	return err != nil || !os.SameFile(there, d.identity)
}
