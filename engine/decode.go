package engine

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"colieeflow/engine/pipeline"
)

var (
	pathType       = reflect.TypeFor[Path]()
	namedPathType  = reflect.TypeFor[NamedPath]()
	nameOrPathType = reflect.TypeFor[NameOrPath]()
	jsonType       = reflect.TypeFor[JSON]()
	commandType    = reflect.TypeFor[Command]()
	durationType   = reflect.TypeFor[time.Duration]()
	roleType       = reflect.TypeFor[Role]()
)

// A pathUse is a path in a node's settings.
type pathUse struct {
	path   string
	from   *pipeline.Value
	labels bool // the field is tagged as holding gold labels
	text   bool // or text
}

// A decoder fills tagged structs from YAML, strictly: the field decides the type.
type decoder struct {
	*pipeline.Resolver
	roles map[string]*Model // by name and settings, so that equal roles are shared

	paths    []pathUse
	commands []*pipeline.Value
	models   []*Model
	// undefined names the roles that have no model, so that they still tell steps apart.
	undefined string
	// absent names what the fields tagged "maybe" go without.
	absent []string
}

// fill sets the fields that a map names. It hands inputs to connect and passes
// over the key skip.
func (d *decoder) fill(dst reflect.Value, what string, m *pipeline.Value, skip string, connect func(*Field, *pipeline.Value)) {
	fields, err := fieldsOf(dst.Type())
	if err != nil {
		d.Errors.Addf(m.Pos, "%s: %v", what, err)
		return
	}
	faults := d.Faults()
	for _, key := range m.Keys {
		if key.Text != skip && !slices.ContainsFunc(fields, func(f Field) bool { return f.Name == key.Text }) {
			d.Errors.Addf(key.Pos, "%s has no field %q%s", what, key.Text, pipeline.Suggest(key.Text, fieldNames(fields)))
		}
	}
	for i := range fields {
		f, v := &fields[i], m.Get(fields[i].Name)
		// A node's values are resolved one by one, so that one fault hides no other.
		if v != nil && connect != nil {
			if v = d.Resolve(v); v == nil {
				continue
			}
		}
		switch {
		case f.Required && v == nil:
			d.Errors.Addf(m.Pos, "%s needs the field %q", what, f.Name)
		case f.Required && len(v.Elements()) == 0:
			d.Errors.Addf(v.Pos, "%s cannot be empty", f.Name)
		case v == nil:
		case f.Input:
			connect(f, v)
		default:
			d.decode(dst.FieldByIndex(f.index), f, v)
		}
	}
	if checker, ok := dst.Addr().Interface().(Checker); ok && faults == d.Faults() {
		if err := checker.Check(); err != nil {
			d.Errors.Addf(m.Pos, "%v", err)
		}
	}
}

func fieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}

func (d *decoder) mismatch(f *Field, v *pipeline.Value, want string) {
	d.Errors.Addf(v.Pos, "%s takes %s, not %s", f.Name, want, v.Describe())
}

func (d *decoder) decode(dst reflect.Value, f *Field, v *pipeline.Value) {
	t := dst.Type()
	switch kind := t.Kind(); {
	case v.Shape == pipeline.Null && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map ||
		kind == reflect.String && f.Enum == nil):
		dst.SetZero()
	case t == jsonType:
		text, _ := json.Marshal(plain(v))
		dst.SetString(string(text))
	case t == commandType:
		d.command(dst, f, v)
	case kind == reflect.Pointer && t.Implements(roleType):
		d.role(dst, f, v)
	case kind == reflect.Pointer:
		dst.Set(reflect.New(t.Elem()))
		d.decode(dst.Elem(), f, v)
	case kind == reflect.Slice:
		items := v.Elements()
		dst.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			if item.Shape == pipeline.Null {
				d.Errors.Addf(item.Pos, "%s has an empty entry", f.Name)
				continue
			}
			d.decode(dst.Index(i), f, item)
		}
	case (kind == reflect.Map || kind == reflect.Struct) && v.Shape != pipeline.Map:
		d.mismatch(f, v, "a map")
	case kind == reflect.Map:
		dst.Set(reflect.MakeMap(t))
		for i, key := range v.Keys {
			item := reflect.New(t.Elem()).Elem()
			d.decode(item, f, v.Items[i])
			dst.SetMapIndex(reflect.ValueOf(key.Text).Convert(t.Key()), item)
		}
	case kind == reflect.Struct:
		d.fill(dst, f.Name, v, "", nil)
	case v.Shape != pipeline.Scalar || !d.scalar(dst, f, v):
		d.mismatch(f, v, describeType(t))
	}
}

