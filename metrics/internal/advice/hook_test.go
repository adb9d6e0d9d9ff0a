package advice

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/report"
)

func hookOn(event string, tallies ...facts.HookTally) Hook {
	return Hook{Hook: report.Hook{Hook: "sync.sh", Event: event, Command: "./sync.sh"}, Tallies: tallies}
}

// waitedFor returns a hook that sessions waited for, and for some of those seconds alone.
func waitedFor(event string, firings int, waited, alone float64) Hook {
	h := hookOn(event)
	h.Lines = []bill.Line{{
		Kind:   report.BillHookTime,
		Charge: report.Charge{Count: firings, Seconds: &waited}, Avoidable: report.Charge{Count: firings, Seconds: &alone},
	}}
	return h
}

func failure(status int, message string) facts.HookTally {
	return facts.HookTally{Command: "./sync.sh", Outcome: facts.HookFailed, ExitCode: &status, Runs: 2, Message: message}
}

func kindsFor(h Hook) string {
	kinds := []report.AdviceKind{}
	for _, item := range OnHook(h, time.UTC) {
		kinds = append(kinds, item.Kind)
	}
	return fmt.Sprint(kinds)
}

func TestAHookHasOneItemOfAKind(t *testing.T) {
	missing := failure(127, "")
	onBoth := slices.Concat(OnHook(hookOn("Stop", missing), time.UTC), OnHook(hookOn("PreToolUse", missing), time.UTC))
	item := only(t, Give(Evidence{OnHooks: onBoth}))
	expect(t, "evidence", item.Evidence, "it failed 2 times on Stop (exit 127); it failed 2 times on PreToolUse (exit 127)")
	expectIn(t, "change", item.Change, "sync.sh is missing")

	onBoth = slices.Concat(OnHook(waitedFor("PreToolUse", 9, 90, 90), time.UTC), OnHook(waitedFor("Stop", 9, 200, 150), time.UTC))
	item = only(t, Give(Evidence{OnHooks: onBoth}))
	expect(t, "saving", fmt.Sprint(*item.Seconds), "240")
	expectIn(t, "change", item.Change, `Give the Stop hook sync.sh "async"`)
	expectIn(t, "change", item.Change, "Make the PreToolUse hook sync.sh faster")
}

func TestExitTwoIsOnlyForAHookThatMeansToRefuse(t *testing.T) {
	for message, want := range map[string]string{
		"Use the tool.":                                        "[exit_code]",
		"Error: do not edit .env":                              "[exit_code]",
		"Cannot push to main: open a pull request":             "[exit_code]",
		"No stderr output":                                     "[broken_hook]",
		"Traceback (most recent call last):":                   "[broken_hook]",
		"./sync.sh: line 9: OWNER: unbound variable":           "[broken_hook]",
		"/h/a.js:3\nboom\n    at main (/h/a.js:3:9)":           "[broken_hook]",
		"a.rb:4:in 'fetch': key not found":                     "[broken_hook]",
		"jq: error (at <stdin>:1): Cannot index string":        "[broken_hook]",
		"failed to write state file":                           "[broken_hook]",
		"/bin/sh: fork: Resource temporarily unavailable":      "[]",
		"thread 'main' panicked at src/main.rs:2:5: no config": "[broken_hook]",
	} {
		expect(t, message, kindsFor(hookOn("PreToolUse", failure(1, message))), want)
	}
	expect(t, "after the call", kindsFor(hookOn("PostToolUse", failure(1, "Use the tool."))), "[]")
	both := hookOn("PreToolUse", failure(1, "Use the tool."), failure(1, "KeyError: 'command'"))
	expect(t, "a hook that also crashes", kindsFor(both), "[broken_hook]")
}

func TestEveryFlawHasItsRemedy(t *testing.T) {
	for flaw, want := range map[facts.HookFlaw]string{
		facts.CannotOpen: "CLAUDE_PROJECT_DIR", facts.Crashed: "crashes", facts.RejectedAnswer: "rejects",
		facts.IgnoredDeny: "ignores", facts.NoDecision: "no decision",
	} {
		h := hookOn("PreToolUse", facts.HookTally{Outcome: facts.HookFailed, Runs: 1, Flaw: flaw})
		expectIn(t, string(flaw), only(t, OnHook(h, time.UTC)).Change, want)
	}
}

func TestWhichWaitsAreLong(t *testing.T) {
	for _, c := range []struct {
		firings int
		waited  float64
		want    string
	}{
		{6, 30, "[slow_hook]"}, {7, 30, "[]"}, {1, 29, "[]"},
		{120, 120, "[slow_hook]"}, {121, 120, "[]"},
		{9000, 600, "[slow_hook]"}, {9000, 599, "[]"},
	} {
		expect(t, fmt.Sprint(c), kindsFor(waitedFor("Stop", c.firings, c.waited, c.waited)), c.want)
	}
}

func TestAHookWhoseAnswerIsNeededStaysInTheWay(t *testing.T) {
	injects := bill.Line{Kind: report.BillInjected, Charge: report.Charge{Count: 1}}
	for name, change := range map[string]func(*Hook){
		"":                     func(*Hook) {},
		"it refuses":           func(h *Hook) { h.Blocks = 1 },
		"it objects":           func(h *Hook) { h.Objections = 1 },
		"it adds context":      func(h *Hook) { h.Lines = append(h.Lines, injects) },
		"it may have answered": func(h *Hook) { h.MayAnswer = true },
		"it guards":            func(h *Hook) { h.Event, h.Timeouts = "PreToolUse", 1 },
		"it is a prompt":       func(h *Hook) { h.Command = "prompt-12ab34" },
		"it is an address":     func(h *Hook) { h.Command = "http://localhost:80/stop" },
	} {
		h := waitedFor("Stop", 10, 600, 600)
		change(&h)
		isToldAsync := strings.Contains(only(t, OnHook(h, time.UTC)).Change, "async")
		expect(t, name, fmt.Sprint(isToldAsync), fmt.Sprint(name == ""))
	}
}

func TestABrokenHookIsDatedFromItsFirstFailure(t *testing.T) {
	on := func(day int) facts.HookTally {
		tally := failure(127, "")
		tally.First = time.Date(2026, 5, day, 0, 0, 0, 0, time.UTC)
		tally.Last = tally.First
		return tally
	}
	item := only(t, OnHook(hookOn("Stop", on(3), on(1), on(9)), time.UTC))
	expectIn(t, "evidence", item.Evidence, "since 2026-05-01, last on 2026-05-09")
}

func TestOnlyAHookThatTimedOutIsToldOfItsTimeout(t *testing.T) {
	h := waitedFor("PreToolUse", 10, 600, 600)
	expectIn(t, "a slow guard", only(t, OnHook(h, time.UTC)).Change, "or run it less often")
	h.Timeouts = 1
	expectIn(t, "one that timed out", only(t, OnHook(h, time.UTC)).Change, "raise its timeout")
}
