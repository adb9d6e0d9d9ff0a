package report

import (
	"bro-audit/metrics/policy"
)

// AdviceKind is a kind of advice.
type AdviceKind string

// The kinds.
const (
	AllowRule    AdviceKind = "allow_rule"
	ExitCode     AdviceKind = "exit_code"
	BrokenHook   AdviceKind = "broken_hook"
	SlowHook     AdviceKind = "slow_hook"
	StopLoop     AdviceKind = "stop_loop"
	CloseGap     AdviceKind = "close_gap"
	NameNextStep AdviceKind = "name_next_step"
)

// Advice is a change worth making. A cause has at most one of each kind.
type Advice struct {
	Kind  AdviceKind  `json:"kind"`
	Cause string      `json:"cause" show:"public"`
	Label string      `json:"label,omitempty"`
	Guard policy.Kind `json:"guard"`

	// Change says what to do. For AllowRule it is the rules of Allow between commas,
	// and "" if no rule is both safe and sure to work.
	Change   string `json:"change"`
	Evidence string `json:"evidence" show:"public"`

	// The lists of a settings file's permissions that the change adds to. Ask keeps
	// a wildcard in Allow from covering the options that force something.
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
	// Matcher has the tools to add to a hook's matcher, between bars.
	Matcher string `json:"matcher,omitempty" show:"public"`
	// Where is the settings file or the hook that the change goes into, as a phrase that can follow "in".
	// Note says in sentences what else to know about that place.
	Where string `json:"where,omitempty" show:"public"`
	Note  string `json:"note,omitempty" show:"public"`
	// GotThrough is the latest call that sidestepped the guard, for CloseGap.
	GotThrough *Attempt `json:"got_through,omitempty"`

	// The cause's episodes, and what the change could save. Advice is ranked by that.
	Episodes int `json:"episodes"`
	Cost

	Public string          `json:"-" show:"public"` // what a public log may have in the place of Change
	Mends  map[string]bool `json:"-"`               // the ids of the blocks whose calls Allow lets run
}
