package validate

import (
	"strings"
	"testing"

	"colieeflow/nodes/internal/nodetest"
)

// Whatever passes as a run file or a description is ASCII, and no text crashes a check.
func FuzzChecks(f *testing.F) {
	f.Add("q Q0 9 1 0.5 t\n")
	f.Add("q Y t\n")
	f.Add("q 9 t\n")
	f.Add("Task: 3\nRun tag: t\n- Machine learning models:\nm https://example.org (2025-01-10)\n- External resources:\nnone\n- Explaination:\nx\n")
	f.Fuzz(func(t *testing.T, text string) {
		queries := []string{"q"}
		for name, check := range map[string]func(*checker){
			"articles":    func(c *checker) { c.articles(queries, nodetest.Docs("9")) },
			"answers":     func(c *checker) { c.answers(queries) },
			"pairs":       func(c *checker) { c.pairs("case", queries, func(_, _ string) string { return "" }) },
			"description": func(c *checker) { _ = description(t.Context(), c) }, // only a bad cutoff is an error
		} {
			c := &checker{Task: "3", File: "f", text: text}
			check(c)
			for _, problem := range c.Problems {
				nodetest.WantBadInput(t, problem, "f:")
			}
			if len(c.Problems) == 0 && strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
				t.Errorf("%s: %q passed", name, text)
			}
		}
	})
}