// scalar reports whether the text has the form that dst needs.
func (d *decoder) scalar(dst reflect.Value, f *Field, v *pipeline.Value) bool {
	switch t := dst.Type(); {
	case t == pathType || t == namedPathType:
		if _, err := os.Stat(absolute(v)); f.maybe && v.Text != "" && os.IsNotExist(err) {
			d.absent = append(d.absent, absolute(v)+", which does not exist")
			break
		}
		dst.SetString(absolute(v))
		d.paths = append(d.paths, pathUse{dst.String(), v, f.labels, f.text})
	case t == nameOrPathType:
		dst.SetString(v.Text)
		if _, err := os.Stat(absolute(v)); err == nil || strings.HasPrefix(v.Text, ".") || strings.HasPrefix(v.Text, "~/") {
			dst.SetString(absolute(v))
		}
	case t == durationType:
		length, err := time.ParseDuration(v.Text)
		dst.SetInt(int64(length))
		return err == nil && length >= 0
	case t.Kind() == reflect.String:
		dst.SetString(v.Text)
		if i := slices.IndexFunc(f.Enum, func(e string) bool { return strings.EqualFold(e, v.Text) }); i >= 0 {
			dst.SetString(f.Enum[i])
		} else if f.Enum != nil {
			d.Errors.Addf(v.Pos, "%s cannot be %q%s", f.Name, v.Text, pipeline.Suggest(v.Text, f.Enum))
		}
	case t.Kind() == reflect.Bool:
		i := slices.Index([]string{"true", "yes", "on", "false", "no", "off"}, strings.ToLower(v.Text))
		dst.SetBool(i < 3)
		return i >= 0
	default:
		return d.number(dst, f, v)
	}
	return true
}

func (d *decoder) number(dst reflect.Value, f *Field, v *pipeline.Value) bool {
	text := strings.ReplaceAll(v.Text, "_", "")
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(x) || math.IsInf(x, 0):
		return false
	case f.Min != nil && x < *f.Min:
		d.Errors.Addf(v.Pos, "%s must be at least %v, not %s", f.Name, *f.Min, v.Text)
	case f.Max != nil && x > *f.Max:
		d.Errors.Addf(v.Pos, "%s must be at most %v, not %s", f.Name, *f.Max, v.Text)
	case dst.CanFloat():
		dst.SetFloat(x)
	case x != math.Trunc(x) || math.Abs(x) >= 1<<53:
		return false
	case dst.CanInt() && !dst.OverflowInt(int64(x)):
		dst.SetInt(int64(x))
	case dst.CanUint() && x >= 0 && !dst.OverflowUint(uint64(x)):
		dst.SetUint(uint64(x))
	default:
		return false
	}
	return true
}

