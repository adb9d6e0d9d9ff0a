package advice

import (
	"fmt"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// exitCode advises on a PreToolUse hook that says no with exit 1, which lets the call run.
func exitCode(h hookRuns) (item report.Advice, ok bool) {
	calls := 0
	for _, t := range h.tallies {
		hasMessage := t.Message != "" && t.Message != "No stderr output"
		if t.Outcome == facts.HookFailed && policy.Value(t.ExitCode, 0) == 1 && hasMessage && fault(t) == "" {
			calls += t.Runs
		}
	}
	return report.Advice{
		Kind:     report.ExitCode,
		Change:   fmt.Sprintf(`Make the hook %s exit 2, not 1, to refuse a call. To only warn, make it exit 0 and print a "systemMessage".`, h.name),
		Evidence: fmt.Sprintf("it exited 1 with a message before %s, which then ran", words.Count(calls, "call")),
	}, calls > 0 && h.event == "PreToolUse"
}
