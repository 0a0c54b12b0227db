//go:build unix

package model

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// lockByte reports false when another process holds the byte. A file system
// without such locks costs only the sharing of calls between commands.
func lockByte(file *os.File, at int64) bool {
	err := syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK, Start: at, Len: 1})
	return !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EACCES)
}

func unlockByte(file *os.File, at int64) {
	_ = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_UNLCK, Start: at, Len: 1})
}

// startGroup starts cmd in a new process group, led by a shell that kills the
// group when a pipe from us closes. So even after a SIGKILL of us nothing is
// left, not even the children of uv or of vLLM, which a parent-death signal
// would miss. It returns functions that ask the group to end, and that end it.
func startGroup(cmd *exec.Cmd) (terminate, kill func(), err error) {
	guard := exec.Command("/bin/sh", "-c", "trap '' TERM INT HUP; echo; read line; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	ready, err := guard.StdoutPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, nil, errors.Join(err, lifeline.Close())
	}
	group := guard.Process.Pid
	kill = func() {
		// Until it is waited for, the guard keeps the group's number from being reused.
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = guard.Wait()
		// A killed process holds its GPU memory until it is gone.
		for range 40 {
			if syscall.Kill(-group, 0) != nil {
				break
			}
			time.Sleep(pollEvery)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if _, err = ready.Read(make([]byte, 1)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, nil, err
	}
	return func() { _ = syscall.Kill(-group, syscall.SIGTERM) }, kill, nil
}
