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
	CloseGap     AdviceKind = "close_gap"
	NameNextStep AdviceKind = "name_next_step"
)

// Advice is a change worth making, and what the episodes of its cause cost.
type Advice struct {
	Kind     AdviceKind  `json:"kind"`
	Cause    string      `json:"cause" show:"public"`
	Guard    policy.Kind `json:"guard"`
	Change   string      `json:"change"` // "" where no narrow rule exists
	Evidence string      `json:"evidence" show:"public"`
	Episodes int         `json:"episodes"`
	Cost

	Public string `json:"-" show:"public"` // what a public log may have in the place of Change
}
