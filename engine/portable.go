package engine

import (
	"reflect"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"colieeflow/engine/pipeline"
)

// DecodeSettings sets the param-tagged fields of *dst that a YAML map names,
// as strictly as for a node. They may not be roles.
func DecodeSettings(dst any, what string, m *pipeline.Value) pipeline.Diagnostics {
	d := decoder{Resolver: &pipeline.Resolver{}}
	d.fill(reflect.ValueOf(dst).Elem(), what, m, "", nil)
	return d.Errors
}

// PackSettings encodes the param-tagged fields of a struct, for another process
// of the same program. CBOR alone would follow the fields' JSON tags.
func PackSettings(settings any) ([]byte, error) {
	return encMode.Marshal(byPlace(reflect.ValueOf(settings)))
}

// UnpackSettings sets the fields of *dst from PackSettings.
func UnpackSettings(data []byte, dst any) error { return fromPlace(data, reflect.ValueOf(dst).Elem()) }

// settingsOf lists the parts of a struct that a user sets.
func settingsOf(v reflect.Value) (parts []reflect.Value) {
	if v.Type() == commandType {
		return []reflect.Value{v.Field(0), v.Field(1)}
	}
	fields, _ := fieldsOf(v.Type())
	for i := range fields {
		if !fields[i].Input {
			parts = append(parts, v.FieldByIndex(fields[i].index))
		}
	}
	return parts
}

// byPlace turns each struct in a setting into a list.
func byPlace(v reflect.Value) any {
	kind := v.Kind()
	list := []any{}
	switch {
	case slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, kind) && v.IsNil():
		return nil
	case kind == reflect.Pointer:
		return byPlace(v.Elem())
	case kind == reflect.Map:
		m := map[string]any{}
		for key, item := range v.Seq2() {
			m[key.String()] = byPlace(item)
		}
		return m
	case kind == reflect.Slice:
		for _, item := range v.Seq2() {
			list = append(list, byPlace(item))
		}
	case kind == reflect.Struct:
		for _, part := range settingsOf(v) {
			list = append(list, byPlace(part))
		}
	default:
		return v.Interface()
	}
	return list
}

func fromPlace(data cbor.RawMessage, dst reflect.Value) error {
	const null = "\xf6"
	var parts []reflect.Value
	var list []cbor.RawMessage
	switch t := dst.Type(); {
	case string(data) == null:
		dst.SetZero()
	case t.Kind() == reflect.Pointer:
		dst.Set(reflect.New(t.Elem()))
		return fromPlace(data, dst.Elem())
	case t.Kind() == reflect.Map:
		return mapFromPlace(data, dst)
	case t.Kind() != reflect.Slice && t.Kind() != reflect.Struct:
		return decMode.Unmarshal(data, dst.Addr().Interface())
	case decMode.Unmarshal(data, &list) != nil:
		return errMalformed
	case t.Kind() == reflect.Struct:
		parts = settingsOf(dst)
	default:
		dst.Set(reflect.MakeSlice(t, len(list), len(list)))
		for _, item := range dst.Seq2() {
			parts = append(parts, item)
		}
	}
	if len(parts) != len(list) {
		return errMalformed
	}
	for i, part := range parts {
		if err := fromPlace(list[i], part); err != nil {
			return err
		}
	}
	return nil
}

func mapFromPlace(data cbor.RawMessage, dst reflect.Value) error {
	var m map[string]cbor.RawMessage
	if err := decMode.Unmarshal(data, &m); err != nil {
		return err
	}
	t := dst.Type()
	dst.Set(reflect.MakeMap(t))
	for key, data := range m {
		item := reflect.New(t.Elem()).Elem()
		if err := fromPlace(data, item); err != nil {
			return err
		}
		dst.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), item)
	}
	return nil
}

// Marshal encodes a message for another process.
func Marshal(v any) ([]byte, error) { return encMode.Marshal(v) }

// Unmarshal decodes such a message, whatever its size and the encoding of its texts.
func Unmarshal(data []byte, v any) error { return decMode.Unmarshal(data, v) }
