package main

import (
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

// addJar puts a jar and the working folder at the end of a Java program's class path, as Open MPI's mpirun does.
// The variable gets them in any case, for the programs that this one spawns.
func addJar(p *launch.Program, jar string) {
	if jar == "" {
		return
	}
	more := ":" + jar + ":."
	p.Env = append(p.Env, "CLASSPATH="+strings.TrimPrefix(p.Getenv("CLASSPATH")+more, ":"))
	p.Args = slices.Clone(p.Args)
	// From the main class on, the words are the program's own.
	for i := 1; i < len(p.Args) && strings.IndexAny(p.Args[i], "-@") == 0; i++ {
		switch word := p.Args[i]; {
		case slices.Contains(classPathOptions, word) && i+1 < len(p.Args):
			i++
			p.Args[i] += more
		case slices.ContainsFunc(classPathPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
			p.Args[i] += more
		case slices.Contains(valuedJavaOptions, word):
			i++
		}
	}
}
