package modeltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/model"
)

// Canned returns a command role that gives one reply line to every request, and
// a function that returns the request lines so far.
func Canned(t testing.TB, reply string) (*model.Role, func() []string) {
	dir := t.TempDir()
	const script = `while read -r line; do printf '%s\n' "$line" >> requests; printf '%s\n' "$0"; done`
	r := new(model.Role)
	r.Defaults("canned")
	r.Backend, r.Command = model.Command, engine.Command{Argv: []string{"sh", "-c", script, reply}, Dir: dir}
	return r, func() []string {
		text, _ := os.ReadFile(filepath.Join(dir, "requests")) // none before the first request
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
}

// Local returns a role for a real model in the built-in worker. It skips the
// test unless COLIEEFLOW_TEST_MODELS is 1.
func Local(t testing.TB, name string) *model.Role {
	if os.Getenv("COLIEEFLOW_TEST_MODELS") != "1" {
		t.Skip("set COLIEEFLOW_TEST_MODELS=1 to test on real models")
	}
	r := new(model.Role)
	r.Defaults("local")
	r.Backend, r.Name = model.Local, name
	return r
}
