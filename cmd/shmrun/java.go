package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/internal/launch"
)

// The options of java that give a class path, and the others whose value is the next word.
var (
	classPathOptions  = []string{"-cp", "-classpath", "--class-path"}
	classPathPrefixes = []string{"--class-path=", "-Djava.class.path="}
	valuedJavaOptions = []string{
		"-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules", "--add-reads", "--add-exports", "--add-opens",
		"--patch-module", "--enable-native-access", "--source",
	}
)

// installedJar returns the mpi.jar that make install has put with this launcher, or nothing.
func installedJar() string {
	self, _ := os.Executable()
	jar := filepath.Join(self, "../../lib/mpi.jar")
	if _, err := os.Stat(jar); err != nil {
		return ""
	}
	return jar
}

// addJar puts a jar at the end of a Java program's class path, as Open MPI's mpirun does.
// The variable gets it in any case, for the programs that this one spawns.
func addJar(p *launch.Program, jar string) {
	if jar == "" {
		return
	}
	p.Env = append(p.Env, "CLASSPATH="+cmp.Or(p.Getenv("CLASSPATH"), ".")+":"+jar)
	p.Args = slices.Clone(p.Args)
	// From the main class on, the words are the program's own.
	for i := 1; i < len(p.Args) && strings.IndexAny(p.Args[i], "-@") == 0; i++ {
		switch word := p.Args[i]; {
		case slices.Contains(classPathOptions, word) && i+1 < len(p.Args):
			i++
			p.Args[i] += ":" + jar
		case slices.ContainsFunc(classPathPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
			p.Args[i] += ":" + jar
		case slices.Contains(valuedJavaOptions, word):
			i++
		}
	}
}
