// Package colieeflow holds the files that `colieeflow init` writes.
package colieeflow

import "embed"

//go:generate sh -c "go run ./cmd/colieeflow nodes --markdown > docs/nodes.md"

// Starter holds the pipelines and their examples.
//
//go:embed pipelines examples
var Starter embed.FS
