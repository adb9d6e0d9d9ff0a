package report

import (
	"time"

	"bro-audit/internal/hook"
)

// Replay is what a hook would change.
type Replay struct {
	Schema       int      `json:"schema"`
	Calls        int      `json:"calls"`         // that the hook was tried on
	Invalid      int      `json:"invalid_calls"` // that the CLI turned down before any hook
	Interrupted  bool     `json:"interrupted"`   // a signal came before every call was tried
	Matcher      string   `json:"matcher"`
	SkippedTools []string `json:"skipped_tools"` // that were called, and that the matcher does not select

	NewlyRefused []ReplayedCall `json:"newly_refused"`
	NewlyAllowed []ReplayedCall `json:"newly_allowed"`
	StillRefused []ReplayedCall `json:"still_refused"`
	Failures     []ReplayedCall `json:"failures"`
	Halts        []ReplayedCall `json:"halts"` // after which the hook would stop the session

	// Gaps counts the sidesteps in scope that the hook does not refuse, or is not run for.
	Gaps int `json:"sidesteps_left"`
}

// ReplayList is one of a Replay's lists, with its name in JSON.
type ReplayList struct {
	Name  string
	Calls *[]ReplayedCall
}

// Lists returns every list of calls.
func (r *Replay) Lists() []ReplayList {
	return []ReplayList{
		{"newly_refused", &r.NewlyRefused},
		{"newly_allowed", &r.NewlyAllowed},
		{"still_refused", &r.StillRefused},
		{"failures", &r.Failures},
		{"halts", &r.Halts},
	}
}

// ReplayedCall is a past call, and the hook's answer to it. Its texts have their secrets masked.
type ReplayedCall struct {
	ToolUseID string       `json:"tool_use_id"`
	SessionID string       `json:"session_id"`
	File      string       `json:"file"`
	Line      int          `json:"line"`
	Time      *time.Time   `json:"time"`
	Tool      string       `json:"tool"`
	Target    string       `json:"target"` // its command or its path
	Verdict   hook.Verdict `json:"answer"`
	Reason    string       `json:"reason"`
	Cause     string       `json:"cause,omitempty"` // that refused it then, or that it went around
	Sidestep  bool         `json:"sidestep"`
}
