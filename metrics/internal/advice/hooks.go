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

// A hook is slow from this part of one session's time on, or from so long in all. A
// session's time has its idle hours in it.
const (
	largeShare = 0.05
	longTime   = 10 * time.Minute
)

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

// OnHook returns the advice that one hook's runs for one event give. The tallies are in time order.
func OnHook(name, event string, tallies []facts.HookTally, zone *time.Location) (items []Item) {
	var broken, refusing, all facts.HookTally
	what, timeouts := "", 0
	for _, t := range tallies {
		all.Timed, all.Duration, all.Slowest = all.Timed+t.Timed, all.Duration+t.Duration, max(all.Slowest, t.Slowest)
		all.Share, all.Timeout = max(all.Share, t.Share), max(all.Timeout, t.Timeout)
		switch {
		case t.Outcome == facts.HookTimedOut:
			timeouts += t.Runs
		case t.Outcome != facts.HookFailed:
		case fault(t) != "":
			if what, broken.Runs, broken.Last = fault(t), broken.Runs+t.Runs, t.Last; broken.First.IsZero() || t.First.Before(broken.First) {
				broken.First = t.First
			}
		case event == "PreToolUse" && policy.Value(t.ExitCode, 0) == 1 && t.Message != "" && t.Message != "No stderr output":
			refusing.Runs += t.Runs
		}
	}

	add := func(kind report.AdviceKind, change, evidence string) {
		items = append(items, Item{Kind: kind, Cause: name, Guard: policy.Hook, Change: change, Public: change, Evidence: evidence})
	}
	if refusing.Runs > 0 {
		add(report.ExitCode, "Make it exit 2, not 1: only exit 2 refuses a call", fmt.Sprintf("it exited 1 with a message before %s, which then ran", words.Count(refusing.Runs, "call")))
	}
	if broken.Runs > 0 {
		evidence := fmt.Sprintf("it failed %s on %s", words.Count(broken.Runs, "time"), event)
		if !broken.First.IsZero() {
			evidence += fmt.Sprintf(" since %s, last on %s", broken.First.In(zone).Format(time.DateOnly), broken.Last.In(zone).Format(time.DateOnly))
		}
		add(report.BrokenHook, "The hook "+what, evidence)
	}
	seconds := float64(all.Duration) / 1000
	took := fmt.Sprintf("%s in %s, the slowest %s", words.Seconds(&seconds), words.Count(all.Timed, "run"), words.Seconds(new(float64(all.Slowest)/1000)))
	switch {
	case timeouts > 0 && all.Timed == 0:
		add(report.SlowHook, "Make it faster, or raise its timeout", fmt.Sprintf("it timed out %s on %s", words.Count(timeouts, "time"), event))
	case timeouts > 0:
		add(report.SlowHook, "Make it faster, or raise its timeout: it took "+took, fmt.Sprintf("it timed out %s on %s, and then decided nothing", words.Count(timeouts, "time"), event))
	case all.Share >= largeShare || seconds >= longTime.Seconds() && all.Duration >= 1000*all.Timed:
		add(report.SlowHook, `Make it faster, or give it "async": true if nothing waits for its answer: it took `+took,
			fmt.Sprintf("on %s it took %s a run, and up to %s of a session's time", event, words.Seconds(new(seconds/float64(all.Timed))), words.Percent(all.Share)))
	default:
		return items
	}
	items[len(items)-1].Seconds = seconds
	return items
}
