package report

import (
	"time"

	"bro-audit/internal/hook"
)

// Replay is what a hook would change.
type Replay struct {
	Schema       int            `json:"schema"`
	Calls        int            `json:"calls"`
	Interrupted  bool           `json:"interrupted"` // so not every call was tried
	NewlyRefused []ReplayedCall `json:"newly_refused"`
	NewlyAllowed []ReplayedCall `json:"newly_allowed"`
	StillRefused []ReplayedCall `json:"still_refused"`
	Failures     []ReplayedCall `json:"failures"`
	// Gaps counts the sidesteps in scope that the hook does not refuse, or is not run for.
	Gaps int `json:"sidesteps_left"`
}

// ReplayedCall is a past call, and the hook's answer to it.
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
