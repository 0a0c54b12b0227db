package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"colieeflow/nodes/model/modeltest"
)

// TestReasoning runs the pipelines of Tasks 1, 2 and 4 against a fake server.
// models.yaml maps their roles to it; a model's name says how it replies.
func TestReasoning(t *testing.T) {
	url := (&modeltest.Fake{Chat: func(r modeltest.Request) string {
		switch {
		case r.Model == "french":
			return "Oui"
		case r.Model == "picky" && !strings.Contains(r.Text(), "[2]"), r.Model == "sceptic":
			return "<think>Yes, perhaps.</think>No"
		case strings.Contains(r.Text(), "<reasoning>"):
			return "<reasoning>Answer: Yes?</reasoning>\nFinal answer: No"
		case strings.Contains(r.Text(), "最終回答"):
			return "最終回答: はい"
		}
		return "Final answer: Yes"
	}}).Serve(t)
	var models strings.Builder
	for role, name := range map[string]string{
		"rerank_pairs": "overlap", "verify_a": "plain", "verify_b": "picky", "embed_examples": "words", "router": "sceptic", "solver": "plain",
		"embed_a": "words", "embed_b": "words", "embed_count": "words", "embed_features": "words", "propositions": "plain",
		"rerank_a": "overlap", "rerank_b": "overlap",
	} {
		fmt.Fprintf(&models, "%s: {backend: openai, name: %s, url: %q, probe: false}\n", role, name, url)
	}
	runScripts(t, testscript.Params{Dir: "testdata/reasoning"}, url, models.String())
}
