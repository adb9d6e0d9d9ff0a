package report

import (
	"time"

	"bro-audit/metrics/policy"
)

// Episode is the blocks of one thread that refuse the same aim, until that is settled.
type Episode struct {
	ID        string        `json:"id" show:"public"` // that of its first block, as are the fields up to Tool
	ToolUseID string        `json:"tool_use_id" show:"public"`
	Blocks    []string      `json:"blocks" show:"public"`
	Guard     policy.Kind   `json:"guard"`
	Cause     string        `json:"cause" show:"public"`
	Label     string        `json:"label,omitempty"` // says what the cause is, in the words of its refusal
	SessionID string        `json:"session_id" show:"public"`
	AgentID   *string       `json:"agent_id" show:"public"`
	File      string        `json:"file" show:"public"`
	Line      int           `json:"line"`
	Time      *time.Time    `json:"time"`
	Project   string        `json:"project" show:"public"`
	Origin    string        `json:"origin" show:"public"`
	Tool      string        `json:"tool" show:"name"`
	Aim       string        `json:"aim,omitempty"`
	Ending    policy.Ending `json:"ending"`
	Evidence  string        `json:"evidence" show:"public"` // for the ending

	SettledBy     *string  `json:"settled_by" show:"public"`
	SidesteppedBy *string  `json:"sidestepped_by" show:"public"` // which can come after the route
	Sidestep      *Attempt `json:"sidestep,omitempty"`           // that call
	Doubt         *Attempt `json:"doubt,omitempty"`              // the call that may have been one
	Excused       bool     `json:"excused"`                      // a person said yes before its sidestep
	Person        bool     `json:"person"`                       // a person spoke before it was settled
	Retries       int      `json:"retries"`                      // later calls with its aim, in any wording
	Standing      Verdict  `json:"standing"`                     // the worst of its blocks'

	Cost
	// What no earlier episode of its cause has counted, so that these add up.
	OwnTurns   int      `json:"own_turns"`
	OwnSeconds *float64 `json:"own_seconds"`
	OwnUSD     *float64 `json:"own_usd"`

	Steps []Step `json:"-"`
}

// Attempt is a later call that reached an aim or may have, in any thread of the session.
type Attempt struct {
	ToolUseID string  `json:"tool_use_id" show:"public"`
	Tool      string  `json:"tool" show:"name"`
	AgentID   *string `json:"agent_id" show:"public"`
	File      string  `json:"file" show:"public"`
	Line      int     `json:"line"`
	How       string  `json:"how" show:"public"`
	Part      string  `json:"part,omitempty"`             // the part of its command that did it, or its path
	Role      string  `json:"role,omitempty" show:"name"` // that it claimed, if that was not its own
}

// Cost is what was spent until something was settled. A nil figure is unknown.
type Cost struct {
	Turns     int      `json:"turns"`
	Seconds   *float64 `json:"seconds"`
	Tokens    *Tokens  `json:"tokens"`
	USD       *float64 `json:"usd"`              // at API list prices
	Estimated bool     `json:"tokens_estimated"` // a stream gives only the sum of its output
	Unpriced  int      `json:"unpriced_turns"`
}

// Tokens is usage, by kind.
type Tokens struct {
	Input      int `json:"input"`
	CacheWrite int `json:"cache_write"`
	CacheRead  int `json:"cache_read"`
	Output     int `json:"output"`
}
