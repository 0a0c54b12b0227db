package cli

import (
	"context"

	"github.com/spf13/cobra"

	"colieeflow/engine"
)

// modelState is what a session knows of model calls.
type modelState struct{}

func (s *session) modelFlags(*cobra.Command) {}

// startModels returns the context in which steps can call models.
func (s *session) startModels(ctx context.Context) context.Context { return ctx }

func (s *session) stopModels() error { return nil }

// summariseModels prints the calls of a run, and adds them to the JSON result.
func (s *session) summariseModels() {
	s.result["model_calls"] = map[string]int{"sent": 0, "cached": 0}
}

// estimateModels prints the calls that a plan would make.
func (s *session) estimateModels(context.Context, *engine.Plan, []engine.Forecast) error { return nil }
