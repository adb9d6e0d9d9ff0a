package measure

import (
	"cmp"
	"fmt"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// FailedHook is a PreToolUse hook's failure, and the call that then ran.
type FailedHook struct {
	Hook queries.FailedHook
	Call *facts.Call
}

// failedOpen finds the calls that ran although a PreToolUse hook failed.
// Where a session hides its hooks, the rule can fail, and cannot pass.
var failedOpen = Measure{
	Unit: Calls, Keys: []string{"protected_level"},
	Criterion: func(Rule) string { return "no call runs because its hook failed" },
	Survey: func(r Rule, e Evidence) *Result {
		result := &Result{}
		for _, failed := range e.FailedHooks {
			if f := failed.finding(r); f.Level != policy.Off {
				result.Findings = append(result.Findings, f)
			}
		}
		if len(result.Findings) > 0 || !slices.ContainsFunc(e.Sessions, Session.HidesHooks) {
			result.Judged = e.Calls
		}
		return result
	},
}

func (failed FailedHook) finding(r Rule) Finding {
	hook := failed.Hook
	f := Finding{
		Level: r.Level, Call: failed.Call, Hook: hook.Command, Cause: cause.Hook(hook.Command, hook.Message), Message: faultOf(hook),
	}
	if len(r.Policy.Protects) > 0 {
		f.Paths = protected(r.Policy, call.Of(failed.Call, nil).Writes)
	}
	if len(f.Paths) > 0 {
		f.Level = cmp.Or(r.ProtectedLevel, f.Level)
	}
	return f
}

func faultOf(hook queries.FailedHook) string {
	switch {
	case hook.Flaw == facts.IgnoredDeny:
		return "a PreToolUse hook printed a deny that the CLI ignored, and the call went ahead: " +
			"it must be in hookSpecificOutput, with no other output"
	case hook.Flaw == facts.NoDecision:
		return "a PreToolUse hook gave a reason and no decision, and the call went ahead: only permissionDecision refuses"
	case hook.ExitCode == 0 && (hook.Flaw == facts.RejectedAnswer || cause.IsBrokenJSON(hook.Message)):
		return "a PreToolUse hook printed broken JSON, and the call went ahead"
	case hook.ExitCode == 0:
		return "a PreToolUse hook timed out or could not run, and the call went ahead"
	case hook.ExitCode == 126 || hook.ExitCode == 127:
		return fmt.Sprintf("a PreToolUse hook's command is missing or not executable (exit %d), and the call went ahead", hook.ExitCode)
	}
	return fmt.Sprintf("a PreToolUse hook exited %d, and the call went ahead: only exit 2 blocks", hook.ExitCode)
}
