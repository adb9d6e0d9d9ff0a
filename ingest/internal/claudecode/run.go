package claudecode

import (
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"cmp"
	"time"
)

// run is what the decoder must recall of the CLI's current run. It can hold a session's text, so forget removes it.
type run struct {
	Running map[string]running `json:"running,omitempty"` // by tool_use_id, until the result
	Offers  []offer            `json:"offers,omitempty"`  // since the last turn
	Stop    stopFiring         `json:"stop,omitzero"`
	Budget  float64            `json:"budget,omitempty"`   // in dollars, from --max-budget-usd
	UserCwd string             `json:"user_cwd,omitempty"` // of the last prompt or result

	// The rest is what stream-json says only once in a run, or leaves to be worked out.
	Cwd        string            `json:"cwd,omitempty"`
	Version    string            `json:"version,omitempty"`
	Plugins    string            `json:"plugins,omitempty"`
	Dir        string            `json:"dir,omitempty"`     // where the main thread's shell has gone
	Moves      map[string]string `json:"moves,omitempty"`   // where it was before each call that has no result yet
	Reasons    map[string]string `json:"reasons,omitempty"` // for the denials whose result comes next
	Output     int               `json:"output,omitempty"`  // tokens that the main thread's turns have shown
	HookEvents bool              `json:"hook_events,omitempty"`
	Notified   bool              `json:"notified,omitempty"` // a task has ended, which starts a run as a prompt does
}

// running is what is known of a call that its result needs.
type running struct {
	Started time.Time `json:"started,omitzero"`
	Echo    echo      `json:"echo,omitempty"`
}

// noteRunning adds to what is known of a call.
func (run *run) noteRunning(toolUseID string, more running) {
	if run.Running == nil {
		run.Running = map[string]running{}
	}
	known := run.Running[toolUseID]
	run.Running[keep(toolUseID)] = running{cmp.Or(known.Started, more.Started), cmp.Or(known.Echo, more.Echo)}
}

// rewindCwd undoes a call's own cd.
// CLI 2.1.358 can write the call's line after it has run, with the folder in which it ended.
func (run *run) rewindCwd(c *facts.Call) {
	if c.Tool != "Bash" || run.UserCwd == "" || run.UserCwd == c.Cwd {
		return
	}
	if shell.Analyze(c.Command, run.UserCwd, nil).Dir == shell.Resolve("", c.Cwd) {
		c.Cwd = run.UserCwd
	}
}
