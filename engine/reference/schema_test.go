package reference_test

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v4"

	"colieeflow/engine"
	"colieeflow/engine/reference"
	"colieeflow/nodes"
)

func TestTheSchemaAcceptsOurPipelinesAndRefusesMistakes(t *testing.T) {
	schema, err := reference.Schema(engine.Describe(nodes.All(), nil)).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var doc any
		if err := yaml.Unmarshal(text, &doc); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(doc)
	}
	files, _ := filepath.Glob("../../pipelines/*.yaml")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	for node, sound := range map[string]bool{
		"{use: cutoff.top, ranking: r, k: $k}": true,
		"{use: cutoff.top, ranking: r, k: 0}":  false,
		"{use: cutoff.top, ranking: r, n: 1}":  false,
		"{use: cutoff.top, k: 1}":              false,
		"{use: cutoff.tpo, ranking: r}":        false,
	} {
		if err := validate([]byte("{output: a, nodes: {a: " + node + "}}")); (err == nil) != sound {
			t.Errorf("%s: %v", node, err)
		}
	}
}
