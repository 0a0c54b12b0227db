package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// standIns gives the users' own files that the manual names a place among the examples.
var standIns = strings.NewReplacer(
	"task1_train_files", "examples/task1/train/cases", "task1_train_labels.json", "examples/task1/train/labels.json",
	"task1_test_files", "examples/task1/test/cases", "task1_test_no_labels.json", "examples/task1/test/queries.json",
	"binary_train.tsv", "examples/pilot/pairs.tsv", "binary_test.tsv", "examples/pilot/test_pairs.tsv",
	"MODELS", "pipelines/models/small.yaml", "go run ./cmd/colieeflow", "colieeflow", "| dot -Tsvg", "",
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	taskName   = regexp.MustCompile(`pipelines/(\w+)\.yaml`)
	comment    = regexp.MustCompile(`\s+#.*`)
	// needsMore matches a command that needs a neural model, a cluster, or the outputs of either.
	needsMore = regexp.MustCompile(`--models pipelines|--executor|--cluster|out/run\d|SystemDescription|cache (import|export)|COLIEEFLOW_DATA|IRLED|SETS`)
)

// follow runs a page's colieeflow commands in order, in a folder made by init.
// Those that need more than the binary are only loaded, or have their flags checked.
func follow(t *testing.T, commands string) {
	dir, data := t.TempDir(), "examples/task1"
	for line := range strings.Lines("colieeflow init\n" + standIns.Replace(strings.ReplaceAll(commands, "\\\n", ""))) {
		if line = comment.ReplaceAllString(strings.TrimSpace(line), ""); !strings.HasPrefix(line, "colieeflow ") {
			continue
		}
		if m := taskName.FindStringSubmatch(line); m != nil {
			data = "examples/" + m[1]
		}
		line = strings.ReplaceAll(line, "DIR", data)
		switch rest, isRun := strings.CutPrefix(line, "colieeflow run "); {
		case !needsMore.MatchString(line):
		case isRun && needsMore.ReplaceAllString(line, "") == strings.Replace(line, "--models pipelines", "", 1):
			line = "colieeflow check " + rest
		default:
			line += " --help"
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "COLIEEFLOW_CACHE=")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", line, err, out[max(0, len(out)-1000):])
		}
	}
}

func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	for path, page := range manual(t) {
		var commands string
		for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
			commands += block[1]
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			follow(t, commands)
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`)
	unslugged := regexp.MustCompile(`[^\w\n# -]`)
	for path, page := range manual(t) {
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), m[1])
			text, _ := os.ReadFile(target)
			headings := strings.ReplaceAll(unslugged.ReplaceAllString(strings.ToLower(string(text)), ""), " ", "-")
			if _, err := os.Stat(target); err != nil || m[2] != "" && !strings.Contains(headings, "#-"+m[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", path, m[0])
			}
		}
	}
}

func TestEveryCommandHasAnExampleThatRuns(t *testing.T) {
	t.Parallel()
	examples := "colieeflow run pipelines/task1.yaml\n"
	var visit func([]*cobra.Command)
	visit = func(commands []*cobra.Command) {
		for _, cmd := range commands {
			if !cmd.Hidden && !strings.Contains(cmd.Example, " "+cmd.Name()) {
				t.Errorf("%s has no example", cmd.Name())
			}
			examples += cmd.Example + "\n"
			visit(cmd.Commands())
		}
	}
	visit((&app{}).commands())
	follow(t, examples)
}
