package ir

import (
	"fmt"
	"io"
)

// Replies holds all that a language model wrote in reply to Prompts, unread.
type Replies struct {
	Items []Reply
}

// A Reply is all that was written for one prompt.
type Reply struct {
	Query string `json:"query"`
	Doc   string `json:"doc,omitempty"`
	// Offered repeats the prompt's documents.
	Offered []string `json:"offered,omitempty"`
	// Samples holds, for each time that the prompt was put, the attempts that
	// it took, in order.
	Samples [][]Attempt `json:"samples"`
}

// An Attempt is one raw completion.
type Attempt struct {
	Text string `json:"text"`
	// Thinking is the reasoning that the server sent apart from the text.
	Thinking string `json:"thinking,omitempty"`
	// Cut says why the model was stopped before it had finished, such as
	// "length". It is empty for a whole reply.
	Cut string `json:"cut,omitempty"`
	// Echo is the place in Text at which a copy of the prompt ends, or 0.
	Echo int `json:"echo,omitempty"`
}

func (r Reply) id() string { return r.Query }

// Keep implements engine.PerQuery.
func (r Replies) Keep(keep func(string) bool) Replies { return Replies{Items: kept(r.Items, keep)} }

// Join implements engine.PerQuery.
func (r Replies) Join(other Replies) Replies { return Replies{Items: joined(r.Items, other.Items)} }

// FileName implements engine.Exporter.
func (Replies) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each prompt.
func (r Replies) Export(w io.Writer) error { return jsonLines(w, r.Items) }

// Show prints the start of each attempt, or the whole when there is only one query.
func (r Replies) Show(w io.Writer) error {
	fmt.Fprintf(w, "replies to %d prompts\n", len(r.Items))
	for _, item := range r.Items {
		for s, attempts := range item.Samples {
			for i, a := range attempts {
				fmt.Fprintf(w, "%s  sample %d, attempt %d", ItemName(item.Query, item.Doc), s+1, i+1)
				if a.Cut != "" {
					fmt.Fprintf(w, ", cut (%s)", a.Cut)
				}
				if r.Items[0].Query != r.Items[len(r.Items)-1].Query {
					fmt.Fprintf(w, "  %s\n", excerpt(a.Text, 100))
					continue
				}
				if a.Thinking != "" {
					fmt.Fprintf(w, "\n--- thinking\n%s\n--- text", a.Thinking)
				}
				fmt.Fprintf(w, "\n%s\n", a.Text)
			}
		}
	}
	return nil
}
