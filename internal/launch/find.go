package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// findPrograms gives those that run on the agent's host their paths there.
func (a *agent) findPrograms(b *brief) (err error) {
	found := map[int]bool{}
	for _, rank := range b.Plan.Ranks {
		app := b.Plan.app(rank)
		if found[app] {
			continue
		}
		found[app] = true
		p := &b.Plan.Programs[app]
		if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
			return &Failure{CodeUsage, fmt.Sprintf("the working folder %s does not exist there: make it, or choose another with wdir", p.Dir)}
		}
		if p.Built {
			p.Path, err = a.save(filepath.Join(strconv.Itoa(app), filepath.Base(p.Path)), b.Images[p.Path])
		} else {
			p.Path, err = find(p, b.Environ)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// find prefers the file that the launcher found. Failing that, it looks
// for a name without a slash in the launcher's PATH, in the login's and in the folder.
func find(p *Program, environ []string) (string, error) {
	name, files := p.Args[0], []string{p.Path}
	if !strings.Contains(name, "/") {
		for _, pair := range append(slices.Clip(environ), "PATH="+os.Getenv("PATH")) {
			if dirs, ok := strings.CutPrefix(pair, "PATH="); ok {
				for _, dir := range filepath.SplitList(dirs) {
					if file, err := exec.LookPath(dir + "/" + name); err == nil {
						files = append(files, file)
					}
				}
			}
		}
	}
	for _, file := range append(files, name) {
		if !filepath.IsAbs(file) {
			file = p.Dir + "/" + file
		}
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file, nil
		}
	}
	return "", &Failure{CodeNotFound, fmt.Sprintf("program %q not found", name)}
}

// save stores a program that the launcher has sent, until discard.
func (a *agent) save(name string, image []byte) (path string, err error) {
	if a.store == "" {
		if a.store, err = os.MkdirTemp("", "shmrun-"); err != nil {
			return "", err
		}
	}
	if path, err = filepath.Abs(filepath.Join(a.store, name)); err != nil {
		return "", err
	}
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, image, 0o700)
}

func (a *agent) discard() {
	_ = os.RemoveAll(a.store) // does nothing for an empty name
	a.store = ""
}
