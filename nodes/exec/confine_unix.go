//go:build unix

package exec

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// runConfined runs a command in a process group of its own, which ends with it
// when the step is cancelled or this process is killed.
func runConfined(cmd *exec.Cmd) error {
	g, err := theGuard()
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	group := strconv.Itoa(-cmd.Process.Pid)
	g.update(func(groups []string) []string { return append(groups, group) })
	defer g.update(func(groups []string) []string {
		return slices.DeleteFunc(groups, func(other string) bool { return other == group })
	})
	return cmd.Wait()
}

// A guard is a shell that is told which groups are running, and kills them when
// its pipe from us closes. Without it a command would outlive a SIGKILL of us,
// and run beside its own repeat in the resumed run. One guard serves all commands,
// since a second process for each would double the cost of a short one.
type guard struct {
	mu       sync.Mutex
	groups   []string
	lifeline io.Writer
}

var theGuard = sync.OnceValues(func() (*guard, error) {
	shell := exec.Command("/bin/sh", "-c", `trap '' TERM INT HUP; while read line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	return &guard{lifeline: lifeline}, err
})

func (g *guard) update(change func(groups []string) []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.groups = change(g.groups)
	fmt.Fprintln(g.lifeline, strings.Join(g.groups, " ")) // a guard that was killed is no reason to fail a step
}
