package ir

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Answers holds a Yes or a No for each query, or for each pair of a query and a
// document. It is the type of gold answers too.
type Answers struct {
	Items []Answer
}

// An Answer is one decision, with how it came about.
type Answer struct {
	Query string `json:"query"`
	// Doc is empty in an answer about the query as a whole.
	Doc string `json:"doc,omitempty"`
	Yes bool   `json:"yes"`
	// Route names the branch that answered, where queries are routed.
	Route string `json:"route,omitempty"`
	// Why names the rule that decided the answer, or its route.
	Why string `json:"why,omitempty"`
	// Fallbacks counts the unreadable replies behind the answer, for each of
	// which the pipeline's fallback stood in.
	Fallbacks int `json:"fallbacks,omitempty"`
	// Votes holds the ballots that were counted, in the order of the voters.
	Votes []Vote `json:"votes,omitempty"`
}

// A Vote is one ballot, which may be the outcome of further Votes.
type Vote struct {
	Yes   bool   `json:"yes"`
	Votes []Vote `json:"votes,omitempty"`
}

func (a Answer) id() string { return a.Query }

// YN returns "Y" or "N".
func YN(yes bool) string {
	if yes {
		return "Y"
	}
	return "N"
}

// ItemName names a query, or a pair when doc is not empty, for a person.
func ItemName(query, doc string) string { return strings.TrimSpace(query + " " + doc) }

func compareAnswers(a, b Answer) int {
	return cmp.Or(strings.Compare(a.Query, b.Query), strings.Compare(a.Doc, b.Doc))
}

// NewAnswers sorts items in place, by query and then by document.
func NewAnswers(items []Answer) Answers {
	slices.SortStableFunc(items, compareAnswers)
	return Answers{Items: items}
}

// Find returns the answer about a query as a whole.
func (a Answers) Find(query string) (Answer, bool) { return a.FindPair(query, "") }

// FindPair returns the answer about a query and a document.
func (a Answers) FindPair(query, doc string) (Answer, bool) {
	if i, ok := slices.BinarySearchFunc(a.Items, Answer{Query: query, Doc: doc}, compareAnswers); ok {
		return a.Items[i], true
	}
	return Answer{}, false
}

// Keep implements engine.PerQuery.
func (a Answers) Keep(keep func(string) bool) Answers { return Answers{Items: kept(a.Items, keep)} }

// Join implements engine.PerQuery.
func (a Answers) Join(other Answers) Answers { return Answers{Items: joined(a.Items, other.Items)} }

// FileName implements engine.Exporter.
func (Answers) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each answer.
func (a Answers) Export(w io.Writer) error { return jsonLines(w, a.Items) }

// Show prints one line for each answer.
func (a Answers) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d answers\n", len(a.Items))
	for _, item := range a.Items {
		fmt.Fprintf(w, "%s  %s", ItemName(item.Query, item.Doc), YN(item.Yes))
		if len(item.Votes) > 0 {
			fmt.Fprintf(w, "  votes %s", FormatVotes(item.Votes))
		}
		if item.Route != "" {
			fmt.Fprintf(w, "  route %s", item.Route)
		}
		if item.Why != "" {
			fmt.Fprintf(w, "  (%s)", item.Why)
		}
		if item.Fallbacks > 0 {
			fmt.Fprintf(w, "  fallbacks %d", item.Fallbacks)
		}
		fmt.Fprintln(w)
	}
	return nil
}

// FormatVotes writes ballots as in "Y(Y Y N) N".
func FormatVotes(votes []Vote) string {
	words := make([]string, len(votes))
	for i, v := range votes {
		if words[i] = YN(v.Yes); len(v.Votes) > 0 {
			words[i] += "(" + FormatVotes(v.Votes) + ")"
		}
	}
	return strings.Join(words, " ")
}
