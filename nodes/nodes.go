// Package nodes is the registry of the built-in node kinds.
package nodes

import (
	goembed "embed"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/argue"
	"colieeflow/nodes/cutoff"
	"colieeflow/nodes/embed"
	"colieeflow/nodes/eval"
	"colieeflow/nodes/exec"
	"colieeflow/nodes/features"
	"colieeflow/nodes/filter"
	"colieeflow/nodes/fuse"
	"colieeflow/nodes/learn"
	"colieeflow/nodes/llm"
	"colieeflow/nodes/load"
	"colieeflow/nodes/rerank"
	"colieeflow/nodes/retrieve"
	"colieeflow/nodes/text"
	"colieeflow/nodes/write"
)

// Source holds the declarations whose doc comments are the help text.
//
//go:embed */*.go internal/*/*.go
var Source goembed.FS

// All returns every built-in kind.
func All() []engine.Kind {
	return slices.Concat(
		load.Kinds,
		text.Kinds,
		filter.Kinds,
		embed.Kinds,
		retrieve.Kinds,
		rerank.Kinds,
		fuse.Kinds,
		features.Kinds,
		learn.Kinds,
		cutoff.Kinds,
		llm.Kinds,
		argue.Kinds,
		eval.Kinds,
		write.Kinds,
		exec.Kinds,
	)
}
