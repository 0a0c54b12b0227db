//go:build unix

package exec

import (
	"os/exec"
	"syscall"
)

// confine makes cancellation end the command's children too.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
