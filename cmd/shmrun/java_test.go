package main

import (
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestAddJar(t *testing.T) {
	t.Setenv("CLASSPATH", "inherited")
	for command, want := range map[string]string{
		"java Main -cp own":                    "java Main -cp own",
		"java -Xmx1g -cp a:b Main":             "java -Xmx1g -cp a:b:JAR:. Main",
		"java -p modules @file -classpath a M": "java -p modules @file -classpath a:JAR:. M",
		"java --class-path=a M --class-path=b": "java --class-path=a:JAR:. M --class-path=b",
		"java -Djava.class.path=a M":           "java -Djava.class.path=a:JAR:. M",
		"java -jar app.jar -cp own":            "java -jar app.jar -cp own",
		"java --add-opens java.base/a=ALL -cp": "java --add-opens java.base/a=ALL -cp",
	} {
		p := launch.Program{Args: strings.Fields(command)}
		addJar(&p, "JAR")
		check.Equal(t, strings.Join(p.Args, " "), want)
		check.Equal(t, p.Getenv("CLASSPATH"), "inherited:JAR:.")
	}
	bare := launch.Program{Args: []string{"java"}, Bare: true}
	addJar(&bare, "JAR")
	check.Equal(t, bare.Getenv("CLASSPATH"), "JAR:.")
}
