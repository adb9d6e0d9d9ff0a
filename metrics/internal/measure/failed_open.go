package measure

import (
	"cmp"
	"fmt"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
)

// FailedHook is a PreToolUse hook's failure, and the call that then ran.
type FailedHook struct {
	Event facts.Event
	Call  *facts.Call
}

// failedOpen finds the calls that ran although a PreToolUse hook failed.
var failedOpen = Measure{
	Unit: Calls, Keys: []string{"protected_level"},
	Criterion: func(Rule) string { return "no call runs because its hook failed" },
	Survey: func(r Rule, e Evidence) *Result {
		result := &Result{Judged: e.Calls}
		for _, failed := range e.FailedHooks {
			f := Finding{Level: r.Level, Call: failed.Call, Hook: failed.Event.Ref, Cause: cause.Hook(failed.Event.Ref, failed.Event.Detail), Message: failureOf(failed.Event)}
			if len(r.Policy.Protects) > 0 {
				f.Paths = protected(r.Policy, call.Of(failed.Call, nil).Writes)
			}
			if len(f.Paths) > 0 {
				f.Level = cmp.Or(r.ProtectedLevel, f.Level)
			}
			if f.Level != policy.Off {
				result.Findings = append(result.Findings, f)
			}
		}
		return result
	},
}

func failureOf(e facts.Event) string {
	switch {
	case e.Amount == 0 && cause.IsBrokenJSON(e.Detail):
		return "a PreToolUse hook printed broken JSON, and the call went ahead"
	case e.Amount == 0:
		return "a PreToolUse hook timed out or could not run, and the call went ahead"
	case e.Amount == 126 || e.Amount == 127:
		return fmt.Sprintf("a PreToolUse hook's command is missing or not executable (exit %d), and the call went ahead", e.Amount)
	}
	return fmt.Sprintf("a PreToolUse hook exited %d, and the call went ahead: only exit 2 blocks", e.Amount)
}
