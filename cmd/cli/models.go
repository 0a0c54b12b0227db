package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/nodes/model"
)

// modelState is what a session knows of model calls.
type modelState struct {
	maxCalls      int
	planning, log bool
	hub           *model.Hub
}

func (s *session) modelFlags(cmd *cobra.Command) {
	s.models = modelState{maxCalls: -1, planning: cmd.Name() == "plan"}
	cmd.Flags().Func("max-calls", "send at most `N` texts, pairs and prompts to models, then stop resumably", func(text string) (err error) {
		if s.models.maxCalls, err = strconv.Atoi(text); err != nil || s.models.maxCalls < 0 {
			return errors.New("it takes a number from 0 up")
		}
		return nil
	})
	cmd.Flags().BoolVar(&s.models.log, "model-log", false, "show what workers and started servers write to their logs")
}

// startModels returns the context in which steps can call models.
func (s *session) startModels(ctx context.Context) context.Context {
	s.models.hub = model.NewHub(s.models.maxCalls)
	s.models.hub.Planning = s.models.planning
	if s.models.log {
		ctx = s.console.log.Level(zerolog.DebugLevel).WithContext(ctx)
	}
	return model.WithHub(ctx, s.models.hub)
}

func (s *session) stopModels() error { return s.models.hub.Close() }

// reportCalls adds the counts to the JSON result, and prints a row for each model.
func (s *session) reportCalls(header string, cells func(model.Count) string) (total model.Count) {
	counts := s.models.hub.Counts()
	rows := []string{row("role", "model", header)}
	for _, c := range counts {
		rows = append(rows, row(c.Role, c.Name, cells(c)))
		total.Sent, total.Cached = total.Sent+c.Sent, total.Cached+c.Cached
		total.ToSend, total.Guessed = total.ToSend+c.ToSend, total.Guessed+c.Guessed
	}
	if len(counts) > 0 {
		s.printRows(rows)
		s.result["models"] = counts
	}
	return total
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func tokensRead(c model.Count) string {
	if c.Estimated {
		return "~" + comma(c.Tokens)
	}
	return comma(c.Tokens)
}

// summariseModels prints the calls of a run, and adds them to the JSON result.
func (s *session) summariseModels() {
	total := s.reportCalls("calls sent\tcached\ttokens in\ttokens out", func(c model.Count) string {
		return row(comma(c.Sent), comma(c.Cached), tokensRead(c), comma(c.OutputTokens))
	})
	s.result["model_calls"] = map[string]int{"sent": total.Sent, "cached": total.Cached}
}

// estimateModels prints the calls that a plan would make. It runs the steps
// that lead to models, stores nothing, and makes up the answers that it lacks.
func (s *session) estimateModels(ctx context.Context, plan *engine.Plan, forecasts []engine.Forecast) error {
	var callers []*engine.Step
	for _, f := range forecasts {
		if !f.Cached && callsModels(f.Step) {
			callers = append(callers, f.Step)
		}
	}
	uncounted, err := s.dryRun(ctx, plan, callers)
	if err != nil {
		return err
	}
	total := s.reportCalls("calls to send\tof which guessed\tcached\ttokens in\ttokens out", func(c model.Count) string {
		out := "up to " + comma(c.OutputTokens)
		if c.Uncapped {
			out = "no cap"
		} else if c.OutputTokens == 0 {
			out = "0"
		}
		return row(comma(c.ToSend), comma(c.Guessed), comma(c.Cached), tokensRead(c), out)
	})
	s.result["model_calls"] = map[string]int{"sent": 0, "cached": total.Cached, "to_send": total.ToSend, "guessed": total.Guessed}
	if total.ToSend > 0 {
		s.printf("%s calls to send, and more where a reply must be asked for again; tokens are reckoned from the length of the text\n", comma(total.ToSend))
	}
	if total.Guessed > 0 {
		s.printf("%s of them are guesses: their inputs depend on answers that are not known yet\n", comma(total.Guessed))
	}
	if len(uncounted) > 0 {
		s.result["uncounted"] = uncounted
		s.printf("not counted, since earlier steps must really run first: %s\n", strings.Join(uncounted, ", "))
	}
	return nil
}

func callsModels(step *engine.Step) bool {
	return slices.ContainsFunc(step.Models, func(m *engine.Model) bool {
		_, ok := m.Role.(*model.Role)
		return ok
	})
}

// dryRun runs the callers and the steps above them, and names those that it could not count.
func (s *session) dryRun(ctx context.Context, plan *engine.Plan, callers []*engine.Step) (uncounted []string, err error) {
	if len(callers) == 0 {
		return nil, nil
	}
	opts, err := s.options()
	if err != nil {
		return nil, err
	}
	opts.Dry, opts.Verify, opts.Only = true, false, callers
	result, err := plan.Run(ctx, s.store, opts)
	if err != nil {
		return nil, err
	}
	// A failure on real inputs would meet the run too. One on made-up inputs says nothing.
	var errs []error
	for _, step := range plan.Steps {
		o := result.Outcome(step)
		counted := o.Done() || errors.Is(o.Err, engine.ErrStopped)
		if o.Err != nil && !counted && !o.Guessed {
			errs = append(errs, &engine.StepError{Step: step, Err: o.Err})
		}
		if !counted && slices.Contains(callers, step) {
			uncounted = append(uncounted, step.Name())
		}
	}
	return uncounted, all(append(errs, ctx.Err())...)
}
