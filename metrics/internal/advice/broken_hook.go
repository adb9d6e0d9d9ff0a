package advice

import (
	"fmt"
	"slices"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// brokenHook advises on a hook that is missing, crashes, or gives an answer that the CLI cannot use.
// Of several faults it tells the latest.
func brokenHook(h Hook, zone *time.Location) (item report.Advice, ok bool) {
	var latest facts.HookTally
	var since time.Time
	runs := 0
	for _, t := range h.Tallies {
		if t.Outcome != facts.HookFailed || remedies[faultOf(t)] == "" {
			continue
		}
		latest = t
		runs += t.Runs
		if since.IsZero() || t.First.Before(since) {
			since = t.First
		}
	}
	// A hook that guards nothing can have a rare mishap.
	isMishap := runs == 1 && h.TimedRuns >= 20 && faultOf(latest) == errs && !slices.Contains(decidingEvents, h.Event)
	if runs == 0 || isMishap {
		return item, false
	}

	evidence := fmt.Sprintf("it failed %s on %s", words.Count(runs, "time"), h.Event)
	if status := policy.Value(latest.ExitCode, 0); status != 0 {
		evidence += fmt.Sprintf(" (exit %d)", status)
	}
	first, last := since.In(zone).Format(time.DateOnly), latest.Last.In(zone).Format(time.DateOnly)
	if !since.IsZero() {
		evidence += " since " + first
	}
	if !since.IsZero() && last != first {
		evidence += ", last on " + last
	}
	workedLater := func(t facts.HookTally) bool {
		return t.Outcome == facts.HookSucceeded && t.Last.Sub(latest.Last) > time.Second
	}
	if h.Command != "" && slices.ContainsFunc(h.Tallies, workedLater) {
		evidence += ", and has worked after that"
	}
	change := fmt.Sprintf("The %s %s.", h.title(), remedies[faultOf(latest)])
	return report.Advice{Kind: report.BrokenHook, Change: change, Evidence: evidence}, true
}

// fault is why a hook failed.
type fault int

const (
	unknownFault fault = iota // or none of the hook's own
	saysNo                    // with exit 1 and a message of its own
	missing
	notExecutable
	cannotOpen
	crashes
	errs // it could not do its job, and says so
	failsSilently
	brokenJSON
	ignoredDeny
	noDecision
)

// remedies has what to say of each fault that makes a hook broken.
var remedies = map[fault]string{
	missing:       "is missing, or a program that it runs is: restore it, mend its path, or remove it from the settings",
	notExecutable: "is not executable: run chmod +x on it",
	cannotOpen: "cannot be opened, and its interpreter's status then counts as a no: " +
		`restore it, or start its path with "$CLAUDE_PROJECT_DIR" so that it is found after a cd`,
	crashes:       "crashes: run it by hand, and mend what it says",
	errs:          "ends in an error: run it by hand, and mend what it says",
	failsSilently: "fails without a word: run it by hand, and make it exit 0 where all is well",
	brokenJSON:    "prints JSON that the CLI rejects: build its answer with a JSON encoder, such as jq -n, and check its keys",
	ignoredDeny: `prints a deny that the CLI ignores, so the call runs: print only {"hookSpecificOutput": ` +
		`{"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "..."}}`,
	noDecision: `gives a reason but no decision that the CLI knows, so the call runs: ` +
		`set "permissionDecision" to "deny", "ask" or "allow" inside "hookSpecificOutput"`,
}

var flawFaults = map[facts.HookFlaw]fault{
	facts.CannotOpen: cannotOpen, facts.Crashed: crashes, facts.RejectedAnswer: brokenJSON,
	facts.IgnoredDeny: ignoredDeny, facts.NoDecision: noDecision,
}

var (
	// These are the words of a shell, a runtime or a library, where a hook that means to refuse has its own.
	crash = lazy.Regexp(`(?m)Traceback \(most recent|Cannot find module|No such file or directory|command not found` +
		`|^panic: |panicked at |^(Uncaught )?[\w.]+(Error|Exception)( \[\w+\])?: |^\s+at .*:\d+(:\d+)?\)?$|:\d+:in [` + "`" + `']` +
		`|^\S+: (line )?\d+: |^\S+\.go:\d+:\d+: |unbound variable|parameter not set|Segmentation fault|^(jq|sed|awk|grep|cat): |^parse error: ` +
		`| at \S+ line \d+\.$`)
	// Programs start an error so, in lower case.
	programError = lazy.Regexp(`^(fatal: |failed to |unable to |could not )`)
	// The machine was out of processes or memory, which says nothing of the hook.
	overload = lazy.Regexp(`(?i)resource temporarily unavailable|cannot allocate memory|too many open files`)
)

// faultOf returns what is wrong with a hook that failed so.
func faultOf(t facts.HookTally) fault {
	isSilent := t.Message == "" || t.Message == cause.NoMessage
	switch status := policy.Value(t.ExitCode, 0); {
	case t.Flaw != "":
		return flawFaults[t.Flaw]
	case status == 127:
		return missing
	case status == 126:
		return notExecutable
	case cause.IsBrokenJSON(t.Message):
		return brokenJSON
	case overload().MatchString(t.Message):
		return unknownFault
	case crash().MatchString(t.Message):
		return crashes
	case programError().MatchString(t.Message):
		return errs
	case status == 1 && !isSilent:
		return saysNo
	case t.Command == "" || status == 0: // There is nothing to point the reader to.
		return unknownFault
	case isSilent:
		return failsSilently
	}
	return errs
}
