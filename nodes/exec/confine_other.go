//go:build !unix

package exec

import "os/exec"

func runConfined(cmd *exec.Cmd) error { return cmd.Run() }
