package colieeflow

import (
	"os"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/engine/reference"
	"colieeflow/nodes"
)

func TestTheNodeReferenceIsCurrentAndComplete(t *testing.T) {
	comments, err := engine.ReadComments(nodes.Source)
	if err != nil {
		t.Fatal(err)
	}
	kinds := engine.Describe(nodes.All(), comments)
	for _, kind := range kinds {
		if !strings.HasPrefix(kind.Help, "`"+kind.Name+"`") {
			t.Errorf("%s needs a doc comment that starts with its type's name", kind.Name)
		}
	}
	var want strings.Builder
	reference.Markdown(&want, kinds)
	if got, _ := os.ReadFile("docs/nodes.md"); string(got) != want.String() {
		t.Error("docs/nodes.md is out of date: run `go generate .`")
	}
}
