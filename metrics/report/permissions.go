package report

import (
	"time"

	"bro-audit/internal/permission"
)

// Decision is what the CLI would do with a call. Here and below, texts have their secrets masked.
type Decision struct {
	Outcome permission.Outcome `json:"decision"`
	Rule    *string            `json:"rule"`
	File    *string            `json:"file"`
	Line    int                `json:"line,omitempty"`
	Reason  permission.Reason  `json:"reason"`
	Why     string             `json:"why"` // the reason in words

	Rules []SettingsRule `json:"-"` // all that it took
}

// SettingsRule is a rule, and where it is written.
type SettingsRule struct {
	Rule string             `json:"rule"`
	List permission.Outcome `json:"list"`
	File string             `json:"file"`
	Line int                `json:"line"`
}

// Permissions is the settings, held against a history.
type Permissions struct {
	Schema    int           `json:"schema"`
	Files     []string      `json:"files"`
	Dropped   []Diagnostic  `json:"dropped_files"` // that the CLI ignores
	Calls     int           `json:"calls"`
	Rules     []CheckedRule `json:"rules"`
	Hooks     []CheckedHook `json:"hooks"`
	Agreement Agreement     `json:"agreement"`
}

// Problem is what is wrong with a rule or a hook.
type Problem string

// The problems, the gravest first.
const (
	NeverMatches Problem = "never_matches"
	Shadowed     Problem = "shadowed" // a stronger rule always wins
	TooWide      Problem = "too_wide" // it allows any code
	Unused       Problem = "unused"
)

// CheckedRule is a rule, and what it did.
type CheckedRule struct {
	SettingsRule
	Calls   int      `json:"calls"` // that it decided
	Problem *Problem `json:"problem"`
	Why     string   `json:"why,omitempty"`
}

// CheckedHook is a configured hook.
type CheckedHook struct {
	Hook    string   `json:"hook"`
	Event   string   `json:"event"`
	Matcher string   `json:"matcher"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Problem *Problem `json:"problem"`
	Why     string   `json:"why,omitempty"`
}

// Agreement says how often the model decides as the CLI did.
type Agreement struct {
	Calls     int           `json:"calls"` // whose decision is recorded
	Agreed    int           `json:"agreed"`
	Unknown   int           `json:"unknown"`   // of the others, those where the model cannot tell
	Differing []ChangedCall `json:"differing"` // the rest; Before is what the CLI recorded
}

// SettingsReplay is what other settings would change.
type SettingsReplay struct {
	Schema       int           `json:"schema"`
	Calls        int           `json:"calls"`
	NewlyRefused []ChangedCall `json:"newly_refused"`
	NewlyAsked   []ChangedCall `json:"newly_asked"`
	NewlyAllowed []ChangedCall `json:"newly_allowed"`
	Unknown      []ChangedCall `json:"unknown"`
	Gaps         int           `json:"sidesteps_left"` // the sidesteps in scope that the new settings do not refuse
}

// ChangedCall is a past call that is decided in two ways.
type ChangedCall struct {
	ToolUseID string     `json:"tool_use_id"`
	SessionID string     `json:"session_id"`
	File      string     `json:"file"`
	Line      int        `json:"line"`
	Time      *time.Time `json:"time"`
	Tool      string     `json:"tool"`
	Target    string     `json:"target"` // its command or its path

	Before     permission.Outcome `json:"before"`
	After      permission.Outcome `json:"after"`
	Rule       *string            `json:"rule"`                  // that decides it afterwards
	RuleBefore string             `json:"rule_before,omitempty"` // that decided it before
	Why        string             `json:"why"`
	Sidestep   bool               `json:"sidestep"`
	Cause      string             `json:"cause,omitempty"` // that it went around
}
