package abitest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

var findJavac = sync.OnceValue(func() string {
	path, _ := exec.Command("../install/find-javac.sh").Output()
	return strings.TrimSpace(string(path))
})

// jdkTool returns the path of a program of the JDK that has built the jar.
func jdkTool(t *testing.T, name string) string {
	t.Helper()
	check.NeedLong(t, "builds the jar")
	if findJavac() == "" {
		t.Skip("there is no JDK 22 or later in PATH or JAVA_HOME")
	}
	return filepath.Join(filepath.Dir(findJavac()), name)
}

var compileJava sync.Once

// javaClasses returns the folder of the compiled test programs, which the first call makes.
func javaClasses(t *testing.T) string {
	t.Helper()
	jdkTool(t, "javac")
	compiler, classes := installed(t, "bin/mpijavac"), filepath.Join(scratch, "classes")
	compileJava.Do(func() {
		sources, _ := filepath.Glob("testdata/java/*.java")
		succeed(t, append([]string{compiler, "-encoding", "UTF-8", "-d", classes}, sources...)...)
	})
	return classes
}

// java is the end of a command of shmrun's, with the jar on CLASSPATH.
func java(t *testing.T, arguments ...string) []string {
	t.Helper()
	return append([]string{"-x", "CLASSPATH=" + javaClasses(t) + ":" + installed(t, "lib/mpi.jar"), jdkTool(t, "java")}, arguments...)
}

// The programs share a job, since a JVM is slow to start.
func TestJava(t *testing.T) {
	t.Parallel()
	passesOnEachCount(t, java(t, "Check", "Messages", "Collectives", "Datatypes", "Communicators", "Operators", "Errors")...)
}

func TestJavaSignalsAndThreads(t *testing.T) {
	t.Parallel()
	for _, collector := range []string{"Serial", "G1"} {
		t.Run(collector, func(t *testing.T) { passes(t, 2, java(t, "-XX:+Use"+collector+"GC", "Check", "Threads")...) })
	}
}

func TestJavaSpawnsAndConnects(t *testing.T) {
	t.Parallel()
	passes(t, 2, java(t, "Check", "Jobs")...)
}

func TestJavaOnTwoHosts(t *testing.T) {
	t.Parallel()
	passesOnTwoHosts(t, java(t, "Check", "Messages", "Operators")...)
}

func TestJavaEndings(t *testing.T) {
	t.Parallel()
	for ending, want := range map[string]struct {
		code  int
		words []string
	}{
		"fatal": {6, []string{"MPI_ERR_RANK", "MPI_Send to rank 7", "at Endings.main(Endings.java:"}},
		"short": {1, []string{"ArrayIndexOutOfBoundsException: a count of 2 needs the bytes from 0 to 8, and the buffer has 4"}},
		"abort": {42, []string{"rank 0: called MPI_Abort(42)"}},
	} {
		t.Run(ending, func(t *testing.T) {
			output, code := run(t, job(t, 2, java(t, "Endings", ending)...)...)
			if contains(t, output, want.words...); code != want.code {
				t.Errorf("exit code %d, want %d:\n%s", code, want.code, output)
			}
		})
	}
}

func TestJavaRunsItsHooksAtCtrlC(t *testing.T) {
	t.Parallel()
	command := job(t, 2, java(t, "Endings", "interrupt")...)
	// The tests may have been started with the signal ignored, which a JVM would leave so.
	launcher := exec.CommandContext(t.Context(), "env", append([]string{"--default-signal=INT"}, command...)...)
	pipe, err := launcher.StdoutPipe()
	check.OK(t, err)
	check.OK(t, launcher.Start())
	output := bufio.NewReader(pipe)
	line, _ := output.ReadString('\n')
	check.Equal(t, line, "waiting\n")
	check.OK(t, launcher.Process.Signal(syscall.SIGINT))
	rest, _ := io.ReadAll(output)
	_ = launcher.Wait() // its state says how it has ended
	check.Equal(t, string(rest), "hook\nhook\n")
	check.Equal(t, launcher.ProcessState.ExitCode(), 128+int(syscall.SIGINT))
}

