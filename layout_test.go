package colieeflow

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func output(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, stderr.String())
	}
	return string(out)
}

// place returns a package's layer and, if it is in a node family, the family.
func place(path string) (layer int, family string) {
	parts := strings.Split(path, "/")
	if len(parts) > 2 && parts[1] == "nodes" && !slices.Contains([]string{"ir", "model", "internal", "validate"}, parts[2]) {
		family = parts[2]
	}
	return slices.Index([]string{"cache", "engine", "nodes", "experiment", "cmd", "bench"}, parts[min(1, len(parts)-1)]), family
}

func TestImportsGoOneWay(t *testing.T) {
	checked := 0
	for line := range strings.Lines(output(t, ".", "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		layer, family := place(paths[0])
		for _, imported := range paths[1:] {
			if imported == "C" || imported == "net/http" && !strings.HasPrefix(paths[0], "colieeflow/nodes/model") {
				t.Errorf("%s imports %s", paths[0], imported)
			}
			if !strings.HasPrefix(imported, "colieeflow/") || layer < 0 {
				continue
			}
			checked++
			if below, other := place(imported); below > layer || family != "" && other != "" && other != family {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
	if checked == 0 {
		t.Fatal("no import was checked")
	}
}

func TestACustomNodeBuildsInItsOwnModule(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "gonode.exe")
	output(t, "examples/gonode", "go", "build", "-o", program)
	if help := output(t, dir, program, "nodes", "rerank.recent"); !strings.Contains(help, "`penalty` is taken off a score") {
		t.Errorf("the help is\n%s", help)
	}
	output(t, dir, program, "init")
	show := func(penalty string) string {
		return output(t, dir, program, "show", "pipelines/task1.yaml", "reranked", "--raw", "--set",
			"reranked={use: rerank.recent, ranking: shortlist, queries: queries, docs: cases, penalty: "+penalty+"}")
	}
	if plain := output(t, dir, program, "show", "pipelines/task1.yaml", "shortlist", "--raw"); show("0") != plain || show("1") == plain {
		t.Error("the penalty should, and alone should, change the ranking")
	}
}
