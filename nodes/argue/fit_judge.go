package argue

import (
	"context"
	"errors"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// FitJudge trains the hierarchical transformer. A pre-trained encoder reads the
// facts and each claim; a transformer over the claims' vectors, with their
// positions, parties and the facts, feeds a verdict head and a CRF over each
// party's claims. Training is seeded, and resumes from its last checkpoint.
type FitJudge struct {
	Queries ir.Torts    `in:"queries"`
	Labels  ir.Outcomes `in:"labels"`

	// Model names the role of the word encoder.
	Model *model.Role `param:"model,required"`
	// MaxClaims is the most claims that are read together. A larger case is read
	// in windows that each hold a share of both parties' claims.
	MaxClaims int `param:"max_claims" min:"2" max:"2000"`
	// ClaimTokens is the length to which each claim is cut.
	ClaimTokens int `param:"claim_tokens" min:"4"`
	// FactTokens is the length to which the joined facts are cut.
	FactTokens int `param:"fact_tokens" min:"4"`
	// SpanLayers is the depth of the transformer over the claims.
	SpanLayers int `param:"span_layers" min:"1" max:"48"`
	// Width is the width of that transformer, a multiple of 32.
	Width int `param:"width" min:"32" max:"4096"`
	// VerdictWeight is the weight of the verdict in the loss.
	VerdictWeight float64 `param:"verdict_weight" min:"0"`
	// RationaleWeight is the weight of the claims in the loss.
	RationaleWeight float64 `param:"rationale_weight" min:"0"`
	Tuning
}

var judgeDefaults = FitJudge{
	MaxClaims: 64, ClaimTokens: 64, FactTokens: 512, SpanLayers: 2, Width: 128, VerdictWeight: 0.6, RationaleWeight: 0.4,
	Tuning: Tuning{model.Schedule{Epochs: 4, Batch: 8, LearningRate: 3e-5, Warmup: 0.1, WeightDecay: 0.01, Seed: 1}, 1e-3},
}

// Check implements engine.Checker.
func (n FitJudge) Check() error {
	if n.Width%32 != 0 {
		return errors.New("width must be a multiple of 32")
	}
	if n.VerdictWeight+n.RationaleWeight == 0 {
		return errors.New("verdict_weight and rationale_weight are both 0, so nothing would be learned")
	}
	return nil
}

// caseText is a case as the worker takes it. It has no ids, so that equal cases share one call.
type caseText struct {
	Facts     []string `json:"facts"`
	Plaintiff []string `json:"plaintiff"`
	Defendant []string `json:"defendant"`
}

func textOf(t ir.Tort) caseText {
	c := caseText{append([]string{}, t.Facts...), []string{}, []string{}}
	for _, claim := range t.Claims {
		if claim.Defendant {
			c.Defendant = append(c.Defendant, claim.Text)
		} else {
			c.Plaintiff = append(c.Plaintiff, claim.Text)
		}
	}
	return c
}

// Run implements engine.Node.
func (n FitJudge) Run(ctx context.Context) (model.Weights, error) {
	examples, err := examplesOf(n.Queries, n.Labels)
	if err != nil {
		return model.Weights{}, err
	}
	type labelled struct {
		caseText
		Tort     bool   `json:"tort"`
		Accepted []bool `json:"accepted"`
	}
	data := make([]labelled, len(examples))
	for i, e := range examples {
		data[i] = labelled{textOf(e.Tort), e.tort, e.accepted}
	}
	return n.Model.Train(ctx, model.Op{Name: "fit_torts", Options: map[string]any{
		"tuning": n.Tuning, "verdict_weight": n.VerdictWeight, "rationale_weight": n.RationaleWeight,
		"shape": map[string]int{
			"max_claims": n.MaxClaims, "claim_tokens": n.ClaimTokens, "fact_tokens": n.FactTokens,
			"span_layers": n.SpanLayers, "width": n.Width,
		},
	}}, map[string]any{"cases": data})
}
