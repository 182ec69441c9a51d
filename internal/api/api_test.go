package api

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

var add = flag.Bool("add", false, "add new names to api.txt")

const module = "github.com/shmpi/shmpi/"

func TestExportedNamesAreThoseListed(t *testing.T) {
	listed := strings.FieldsFunc(string(check.Must(os.ReadFile("api.txt"))), func(r rune) bool { return r == '\n' || r == '\r' })
	var exported []string
	for _, p := range publicPackages(t) {
		exported = append(exported, describe(p)...)
	}
	if *add {
		listed = slices.Compact(slices.Sorted(slices.Values(append(listed, exported...))))
		check.OK(t, os.WriteFile("api.txt", []byte(strings.Join(listed, "\n")+"\n"), 0o666))
	}
	for _, line := range listed {
		if !slices.Contains(exported, line) {
			t.Errorf("programs may rely on this, which has changed or gone:\n%s", line)
		}
	}
	for _, line := range exported {
		if !slices.Contains(listed, line) {
			t.Errorf("this is new; if it is to stay for good, run this test with -add:\n%s", line)
		}
	}
}

// publicPackages are those that another module can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	const format = `{{if and (ne .Name "main") .GoFiles}}{{.ImportPath}} {{.Dir}}{{end}}`
	lookUp := func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(goList(t, "-export", "-f", "{{.Export}}", path)))
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", lookUp)
	for line := range strings.Lines(goList(t, "-f", format, module+"...")) {
		if path, folder, _ := strings.Cut(strings.TrimSpace(line), " "); !strings.Contains(path, "/internal/") {
			check.Must(os.ReadDir(folder)) // so that a change there makes go test forget its cached result
			public = append(public, check.Must(compiled.Import(path)))
		}
	}
	return public
}

func goList(t *testing.T, arguments ...string) string {
	list := exec.Command("go", append([]string{"list"}, arguments...)...)
	list.Stderr = t.Output()
	return string(check.Must(list.Output()))
}

// describe returns a line for each thing in p that a program can depend on.
func describe(p *types.Package) (lines []string) {
	qualifier := func(other *types.Package) string {
		if other == p {
			return ""
		}
		return other.Name()
	}
	text := func(o types.Object) string { return types.ObjectString(o, qualifier) }
	line := func(format string, args ...any) {
		lines = append(lines, strings.TrimPrefix(p.Path(), module)+": "+fmt.Sprintf(format, args...))
	}
	for _, name := range p.Scope().Names() {
		o := p.Scope().Lookup(name)
		s, isStruct := o.Type().Underlying().(*types.Struct)
		_, isType := o.(*types.TypeName)
		switch c, isConstant := o.(*types.Const); {
		case !o.Exported():
			continue
		case isConstant:
			line("%s = %s", text(o), c.Val())
		case isType && isStruct:
			line("type %s struct, comparable: %t", types.TypeString(o.Type(), qualifier), types.Comparable(s))
			for i := range s.NumFields() {
				if s.Field(i).Exported() {
					line("type %s, %d of %d: %s", name, i+1, s.NumFields(), text(s.Field(i))) // a literal may leave out the keys
				}
			}
		default:
			line("%s", text(o))
		}
		if named, ok := o.Type().(*types.Named); ok && isType {
			for method := range named.Methods() {
				if method.Exported() {
					line("%s", text(method))
				}
			}
		}
	}
	return lines
}