// absolute reads a path from the folder of the file that holds it.
func absolute(v *pipeline.Value) string {
	if rest, ok := strings.CutPrefix(v.Text, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	switch {
	case v.Text == "":
		return ""
	case filepath.IsAbs(v.Text):
		return filepath.Clean(v.Text)
	}
	return filepath.Join(v.Source.Dir, v.Text)
}

func (d *decoder) command(dst reflect.Value, f *Field, v *pipeline.Value) {
	if v.Shape != pipeline.List || len(v.Items) == 0 {
		d.mismatch(f, v, "a list: the program, then its arguments")
		return
	}
	c := Command{Dir: d.home(v), Argv: make([]string, len(v.Items))}
	for i, arg := range v.Items {
		if arg.Shape != pipeline.Scalar {
			d.mismatch(f, arg, "text in each place (put it in quotes)")
		}
		c.Argv[i] = arg.Text
		// An argument from --set that names a file is found from the working directory.
		if arg.Source.Dir != c.Dir && (i > 0 || filepath.Base(arg.Text) != arg.Text) {
			if _, err := os.Stat(absolute(arg)); err == nil {
				c.Argv[i] = absolute(arg)
			}
		}
	}
	dst.Set(reflect.ValueOf(c))
	d.commands = append(d.commands, v)
}

// home is the folder in which a command runs: the pipeline's for a node, and
// that of the file that holds it for a model.
func (d *decoder) home(v *pipeline.Value) string {
	if d.roles == nil {
		return v.Source.Dir
	}
	return d.Scope.Dir()
}

func (d *decoder) role(dst reflect.Value, f *Field, name *pipeline.Value) {
	if name.Shape != pipeline.Scalar {
		d.mismatch(f, name, "the name of a role in the models file")
		return
	}
	if f.maybe && d.Node("models."+name.Text) == nil {
		d.absent = append(d.absent, "the role "+name.Text+", which has no model")
		return
	}
	entry := d.Model(name)
	if entry == nil {
		d.undefined += name.Text + "\n"
		if fields := d.Scope.Lookup("models." + name.Text); fields != nil {
			d.undefined += fields.String()
		}
		return
	}
	value := reflect.New(dst.Type().Elem())
	role := value.Interface().(Role)
	role.Defaults(name.Text)
	what := "the model " + name.Text
	if entry.Shape != pipeline.Map {
		d.Errors.Addf(entry.Pos, "%s must be a map, not %s", what, entry.Describe())
		return
	}
	(&decoder{Resolver: d.Resolver}).fill(value.Elem(), what, entry, "", nil)
	model := &Model{Name: name.Text, Role: role, Settings: (&renderer{}).settings(value.Elem())}
	id := string(appendLines([]byte(dst.Type().String()+model.Name), model.Settings))
	model = cmp.Or(d.roles[id], model)
	d.roles[id], model.id = model, id
	dst.Set(reflect.ValueOf(model.Role))
	d.models = append(d.models, model)
}

// plain converts a value for encoding/json.
func plain(v *pipeline.Value) any {
	switch v.Shape {
	case pipeline.Null:
		return nil
	case pipeline.List:
		list := make([]any, len(v.Items))
		for i, item := range v.Items {
			list[i] = plain(item)
		}
		return list
	case pipeline.Map:
		m := map[string]any{}
		for i, key := range v.Keys {
			m[key.Text] = plain(v.Items[i])
		}
		return m
	}
	if lower := strings.ToLower(v.Text); !v.Quoted && json.Valid([]byte(lower)) {
		return json.RawMessage(lower)
	}
	return v.Text
}

// describeType names the type of a setting for a user.
func describeType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == pathType || t == namedPathType:
		return "a path"
	case t == nameOrPathType:
		return "a name or a path"
	case t == jsonType:
		return "any value"
	case t == commandType:
		return "a command"
	case t == durationType:
		return "a time such as 90s"
	case t.Implements(roleType):
		return "a model role"
	case kind == reflect.Pointer:
		return describeType(t.Elem())
	case kind == reflect.Slice:
		return "a list, each " + describeType(t.Elem())
	case kind == reflect.Map:
		return "a map, each " + describeType(t.Elem())
	case kind == reflect.Struct:
		return "a map"
	case kind == reflect.String:
		return "text"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
