package model

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzRepliesAreReadAsByTheStandardLibrary(f *testing.F) {
	for _, whole := range []string{
		`{"object": "list", "data": [{"index": 0, "embedding": "AACAPw\/="}, {"INDEX": 1, "embedding": [1e-3, -2, null]}]}`,
		` {"object": 7, "error": {"message": "b\u00e9\ud83d\n", "code": 429}, "metadata": "none"} `,
		`[[0.5, NaN], [1]]`, `[[0.5], [1]]`, `null`, `{"data": []} {}`,
	} {
		for end := range len(whole) + 1 {
			f.Add([]byte(whole[:end]))
		}
	}
	type vectors struct{ Data []entry }
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, form := range []reflect.Type{reflect.TypeFor[complaint](), reflect.TypeFor[vectors](), reflect.TypeFor[reply](), reflect.TypeFor[[]float32](), reflect.TypeFor[[]byte]()} {
			got, want := reflect.New(form).Interface(), reflect.New(form).Interface()
			gotErr, wantErr := unmarshalReply(body, got), json.Unmarshal(body, want)
			if !reflect.DeepEqual(gotErr, wantErr) || !reflect.DeepEqual(got, want) {
				t.Errorf("%q as %v: got %+v (%v), want %+v (%v)", body, form, got, gotErr, want, wantErr)
			}
		}
	})
}
