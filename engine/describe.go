package engine

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"
)

// Comments holds the doc comments of node structs, which are their help text.
// A key is "package.Type" or "package.Type.Field".
type Comments map[string]string

// ReadComments collects the comments on the types in Go source files.
func ReadComments(sources ...fs.FS) (Comments, error) {
	c := Comments{}
	for _, source := range sources {
		err := fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(source, name)
			if err != nil {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
			if err == nil {
				c.add(file)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c Comments) add(file *ast.File) {
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.TYPE {
			continue
		}
		for _, spec := range group.Specs {
			spec := spec.(*ast.TypeSpec)
			name := file.Name.Name + "." + spec.Name.Name
			c[name] = strings.TrimSpace(group.Doc.Text() + spec.Doc.Text())
			if s, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range s.Fields.List {
					for _, id := range field.Names {
						c[name+"."+id.Name] = strings.TrimSpace(field.Doc.Text() + field.Comment.Text())
					}
				}
			}
		}
	}
}

// A Description is what a user can learn of a kind.
type Description struct {
	Name   string             `json:"name"`
	Help   string             `json:"help"`
	Output string             `json:"output"`
	Fields []FieldDescription `json:"fields"`
}

// A FieldDescription is what a user can learn of an input or a setting.
type FieldDescription struct {
	Name     string `json:"name"`
	Input    bool   `json:"input"`
	Required bool   `json:"required"`
	// Takes is the value type of an input, or the form of a setting.
	Takes   string   `json:"takes"`
	Default string   `json:"default,omitempty"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Enum    []string `json:"enum,omitempty"`
	Help    string   `json:"help,omitempty"`
	// Type is the field's type in Go.
	Type reflect.Type `json:"-"`
}

// Describe documents kinds from their declarations, in the order of their names.
func Describe(kinds []Kind, c Comments) []Description {
	list := make([]Description, len(kinds))
	for i := range kinds {
		list[i] = kinds[i].describe(c)
	}
	slices.SortFunc(list, func(a, b Description) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func (k *Kind) describe(c Comments) Description {
	t := k.defaults.Type()
	d := Description{Name: k.Name, Output: typeName(k.Output), Help: rename(c[t.String()], t.Name(), k.Name)}
	for i := range k.Fields {
		f := &k.Fields[i]
		fd := FieldDescription{
			Name: f.Name, Input: f.Input, Required: f.Required, Min: f.Min, Max: f.Max, Enum: f.Enum, Type: f.Type,
			Takes: describeType(f.Type), Help: rename(c[f.owner.String()+"."+f.goName], f.goName, f.Name),
		}
		value := k.defaults.FieldByIndex(f.index)
		switch {
		case f.Input && f.isList():
			fd.Takes = "a list of " + typeName(f.elem())
		case f.Input:
			fd.Takes = typeName(f.elem())
		case !f.Required && (!value.IsZero() || value.Kind() <= reflect.Float64):
			fd.Default = string((&renderer{}).render(nil, "", value))
		}
		d.Fields = append(d.Fields, fd)
	}
	return d
}

// rename starts a doc comment with the name that users write, not the Go one.
func rename(comment, goName, name string) string {
	if rest, ok := strings.CutPrefix(comment, goName); ok && strings.IndexAny(rest, " ,\n") == 0 {
		return "`" + name + "`" + rest
	}
	return comment
}
