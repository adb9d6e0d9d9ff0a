package advice

import (
	"fmt"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// brokenHook advises on a hook that is missing, crashes, or gives an answer that the CLI cannot use.
func brokenHook(h hookRuns) (item report.Advice, ok bool) {
	var latest facts.HookTally
	var since time.Time
	runs := 0
	for _, t := range h.tallies {
		if t.Outcome != facts.HookFailed || fault(t) == "" {
			continue
		}
		latest = t
		runs += t.Runs
		if since.IsZero() || t.First.Before(since) {
			since = t.First
		}
	}
	evidence := fmt.Sprintf("it failed %s on %s", words.Count(runs, "time"), h.event)
	if !since.IsZero() {
		evidence += fmt.Sprintf(" since %s, last on %s", since.In(h.zone).Format(time.DateOnly), latest.Last.In(h.zone).Format(time.DateOnly))
	}
	return report.Advice{Kind: report.BrokenHook, Change: fmt.Sprintf("The hook %s %s", h.name, fault(latest)), Evidence: evidence}, runs > 0
}

var crash = lazy.Regexp(`Traceback \(most recent|Cannot find module|No such file or directory|command not found|^panic: |(Syntax|Type|Reference)Error`)

// fault returns what is wrong with a hook that failed so, or "" if it only says no in the wrong way.
func fault(t facts.HookTally) string {
	switch status := policy.Value(t.ExitCode, 0); {
	case status == 127:
		return "is missing (exit 127): restore it, mend its path, or remove it from the settings"
	case status == 126:
		return "is not executable (exit 126): run chmod +x on it"
	case cause.IsBrokenJSON(t.Message):
		return "prints broken JSON: build its answer with a JSON encoder, such as jq -n"
	case crash().MatchString(t.Message):
		return fmt.Sprintf("crashes (exit %d): run it by hand, and mend what it says", status)
	}
	return ""
}
