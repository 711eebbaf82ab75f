package surface

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// addPackages lists the names that another module can import. It reads the source, so that those of
// every architecture and build tag count.
func (p promises) addPackages(t *testing.T, root string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		_, noModule := os.Stat(filepath.Join(root, path, "go.mod"))
		if name := entry.Name(); entry.IsDir() && (noModule == nil || name == "internal" || name == "testdata" || name == "vendor" || name[0] == '.') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.SkipObjectResolution)
		if err == nil && file.Name.Name != "main" {
			p.add("package "+filepath.Dir(path), exported(file)...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func exported(file *ast.File) (items []string) {
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			receiver := ""
			if d.Recv != nil {
				receiver = "(" + typesOf(d.Recv) + ") "
			}
			if d.Name.IsExported() && (receiver == "" || ast.IsExported(strings.TrimLeft(receiver, "(*"))) {
				items = append(items, "func "+receiver+d.Name.Name+signature(d.Type))
			}
		case *ast.GenDecl:
			var kind string // a constant without a value repeats the type of the one before
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					items = append(items, ofType(s)...)
				case *ast.ValueSpec:
					if s.Type != nil {
						kind = " " + types.ExprString(s.Type)
					} else if s.Values != nil {
						kind = ""
					}
					items = append(items, named(d.Tok.String()+" ", s.Names, kind)...)
				}
			}
		}
	}
	return items
}

func named(before string, names []*ast.Ident, after string) (items []string) {
	for _, name := range names {
		if name.IsExported() {
			items = append(items, before+name.Name+after)
		}
	}
	return items
}

func ofType(s *ast.TypeSpec) []string {
	if !s.Name.IsExported() {
		return nil
	}
	head := "type " + s.Name.Name + typeParameters(s.TypeParams) + " "
	structure, ok := s.Type.(*ast.StructType)
	if !ok {
		return []string{head + typeOf(s.Type)}
	}
	items := []string{head + "struct"}
	for _, field := range structure.Fields.List {
		if field.Names == nil {
			items = append(items, head+"struct, embedded "+typeOf(field.Type))
		}
		items = append(items, named(head+"struct, ", field.Names, " "+typeOf(field.Type))...)
	}
	return items
}

// typeOf leaves out the names of a function's parameters, which callers do not depend on.
func typeOf(e ast.Expr) string {
	if f, ok := e.(*ast.FuncType); ok {
		return "func" + signature(f)
	}
	return types.ExprString(e)
}

func typesOf(list *ast.FieldList) string {
	var all []string
	for _, field := range list.List {
		for range max(1, len(field.Names)) {
			all = append(all, typeOf(field.Type))
		}
	}
	return strings.Join(all, ", ")
}

func typeParameters(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	return "[" + typesOf(list) + "]"
}

func signature(f *ast.FuncType) string {
	text := typeParameters(f.TypeParams) + "(" + typesOf(f.Params) + ")"
	switch f.Results.NumFields() {
	case 0:
		return text
	case 1:
		return text + " " + typesOf(f.Results)
	}
	return text + " (" + typesOf(f.Results) + ")"
}

// addHeader lists the macros, the variable and the members of a kernel's structures. Those are numbered,
// since compiled kernels depend on their order.
func (p promises) addHeader(t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	owner, text := filepath.Base(path), regexp.MustCompile(`//.*`).ReplaceAllString(string(data), "")
	p.add(owner, regexp.MustCompile(`#define \w+ .+|extern const .*;`).FindAllString(text, -1)...)
	for _, m := range regexp.MustCompile(`typedef struct \{([^}]*);\s*\} (\w+);`).FindAllStringSubmatch(text, -1) {
		for i, member := range strings.Split(m[1], ";") {
			p.add(owner, fmt.Sprintf("%s %d: %s", m[2], i+1, strings.Join(strings.Fields(member), " ")))
		}
	}
}
