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

func TestScripts(t *testing.T) { runScripts(t, testscript.Params{Dir: "testdata/script"}, "", "") }

// runScripts runs the real command on each script that p names. $ROOT is the
// checkout, `exits N ARGS` runs colieeflow and requires that exit code, and [data]
// holds when the real data is there. A fake server's url becomes $URL, and models
// becomes models.yaml.
func runScripts(t *testing.T, p testscript.Params, url, models string) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	p.Setup = func(env *testscript.Env) error {
		env.Setenv("ROOT", root)
		env.Setenv("URL", url)
		env.Setenv("COLIEEFLOW_DATA", os.Getenv("COLIEEFLOW_DATA"))
		if models == "" {
			return nil
		}
		return os.WriteFile(filepath.Join(env.WorkDir, "models.yaml"), []byte(models), 0o600)
	}
	p.Cmds = map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "copydir": copydir, "repeat": repeat}
	p.Condition = func(name string) (bool, error) {
		if name != "data" {
			return false, errors.New("unknown condition " + name)
		}
		return os.Getenv("COLIEEFLOW_DATA") != "", nil
	}
	testscript.Run(t, p)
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
