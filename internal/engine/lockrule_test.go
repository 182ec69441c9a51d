package engine

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// A precondition is what a function expects of the engine's lock when it is called.
type precondition int

const (
	either precondition = iota
	held
	notHeld
)

var needsNoLock, withoutTheLock = regexp.MustCompile(`needs? no lock`), regexp.MustCompile(`without the lock`)

// preconditionOf applies the rule in the package's comment. A file's first comment may speak for all its functions.
func preconditionOf(file *ast.File, f *ast.FuncDecl, signature *types.Signature) precondition {
	doc := strings.Join(strings.Fields(f.Doc.Text()), " ")
	if len(file.Comments) > 0 && strings.Contains(file.Comments[0].Text(), "this file") {
		doc += file.Comments[0].Text()
	}
	receiver := ""
	if r := signature.Recv(); r != nil {
		receiver = types.TypeString(r.Type(), func(*types.Package) string { return "" })
	}
	switch receiver = strings.TrimPrefix(receiver, "*"); {
	case needsNoLock.MatchString(doc), receiver == "", receiver == "lock", receiver == "ProcessID", receiver == "Membership":
		return either
	case withoutTheLock.MatchString(doc), f.Name.IsExported() && token.IsExported(receiver):
		return notHeld
	default:
		return held
	}
}

// A lockWalk follows the lock through one function, in the order of its text.
type lockWalk struct {
	t     *testing.T
	files *token.FileSet
	info  *types.Info
	rules map[types.Object]precondition
	now   precondition
}

func (w *lockWalk) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case *ast.FuncLit:
		inner := *w
		if w.locksFirst(n.Body) { // it runs later, on another goroutine
			inner.now = notHeld
		}
		ast.Walk(&inner, n.Body)
		return nil
	case *ast.DeferStmt:
		if operationOf(n.Call) == "Unlock" {
			return nil
		}
	case *ast.BlockStmt:
		if last := len(n.List) - 1; last >= 0 {
			if _, returns := n.List[last].(*ast.ReturnStmt); returns { // what follows the block starts as it did
				inner := *w
				return &inner
			}
		}
	case *ast.CallExpr:
		w.checkCall(n)
	}
	return w
}

func (w *lockWalk) checkCall(call *ast.CallExpr) {
	wants, name := either, operationOf(call)
	after := w.now
	if selector, ok := call.Fun.(*ast.SelectorExpr); name == "Lock" {
		wants, after = notHeld, held
	} else if name == "Unlock" {
		wants, after = held, notHeld
	} else if ok {
		wants, name = w.rules[w.info.Uses[selector.Sel]], selector.Sel.Name
	}
	if wants != either && wants != w.now {
		w.t.Errorf("%v: %s must be called %s the lock", w.files.Position(call.Pos()), name, map[precondition]string{held: "with", notHeld: "without"}[wants])
	}
	w.now = after
}

// operationOf returns Lock or Unlock for such a call on a field mu.
func operationOf(call *ast.CallExpr) string {
	if _, operation, _ := strings.Cut(types.ExprString(call.Fun), ".mu."); operation == "Lock" || operation == "Unlock" {
		return operation
	}
	return ""
}

func (w *lockWalk) locksFirst(body *ast.BlockStmt) bool {
	for node := range ast.Preorder(body) {
		if call, ok := node.(*ast.CallExpr); ok && operationOf(call) != "" {
			return operationOf(call) == "Lock"
		}
	}
	return false
}

func TestTheLockRule(t *testing.T) {
	w := lockWalk{t: t, files: token.NewFileSet(), rules: map[types.Object]precondition{}}
	w.info = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	var files []*ast.File
	for _, name := range check.Must(build.ImportDir(".", 0)).GoFiles {
		files = append(files, check.Must(parser.ParseFile(w.files, name, nil, parser.ParseComments)))
	}
	_, _ = (&types.Config{Error: func(error) {}}).Check("engine", w.files, files, w.info) // other packages stay unknown
	var functions []*ast.FuncDecl
	for _, file := range files {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok {
				object := w.info.Defs[f.Name]
				w.rules[object], functions = preconditionOf(file, f, object.Type().(*types.Signature)), append(functions, f)
			}
		}
	}
	check.Equal(t, len(functions) > 200, true)
	for _, f := range functions {
		w.now = w.rules[w.info.Defs[f.Name]]
		ast.Walk(&w, f.Body)
	}
}
