package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Read takes the first readable Yes or No from each reply, with no model call.
// It skips thinking, and reads <answer> tags, "Answer: Yes", bare words and
// letters, and はい or いいえ. Several samples of one prompt vote. Where no
// attempt can be read, the step fails and names the items, unless a fallback is set.
type Read struct {
	Replies ir.Replies `in:"replies"`
	// Backup holds the answers for fallback: backup, such as a classifier's.
	Backup *ir.Answers `in:"backup,optional"`

	// Fallback stands in for an unreadable reply: Y, N, or the answer in backup.
	// eval.fallbacks counts its uses.
	Fallback string `param:"fallback" enum:"fail,Y,N,backup"`
	Vocabulary
	Voting
}

// Check implements engine.Checker.
func (n Read) Check() error {
	if n.Fallback == "backup" && n.Backup == nil {
		return errors.New("fallback: backup needs the input backup")
	}
	_, err := n.lexicon()
	return errors.Join(err, n.check())
}

// Run implements engine.Node.
func (n Read) Run(ctx context.Context) (ir.Answers, error) {
	words, err := n.lexicon()
	if err != nil {
		return ir.Answers{}, err
	}
	var (
		items []ir.Answer
		lost  unreadable
	)
	for _, reply := range n.Replies.Items {
		if err := ctx.Err(); err != nil {
			return ir.Answers{}, err
		}
		answer := ir.Answer{Query: reply.Query, Doc: reply.Doc}
		for _, attempts := range reply.Samples {
			yes, ok := first(&lost, reply, attempts, words.verdict)
			if !ok {
				if yes, err = n.fallback(reply); err != nil {
					return ir.Answers{}, err
				}
				answer.Fallbacks++
			}
			answer.Votes = append(answer.Votes, ir.Vote{Yes: yes})
		}
		if err := n.settle(&answer); err != nil {
			return ir.Answers{}, err
		}
		items = append(items, answer)
	}
	return ir.NewAnswers(items), lost.report(ctx, n.Fallback)
}

func (n Read) fallback(reply ir.Reply) (bool, error) {
	if n.Fallback != "backup" {
		return n.Fallback == "Y", nil
	}
	backup, ok := n.Backup.FindPair(reply.Query, reply.Doc)
	if !ok {
		return false, fmt.Errorf("backup has no answer for %s", ir.ItemName(reply.Query, reply.Doc))
	}
	return backup.Yes, nil
}

// unreadable gathers the samples in which no attempt could be read.
type unreadable struct {
	total  int
	names  []string
	faults []string
}

// first returns what parse reads from the first attempt that it can read.
func first[T any](lost *unreadable, reply ir.Reply, attempts []ir.Attempt, parse func(string) (T, error)) (value T, ok bool) {
	lost.total++
	fault := "there is no reply"
	for i, a := range attempts {
		text, err := visible(a)
		if err == nil {
			if value, err = parse(text); err == nil {
				return value, true
			}
		}
		fault = fmt.Sprintf("attempt %d: %v: %q", i+1, err, ending(a.Text))
	}
	lost.names, lost.faults = append(lost.names, ir.ItemName(reply.Query, reply.Doc)), append(lost.faults, fault)
	return value, false
}

func ending(text string) string {
	const shown = 80
	if r := []rune(strings.TrimSpace(text)); len(r) > shown {
		return "…" + string(r[len(r)-shown:])
	}
	return strings.TrimSpace(text)
}

// report is the step's error, or a note where the fallback stood in.
func (u *unreadable) report(ctx context.Context, fallback string) error {
	if len(u.names) == 0 {
		return nil
	}
	if fallback != "fail" {
		engine.Notef(ctx, "the fallback %s stands in for %d of %d replies, which cannot be read", fallback, len(u.names), u.total)
		return nil
	}
	const explained, named = 5, 200
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %d replies cannot be read; they are stored, so raise the asking node's attempts or max_tokens, or set fallback", len(u.names), u.total)
	for i, name := range u.names[:min(explained, len(u.names))] {
		fmt.Fprintf(&b, "\n  %s, %s", name, u.faults[i])
	}
	if len(u.names) > explained {
		fmt.Fprintf(&b, "\n  also %s", strings.Join(u.names[explained:min(named, len(u.names))], ", "))
	}
	if len(u.names) > named {
		fmt.Fprintf(&b, " and %d more", len(u.names)-named)
	}
	return errors.New(b.String())
}
