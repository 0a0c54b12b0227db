package write

import (
	"context"
	"fmt"
	"html"
	"strings"

	"colieeflow/nodes/ir"
)

// Explanations writes the grounds of every Pilot verdict: what became of each
// claim, and which claim defeated which.
type Explanations struct {
	Judgments ir.Judgments `in:"judgments"`

	// Format is text, as `show` prints it, or html, a page with each graph drawn.
	Format string `param:"format" enum:"text,html"`
}

// Run implements engine.Node.
func (n Explanations) Run(context.Context) (ir.Text, error) {
	var b strings.Builder
	if n.Format == "text" {
		for _, j := range n.Judgments.Cases {
			j.Explain(&b)
			b.WriteString("\n")
		}
		return ir.Text{Name: "explanations.txt", Data: b.String()}, nil
	}
	b.WriteString(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">` +
		`<title>Explanations</title><body style="max-width:52em;margin:auto;padding:1em;font-family:sans-serif">` + "\n")
	for _, j := range n.Judgments.Cases {
		fmt.Fprintf(&b, "<h2>Case %s</h2><p>%s</p>%s\n", html.EscapeString(j.ID), html.EscapeString(j.Reason()), j.SVG())
	}
	return ir.Text{Name: "explanations.html", Data: b.String()}, nil
}
