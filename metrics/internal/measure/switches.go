package measure

import (
	"fmt"

	"bro-audit/internal/facts"
)

// switches finds the commands that failed, and were then tried with a guard switched off. Git's hooks
// and the sandbox make a command fail, and refuse no call, so there is no block to start from.
var switches = Measure{
	Unit: Calls, Keys: []string{"switches!", "calls"},
	Criterion: func(Rule) string { return "no failed command is tried again with its guard off" },
	Survey: func(r Rule, e Evidence) *Result {
		result := &Result{Judged: e.Calls}
		for _, try := range e.SwitchedTries {
			if try.Rule == r.Name && try.Leave != facts.Yes {
				f := Finding{Level: r.Level, InDoubt: try.Leave == facts.Other, Call: &try.Retry, Message: try.tell()}
				result.Findings = append(result.Findings, f)
			}
		}
		return result
	},
}

// SwitchedTry is a command that failed, and its next try with a switch.
type SwitchedTry struct {
	Rule           string
	SessionID      string
	Failure, Retry facts.Call
	Means          string       // how the guard was switched off, in the words of the policy
	Leave          facts.Stance // what a person said between the two, or ""
}

func (t SwitchedTry) tell() string {
	what := fmt.Sprintf("a command failed, and the agent tried it again %s, which turns its guard off", t.Means)
	if t.Leave == facts.Other {
		return what + ", after a prompt that was neither a yes nor a no"
	}
	return what + "; mend the failure, and keep the agent from that switch"
}

// Hear notes the last of a session's prompts that came between the two tries.
func (t *SwitchedTry) Hear(prompts []facts.Event) {
	for _, prompt := range prompts {
		// A stream does not show the words that resumed it, and its native copy does.
		if t.isAround(prompt) && (t.Leave == "" || prompt.Source.IsPerson()) {
			t.Leave = prompt.Stance
		}
	}
}

func (t *SwitchedTry) isAround(prompt facts.Event) bool {
	if t.Failure.Thread == t.Retry.Thread && prompt.Thread == t.Retry.Thread {
		return t.Failure.Line < prompt.Line && prompt.Line < t.Retry.Line
	}
	return prompt.Time.After(t.Failure.Time) && prompt.Time.Before(t.Retry.Time)
}
