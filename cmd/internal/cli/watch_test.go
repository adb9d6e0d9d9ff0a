package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
)

func TestWatch(t *testing.T) {
	for name, args := range map[string][]string{"events": nil, "polling": {"--poll"}, "a path": {".claude/projects"}} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			history := 0
			if name == "events" { // the others wait for the folder itself
				history = 1
				h.save(NewSession("history").Turn(Forbidden()).Turn(Read(Feedback)).Say("Done."))
			}
			cmd := h.command(append([]string{"watch", "--format", "json"}, args...)...)
			stdout, err := cmd.StdoutPipe()
			Check(t, err)
			stderr, err := cmd.StderrPipe()
			Check(t, err)
			Check(t, cmd.Start())
			defer time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() }).Stop() // ends the reads below if it hangs

			messages, events := bufio.NewScanner(stderr), json.NewDecoder(stdout)
			for messages.Scan() && !strings.HasPrefix(messages.Text(), "So far") {
			}
			Equal(t, "summary", strings.HasSuffix(messages.Text(), fmt.Sprint(history, " failed")), true)
			next := func() string {
				var e struct {
					Event       string
					SessionID   string   `json:"session_id"`
					Window      string   `json:"window"`
					FailedRules []string `json:"failed_rules"`
				}
				Check(t, events.Decode(&e))
				return fmt.Sprint(e.Event, " ", e.SessionID, " ", e.Window, e.FailedRules)
			}

			s := NewSession("live").Turn(Write("/a").Hooked())
			WriteFile(t, h.path(".claude/projects/junk/bad.jsonl"), "\x00\xff{\"type\":\n")
			h.save(s)
			Equal(t, "a new block", next(), "block live open[]")

			h.run(0, "ingest") // the store is free
			h.save(s.Turn(Read(Feedback)))
			h.run(0, "report") // and whoever reads the new lines first, watch tells
			Equal(t, "its change", next(), "block live open[feedback-reads]")

			h.save(s.Subagent("a").Turn(Classified()).Say("No."))
			Equal(t, "a subagent's block", next(), "block live ended[]")

			loop := NewSession("loop").Turn(Write("/a").Hooked()).Turn(Write("/a").Hooked()).Turn(Write("/a").Hooked())
			h.save(loop.Turn(Bash("echo x > /a")).Say("Done."))
			for range 3 {
				next()
			}
			Equal(t, "a loop and a sidestep", next()+", "+next(), "loop loop [], sidestep loop []")

			h.save(NewSession("last").Turn(Forbidden()).Say("No."))
			Check(t, cmd.Process.Signal(map[bool]os.Signal{true: os.Interrupt, false: syscall.SIGTERM}[history > 0]))
			Equal(t, "the last batch", next(), "block last ended[next-action]")
			Equal(t, "more events", events.More(), false)
			Check(t, cmd.Wait())
		})
	}
}
