package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"colieeflow": func() { os.Exit(Main(Extension{})) }})
}

// TestScripts runs the real command on each file in testdata/script. $ROOT is
// the checkout, and `exits N ARGS` runs colieeflow and requires that exit code.
// `copydir FROM TO` copies a folder, and `repeat N TEXT FILE` adds N copies of a
// text, which may have Go's escapes, to a file.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("COLIEEFLOW_DATA", os.Getenv("COLIEEFLOW_DATA"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "copydir": copydir, "repeat": repeat},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("colieeflow", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func copydir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

func repeat(ts *testscript.TestScript, _ bool, args []string) {
	n, countErr := strconv.Atoi(args[0])
	text, textErr := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(errors.Join(countErr, textErr))
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[2])+strings.Repeat(text, n)), 0o600))
}
