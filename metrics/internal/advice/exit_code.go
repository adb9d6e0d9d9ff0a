package advice

import (
	"fmt"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// exitCode advises on a PreToolUse hook that says no with exit 1, which lets the call run.
// A hook that also crashes must be mended first, since with exit 2 each crash could refuse a call.
func exitCode(h Hook) (item report.Advice, ok bool) {
	calls := 0
	for _, t := range h.Tallies {
		if t.Outcome != facts.HookFailed {
			continue
		}
		switch faultOf(t) {
		case crashes, errs:
			return item, false
		case saysNo:
			calls += t.Runs
		default:
		}
	}
	return report.Advice{
		Kind: report.ExitCode,
		Change: fmt.Sprintf(`Make the %s exit 2, not 1, to refuse a call. To only warn, make it exit 0 and print a "systemMessage".`,
			h.title()),
		Evidence: fmt.Sprintf("it exited 1 with a message before %s, which then ran", words.Count(calls, "call")),
	}, calls > 0 && h.Event == "PreToolUse"
}
