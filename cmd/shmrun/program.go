package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/shmpi/shmpi/internal/launch"
)

// A finder turns commands into programs, and builds those that are Go source.
type finder struct {
	built map[string]string // executables by their source
	temps []string          // the folders that hold them
}

// program gives the command the variables in env, and then its own.
// Unless a rank of it runs here, what is missing here may be there on its hosts.
func (f *finder) program(c command, env []string, here bool) (launch.Program, error) {
	p := launch.Program{Args: c.args, Env: slices.Concat(env, c.env), Ranks: c.ranks}
	var err error
	if c.dir != "" {
		if p.Dir, err = filepath.Abs(c.dir); err == nil && here {
			err = checkFolder(c.dir)
		}
		if err != nil {
			return p, launch.UsageError(fmt.Errorf("--wdir: %w", err))
		}
		p.Env = append(p.Env, "PWD="+p.Dir)
	}
	if p.Path, err = f.find(c.args[0], p.Dir, c.path); !here && launch.ExitCode(err) == launch.CodeNotFound {
		return p, nil
	}
	p.Built = slices.Contains(slices.Collect(maps.Values(f.built)), p.Path)
	return p, err
}

func checkFolder(name string) error {
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", name)
	}
	return err
}

// find returns the executable that a name stands for in dir, which is absolute or empty.
// A name without a slash is looked for in the list of folders and in PATH first.
func (f *finder) find(name, dir, folders string) (path string, err error) {
	if !strings.Contains(name, "/") {
		for _, folder := range filepath.SplitList(folders) {
			if path, err := exec.LookPath(cmp.Or(folder, ".") + "/" + name); err == nil {
				return filepath.Abs(path)
			}
		}
		if path, err := exec.LookPath(name); err == nil || errors.Is(err, exec.ErrDot) {
			return filepath.Abs(path)
		}
	}
	path, where := name, ""
	if dir != "" && name != "" && !filepath.IsAbs(name) {
		path, where = dir+"/"+name, " in "+dir // Join would resolve ".." with no regard for links
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return "", &launch.Failure{Code: launch.CodeNotFound, Message: fmt.Sprintf("program %q not found%s", name, where)}
	case err != nil:
	case info.IsDir():
		path, err = f.buildOnce(path, ".")
	case filepath.Ext(path) == ".go":
		path, err = f.buildOnce(filepath.Dir(path), "./"+filepath.Base(path))
	}
	if _, hasCode := errors.AsType[*launch.Failure](err); err != nil && !hasCode {
		err = &launch.Failure{Code: launch.CodeCannotRun, Message: fmt.Sprintf("cannot run %s: %v", name, err)}
	}
	return path, err
}

func (f *finder) buildOnce(dir, target string) (path string, err error) {
	source := filepath.Join(dir, target)
	if path, ok := f.built[source]; ok {
		return path, nil
	}
	if path, err = f.build(dir, target); err == nil {
		f.built[source] = path
	}
	return path, err
}

// discard removes what was built.
func (f *finder) discard() {
	for _, temp := range f.temps {
		_ = os.RemoveAll(temp)
	}
	f.temps = nil
}

// build runs the go command in dir, so that the program may belong to any module.
func (f *finder) build(dir, target string) (path string, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	source, err := filepath.Abs(filepath.Join(dir, target))
	if err != nil {
		return "", err
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	temp, err := os.MkdirTemp(parent, "shmrun-")
	if err != nil {
		return "", err
	}
	f.temps = append(f.temps, temp)
	path = filepath.Join(temp, strings.TrimSuffix(filepath.Base(source), ".go"))

	// With -buildmode=exe a package other than main is an error, where it would be an archive.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=exe", "-o", path, target)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stderr, os.Stderr
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+temp)
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		err = &launch.Failure{Code: 128 + int(syscall.SIGINT), Message: "interrupted while building"}
	case err != nil:
		err = fmt.Errorf("go build: %w", err)
	}
	return path, err
}
