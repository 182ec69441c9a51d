package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// nativeAccess lets mpi.jar call the C library without a warning. No variable can say it without a notice of its own.
const nativeAccess = "--enable-native-access=ALL-UNNAMED"

// leastJava is the first release with the foreign-function API. Some older ones refuse the option.
const leastJava = 22

// arguments are what the program is started with. Spawned ranks and those on other hosts pass here too.
func (p *Program) arguments() []string {
	if filepath.Base(p.Path) != "java" || p.javaRelease() < leastJava {
		return p.Args
	}
	return slices.Concat(p.Args[:1], []string{nativeAccess}, p.Args[1:])
}

// javaRelease reads the file that every JDK and JRE has beside its bin. It returns 0 if there is none.
func (p *Program) javaRelease() int {
	path := p.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	path, _ = filepath.EvalSymlinks(path)
	text, _ := os.ReadFile(filepath.Join(path, "../../release"))
	_, version, _ := strings.Cut("\n"+string(text), "\nJAVA_VERSION=\"")
	release, _ := strconv.Atoi(strings.TrimSuffix(version, strings.TrimLeft(version, "0123456789")))
	return release
}