func TestMpirunAddsTheJar(t *testing.T) {
	t.Parallel()
	classes := javaClasses(t)
	for _, way := range [][]string{
		{"-x", "CLASSPATH=" + classes, jdkTool(t, "java"), "Check"},
		{"-x", "CLASSPATH=", "-wdir", classes, jdkTool(t, "java"), "Check"},
		{jdkTool(t, "java"), "--add-modules", "java.base", "-cp", classes, "Check"},
	} {
		check.Equal(t, succeed(t, append([]string{installed(t, "bin/mpirun"), "-n", "1"}, way...)...), "ok\n")
	}
}

func TestJavaExample(t *testing.T) {
	t.Parallel()
	launch, classes := jdkTool(t, "java"), t.TempDir()
	succeed(t, installed(t, "bin/mpijavac"), "-d", classes, module+"/examples/java/Offsets.java")
	output := succeed(t, installed(t, "bin/mpirun"), "-n", "3", launch, "-cp", classes, "Offsets")
	check.Equal(t, slices.Sorted(strings.Lines(output)), []string{"rank 0 writes at 0\n", "rank 1 writes at 100\n", "rank 2 writes at 300\n"})
}

func TestJarFindsTheLibraryBesideItself(t *testing.T) {
	t.Parallel()
	classes, link := javaClasses(t), filepath.Join(t.TempDir(), "mpi.jar")
	check.OK(t, os.Symlink(installed(t, "lib/mpi.jar"), link))
	passes(t, 1, jdkTool(t, "java"), "-cp", classes+":"+link, "Check")

	jar, err := os.ReadFile(link)
	check.OK(t, err)
	output, _ := run(t, job(t, 1, jdkTool(t, "java"), "-cp", classes+":"+save(t, "mpi.jar", string(jar)), "Check")...)
	contains(t, output, "mpi.jar needs libmpi_abi.so.1 beside it")
}

func TestMpijavacExtendsTheClassPath(t *testing.T) {
	t.Parallel()
	jdkTool(t, "javac")
	compiler := []string{"env", "SHMPI_JAVAC=echo", "CLASSPATH=from:variable", installed(t, "bin/mpijavac")}
	jar := installed(t, "lib/mpi.jar")
	check.Equal(t, succeed(t, append(compiler, "A.java")...), "-cp from:variable:"+jar+" A.java\n")
	check.Equal(t, succeed(t, append(compiler, "-classpath", "$(own)", "A.java")...), "-cp $(own):"+jar+" A.java\n")
	contains(t, succeed(t, append(compiler, "--class-path=own", "A B.java", "--showme")...), "echo -cp own:", ` A\ B.java`)
}

func TestInstallSaysThatJavaIsLeftOut(t *testing.T) {
	t.Parallel()
	check.NeedLong(t, "runs make")
	need(t, "make")
	plan := succeed(t, "make", "-C", module, "--dry-run", "install", "JAVAC=", "BUILD="+t.TempDir())
	if contains(t, plan, "Java is left out"); strings.Contains(plan, "mpijavac") {
		t.Errorf("make would install mpijavac:\n%s", plan)
	}
}

// What a program may have been compiled against stays for good. The file only gains lines.
func TestJavaSignaturesStay(t *testing.T) {
	t.Parallel()
	jar := installed(t, "lib/mpi.jar")
	command := []string{jdkTool(t, "javap"), "-protected", "-cp", jar}
	for name := range strings.Lines(succeed(t, jdkTool(t, "jar"), "--list", "--file", jar)) {
		if class, ok := strings.CutSuffix(name, ".class\n"); ok && !strings.HasPrefix(class, "mpi/Abi") {
			command = append(command, class)
		}
	}
	var got []string
	isPublic := false
	for line := range strings.Lines(strings.NewReplacer("java.lang.", "", "java.nio.", "", "mpi.", "").Replace(succeed(t, command...))) {
		if !strings.HasPrefix(line, " ") {
			isPublic = strings.HasPrefix(line, "public ")
		}
		if isPublic {
			got = append(got, strings.Replace(line, " synchronized", "", 1))
		}
	}
	const file = "testdata/java/signatures.txt"
	want, err := os.ReadFile(file)
	check.OK(t, err)
	if !slices.Equal(got, slices.Collect(strings.Lines(string(want)))) {
		output, _ := run(t, "diff", file, save(t, "jar", strings.Join(got, "")))
		t.Errorf("the jar differs from %s:\n%s", file, output)
	}
}
