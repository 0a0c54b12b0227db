// Command colieeflow runs legal retrieval and reasoning pipelines.
package main

import (
	"os"

	"colieeflow/cmd/cli"
)

func main() { os.Exit(cli.Main(cli.Extension{})) }
