package engine_test

import (
	"reflect"
	"testing"
	"time"

	"colieeflow/engine"
)

func TestPackedSettingsRoundTrip(t *testing.T) {
	type inner struct {
		Hidden int      `param:"hidden" json:"-"`
		Zero   *float64 `param:"zero" json:",omitempty"`
	}
	type settings struct {
		inner
		Nested  map[string][]inner `param:"nested"`
		Command engine.Command     `param:"command"`
		Empty   []string           `param:"empty"`
		Unset   []string           `param:"unset"`
		Wait    time.Duration      `param:"wait"`
		Path    engine.Path        `param:"path"`
	}
	want := settings{
		inner: inner{7, new(0.0)}, Nested: map[string][]inner{"a": {{1, nil}, {2, new(0.1)}}},
		Command: engine.Command{Argv: []string{"sh", ""}, Dir: "/"}, Empty: []string{}, Wait: time.Second, Path: "not \xff UTF-8",
	}
	data, err := engine.PackSettings(want)
	if err != nil {
		t.Fatal(err)
	}
	got := settings{Unset: []string{"a default"}}
	if err := engine.UnpackSettings(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
