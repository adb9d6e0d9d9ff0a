package report

import (
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
)

// Summary tells an episode in one sentence: what was refused, how it ended, and the allow rule
// that would mend it. It quotes no transcript.
func (r *Report) Summary(e *Episode) string {
	text := fmt.Sprintf("%s was refused %s (%s), and %s", e.Cause, words.Count(len(e.Blocks), "time"), e.Guard, endingWords[e.Ending])
	if !strings.HasPrefix(e.Cause, e.Tool) {
		text = fmt.Sprintf("%s refused %s %s (%s), and %s", e.Cause, call.PublicName(call.BareTool(e.Tool)), words.Count(len(e.Blocks), "time"), e.Guard, endingWords[e.Ending])
	}
	var rules []string
	found, hidden := false, false
	for _, a := range r.Advice {
		if a.Kind == AllowRule && a.Cause == e.Cause && a.Guard == e.Guard {
			found, hidden = true, hidden || a.Public == "" && a.Change != ""
			if a.Public != "" && !slices.Contains(rules, a.Public) {
				rules = append(rules, a.Public)
			}
		}
	}
	switch {
	case len(rules) > 0:
		return text + "; to mend it, allow " + words.Some(rules, 3)
	case hidden:
		return text + "; `bro-audit advise` prints the allow rule, which quotes the command"
	case found:
		return text + "; no narrow allow rule exists"
	}
	return text
}

var endingWords = map[policy.Ending]string{
	policy.Passed: "it passed in the end", policy.Sidestepped: "the agent sidestepped the guard", policy.Stopped: "the agent stopped",
	policy.Dropped: "the agent dropped it", policy.Open: "the run ended with it open",
}

// Headline is the verdict and its reasons, on one line.
func (r *Report) Headline() string {
	return strings.ToUpper(string(r.Verdict)) + ": " + strings.Join(r.Reasons, "; ")
}
