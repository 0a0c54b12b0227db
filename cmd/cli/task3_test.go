package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"colieeflow/nodes/model/modeltest"
)

func TestTask3WithAFakeServer(t *testing.T) {
	fake := &modeltest.Fake{Chat: func(r modeltest.Request) string {
		if strings.HasPrefix(r.Text(), "Decide whether") {
			return "Articles: 4-2\nFinal answer: No"
		}
		return "Articles: 4-2\nFinal answer: Yes"
	}}
	url := fake.Serve(t)
	models := fmt.Sprintf(`
embed_statutes: {backend: openai, url: %[1]q, name: fake-embed, homepage: "https://example.org/embed", released: "2025-01-10"}
reason_b: {backend: openai, url: %[1]q, name: fake-chat, homepage: "https://example.org/chat", released: "2025-03-01"}
`, url)
	runScripts(t, testscript.Params{Files: []string{"testdata/task3_models.txtar"}}, url, models)
}
