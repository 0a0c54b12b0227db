package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"colieeflow/nodes/model/modeltest"
)

func TestTask3WithAFakeServer(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	fake := &modeltest.Fake{Chat: func(r modeltest.Request) string {
		if strings.HasPrefix(r.Text(), "Decide whether") {
			return "Articles: 4-2\nFinal answer: No"
		}
		return "Articles: 4-2\nFinal answer: Yes"
	}}
	models := fmt.Sprintf(`
embed_statutes: {backend: openai, url: %[1]q, name: fake-embed, homepage: "https://example.org/embed", released: "2025-01-10"}
reason_b: {backend: openai, url: %[1]q, name: fake-chat, homepage: "https://example.org/chat", released: "2025-03-01"}
`, fake.Serve(t))
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/task3_models.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			return os.WriteFile(filepath.Join(env.WorkDir, "models.yaml"), []byte(models), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
