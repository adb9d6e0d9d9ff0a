package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"bro-audit/internal/hook"
)

const (
	// maxOutput is how much is kept of each of a hook's two streams. An answer can repeat a call's whole input.
	maxOutput = 16 << 20
	// outputWait is how long a hook's children may go on writing its output after it has exited.
	outputWait = time.Second
)

// Hook is a hook's command, and how to run it.
type Hook struct {
	Command string
	Timeout time.Duration
	Env     []string
}

// Ask gives the hook one event, and then ends whatever it has started. An error is our own, or ctx's.
func (h Hook) Ask(ctx context.Context, event hook.Event) (hook.Answer, error) {
	var stdin bytes.Buffer
	encoder := json.NewEncoder(&stdin)
	encoder.SetEscapeHTML(false) // a hook may grep for && or >
	if err := encoder.Encode(event); err != nil {
		return hook.Failure("the recorded input is not JSON, so the hook was not asked"), nil
	}

	limited, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	var stdout, stderr capped
	cmd := shellCommand(limited, h.Command)
	cmd.Env = h.Env
	cmd.Stdin = &stdin
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = outputWait

	killed, err := runWithChildren(cmd)
	switch {
	case ctx.Err() != nil:
		return hook.Answer{}, ctx.Err()
	case killed || err != nil && limited.Err() != nil:
		return hook.Failure("timed out after %s", h.Timeout), nil
	case err != nil:
		return hook.Answer{}, fmt.Errorf("starting the hook: %w", err)
	}
	return hook.ReadAnswer(cmd.ProcessState.ExitCode(), string(stdout), string(stderr)), nil
}

// runWithChildren runs cmd and then ends its children. It reports whether cmd was killed because its
// context ended. An error means that cmd did not start.
func runWithChildren(cmd *exec.Cmd) (killed bool, err error) {
	group, err := newProcessGroup(cmd)
	if err != nil {
		return false, err
	}
	defer group.close()
	cmd.Cancel = func() error {
		killed = true
		return group.kill()
	}
	if err := group.start(); err != nil {
		return false, err
	}
	_ = cmd.Wait() // the exit status is in cmd.ProcessState, and a hook need not read its input
	return killed, nil
}

// capped keeps the start of what is written to it.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxOutput-len(*c))]...)
	return len(p), nil
}
