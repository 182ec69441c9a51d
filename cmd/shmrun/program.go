package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/shmpi/shmpi/internal/launch"
)

// findProgram returns the executable that a name stands for, and a function that removes it if it
// had to be built. A name without a slash is looked for in PATH, and then here.
func findProgram(name string) (path string, discard func(), err error) {
	keep := func() {}
	if !strings.Contains(name, "/") {
		if path, err := exec.LookPath(name); err == nil || errors.Is(err, exec.ErrDot) {
			return path, keep, nil
		}
	}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return "", nil, &launch.Failure{Code: launch.CodeNotFound, Message: fmt.Sprintf("program %q not found", name)}
	case err != nil:
	case info.IsDir():
		path, discard, err = build(name, ".")
	case filepath.Ext(name) == ".go":
		path, discard, err = build(filepath.Dir(name), "./"+filepath.Base(name))
	default:
		return name, keep, nil
	}
	if _, hasCode := errors.AsType[*launch.Failure](err); err != nil && !hasCode {
		err = &launch.Failure{Code: launch.CodeCannotRun, Message: fmt.Sprintf("cannot run %s: %v", name, err)}
	}
	return path, discard, err
}

// build runs the go command in dir, so that the program may belong to any module.
func build(dir, target string) (path string, discard func(), err error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	source, err := filepath.Abs(filepath.Join(dir, target))
	if err != nil {
		return "", nil, err
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	temp, err := os.MkdirTemp(parent, "shmrun-")
	if err != nil {
		return "", nil, err
	}
	discard = func() { _ = os.RemoveAll(temp) }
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
	default:
		return path, discard, nil
	}
	discard()
	return "", nil, err
}
