package textfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"colieeflow/engine"
)

// JSON decodes text into v. The text starts on the given line of the file at
// path, so that an error can name the line of the fault.
func JSON(path string, line int, text string, v any) error {
	err := json.Unmarshal([]byte(text), v)
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return engine.BadInput(path, line-1+LineAt(text, int(e.Offset)-1), "not valid JSON: %w", err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return engine.BadInput(path, line-1+LineAt(text, int(e.Offset)-1), "%s is a JSON %s, where %s is needed",
			cmp.Or(e.Field, "the value"), e.Value, jsonName(e.Type))
	}
	return engine.BadInput(path, line, "%w", err)
}

func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string in double quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

// An Item is a member of a JSON object or an element of a JSON list.
type Item struct {
	// Key is "" in a list.
	Key string
	// Value is the JSON text of the value, and Line the line on which it starts.
	Value string
	Line  int
}

// Items splits a JSON object or list, in file order and with repeated keys
// kept, where decoding into a map would drop them. Its arguments are JSON's.
func Items(path string, line int, text string) ([]Item, error) {
	if err := JSON(path, line, text, new(json.RawMessage)); err != nil {
		return nil, err
	}
	dec := json.NewDecoder(strings.NewReader(text))
	open, _ := dec.Token()
	if open != json.Delim('{') && open != json.Delim('[') {
		return nil, engine.BadInput(path, line, "a JSON object or list is needed here")
	}
	var items []Item
	// The text is valid, so the decoder cannot fail.
	for counted := 0; dec.More(); {
		var item Item
		if open == json.Delim('{') {
			key, _ := dec.Token()
			item.Key, _ = key.(string)
		}
		var value json.RawMessage
		_ = dec.Decode(&value)
		end := int(dec.InputOffset())
		start := end - len(value)
		line += strings.Count(text[counted:start], "\n")
		item.Value, item.Line, counted = text[start:end], line, start
		items = append(items, item)
	}
	return items, nil
}
