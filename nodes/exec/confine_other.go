//go:build !unix

package exec

import "os/exec"

func confine(*exec.Cmd) {}
