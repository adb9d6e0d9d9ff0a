package replay_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
)

// The hook's child holds a named pipe open, and writes to it if it lives long enough. The pipe ends when it does.
func TestNoChildOutlivesAReplay(t *testing.T) {
	const child = `sh -c 'touch "$0/up"; sleep 20; echo alive >&3' "$OUT" 3>"$OUT/pipe" >/dev/null 2>&1 &
		until [ -e "$OUT/up" ]; do sleep 0.01; done; `
	for name, c := range map[string]struct {
		command   string
		timeout   time.Duration
		interrupt bool
	}{
		"in the background": {command: "env -i " + child, timeout: time.Minute},
		"as a daemon":       {command: "setsid " + child, timeout: time.Minute},
		"after a time-out":  {command: "env -i " + child + "wait", timeout: time.Second},
		"after a signal":    {command: "env -i " + child + `touch "$OUT/signal"; wait`, timeout: time.Minute, interrupt: true},
	} {
		t.Run(name, func(t *testing.T) {
			trial, out := trial(t, c.command, NewSession("s").Turn(Bash("ls")))
			trial.Hook.Timeout = c.timeout
			path := filepath.Join(out, "pipe")
			Check(t, syscall.Mkfifo(path, 0o600))
			pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
			Check(t, err)
			defer pipe.Close()

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				for ctx.Err() == nil {
					if _, err := os.Stat(filepath.Join(out, "signal")); err == nil {
						cancel()
					}
					time.Sleep(10 * time.Millisecond)
				}
			}()
			r, err := trial.Run(ctx)
			Check(t, err)
			Equal(t, "interrupted", r.Interrupted, c.interrupt)
			Equal(t, "timed out", len(r.Failures) == 1, c.timeout == time.Second)
			said, err := io.ReadAll(pipe)
			Check(t, err)
			Equal(t, "what the child said", string(said), "")
		})
	}
}

func TestAnotherProcessIsLeftAlone(t *testing.T) {
	bystander := exec.CommandContext(t.Context(), "cat")
	bystander.Env = []string{"BRO_AUDIT_REPLAY=" + filepath.Join(os.TempDir(), "bro-audit-replay-0")}
	stdin, err := bystander.StdinPipe()
	Check(t, err)
	Check(t, bystander.Start())
	trial, _ := trial(t, "exit 0", NewSession("s").Turn(Bash("ls")))
	run(t, trial)
	Check(t, stdin.Close())
	Check(t, bystander.Wait())
}
