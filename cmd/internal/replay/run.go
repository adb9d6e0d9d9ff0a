package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"bro-audit/internal/hook"
)

// Hook is a hook's command, and how to run it.
type Hook struct {
	Command string
	Timeout time.Duration
	Env     []string
}

// Ask gives the hook one event. An error is our own, or ctx's.
func (h Hook) Ask(ctx context.Context, event hook.Event) (hook.Verdict, string, error) {
	var stdin bytes.Buffer
	enc := json.NewEncoder(&stdin)
	enc.SetEscapeHTML(false) // a hook may grep for && or >
	if err := enc.Encode(event); err != nil {
		return hook.Fails, "the recorded input is not JSON, so the hook was not asked", nil // that is this call's result
	}
	limited, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	var stdout, stderr capped
	cmd := exec.CommandContext(limited, "/bin/sh", "-c", h.Command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = &stdin, &stdout, &stderr, h.Env
	// In a group of its own, Ctrl-C does not look like its failure, and its children end with it.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", "", ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded) && err != nil:
		return hook.Fails, fmt.Sprintf("timed out after %s", h.Timeout), nil
	case cmd.ProcessState == nil:
		return "", "", fmt.Errorf("starting the hook: %w", err)
	}
	verdict, reason := hook.Interpret(cmd.ProcessState.ExitCode(), stdout, stderr)
	return verdict, reason, nil
}

// capped keeps the first MiB that is written to it.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), 1<<20-len(*c))]...)
	return len(p), nil
}
