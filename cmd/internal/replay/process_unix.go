//go:build unix

package replay

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shellCommand returns a hook's command in the shell that the CLI would give it to.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", command)
}

// processGroup is a hook and its children. Ctrl-C does not reach it, and so does not look like its failure.
type processGroup struct{ cmd *exec.Cmd }

func newProcessGroup(cmd *exec.Cmd) (processGroup, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return processGroup{cmd}, nil
}

func (g processGroup) start() error { return g.cmd.Start() }

func (g processGroup) kill() error { return syscall.Kill(-g.cmd.Process.Pid, syscall.SIGKILL) }

func (g processGroup) close() {
	if g.cmd.Process != nil {
		_ = g.kill() // the group is usually empty by now
	}
}

// endMarked ends the processes that have left their hook's group, as setsid does. They are known by mark, an
// entry of the environment that only this run's hooks were given. It finds none on a system without /proc.
func endMarked(mark string) {
	ended := map[int]bool{}
	for again := true; again; { // a process may start another while it is being looked for
		again = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || ended[pid] {
				continue
			}
			environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ") // another user's cannot be read
			if bytes.Contains(environment, []byte(mark+"\x00")) {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
				ended[pid] = true
				again = true
			}
		}
	}
}
