//go:build !unix

package model

import (
	"os"
	"os/exec"
)

// Here two commands may send the same item, and a child relies on the end of
// its input to learn that we were killed.

func lockByte(*os.File, int64) bool { return true }

func unlockByte(*os.File, int64) {}

func startGroup(cmd *exec.Cmd) (terminate, kill func(), err error) {
	kill = func() { _ = cmd.Process.Kill() }
	return kill, kill, cmd.Start()
}
