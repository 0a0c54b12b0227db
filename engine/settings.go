package engine

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A renderer writes settings as text, one way for each value.
type renderer struct {
	// forKey leaves out what must not enter a key: nokey fields, and the paths,
	// commands and roles, which it lists in outside to be identified by content.
	forKey  bool
	outside []outsider
}

// An outsider is a setting that stands for something outside the pipeline.
type outsider struct {
	name  string
	value any // a Path, NamedPath, Command or Role
}

// settings renders each setting of a tagged struct.
func (r *renderer) settings(node reflect.Value) []Line {
	fields, _ := fieldsOf(node.Type())
	lines := make([]Line, 0, len(fields))
	for i := range fields {
		if f := &fields[i]; !f.Input && (!f.noKey || !r.forKey) {
			lines = append(lines, Line{f.Name, string(r.render(nil, f.Name, node.FieldByIndex(f.index)))})
		}
	}
	return lines
}

func (r *renderer) render(b []byte, name string, v reflect.Value) []byte {
	t := v.Type()
	isRole := t.Kind() == reflect.Pointer && t.Implements(roleType)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer && v.IsNil():
		return append(b, "null"...)
	case r.forKey && !v.IsZero() && (t == pathType || t == namedPathType || t == commandType || isRole):
		r.outside = append(r.outside, outsider{name, v.Interface()})
		return append(b, "given"...)
	case isRole: // Step.Models tells roles apart
		return append(b, "given"...)
	case t == commandType:
		return r.render(b, name, v.Field(0))
	case t == durationType:
		return append(b, time.Duration(v.Int()).String()...)
	case kind == reflect.Pointer:
		return r.render(b, name, v.Elem())
	case kind == reflect.Slice:
		b = append(b, '[')
		for i := range v.Len() {
			b = r.render(separate(b, i), name+"["+strconv.Itoa(i)+"]", v.Index(i))
		}
		return append(b, ']')
	case kind == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		b = append(b, '{')
		for i, key := range keys {
			b = append(appendText(separate(b, i), key.String()), ": "...)
			b = r.render(b, string(appendText([]byte(name+"."), key.String())), v.MapIndex(key))
		}
		return append(b, '}')
	case kind == reflect.Struct:
		b = append(b, '{')
		for i, line := range r.settings(v) {
			b = append(append(append(separate(b, i), line.Name...), ": "...), line.Value...)
		}
		return append(b, '}')
	case kind == reflect.String:
		return appendText(b, v.String())
	case kind == reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	case v.CanFloat():
		return strconv.AppendFloat(b, v.Float(), 'g', -1, t.Bits())
	case v.CanInt():
		return strconv.AppendInt(b, v.Int(), 10)
	}
	return strconv.AppendUint(b, v.Uint(), 10)
}

func separate(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ", "...)
	}
	return b
}

// appendText quotes text unless it is a plain word.
func appendText(b []byte, text string) []byte {
	odd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '-' || r > '9') && r != '_' && r != '@'
	}
	if text == "" || text == "null" || strings.ContainsFunc(text, odd) {
		return strconv.AppendQuote(b, text)
	}
	return append(b, text...)
}

// appendLines writes lines as "name\tvalue\n". A value that could be taken for
// more than one line, or for a quoted one, is quoted.
func appendLines(b []byte, lines []Line) []byte {
	for _, line := range lines {
		b = append(append(b, line.Name...), '\t')
		if strings.Contains(line.Value, "\n") || strings.HasPrefix(line.Value, "~") {
			b = strconv.AppendQuote(append(b, '~'), line.Value)
		} else {
			b = append(b, line.Value...)
		}
		b = append(b, '\n')
	}
	return b
}

func parseLines(text string) (lines []Line) {
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		lines = append(lines, Line{name, value})
	}
	return lines
}
