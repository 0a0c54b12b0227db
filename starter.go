// Package colieeflow holds the files that `colieeflow init` writes.
package colieeflow

import "embed"

// Starter holds the pipelines and their examples.
//
//go:embed pipelines examples
var Starter embed.FS
