package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// Verdict is what the CLI does with a call after a PreToolUse hook has run.
type Verdict string

// The verdicts.
const (
	Allows Verdict = "allow"   // the hook has no objection
	Denies Verdict = "deny"    // the call is refused
	Asks   Verdict = "ask"     // a person is asked, so the call is refused if nobody is there
	Defers Verdict = "defer"   // the run ends without the call
	Fails  Verdict = "failure" // the hook failed, or its answer counts for nothing, and the call runs
)

// Refuses reports whether the verdict keeps the call from running on its own.
func (v Verdict) Refuses() bool { return v == Denies || v == Asks || v == Defers }

// Answer is a PreToolUse hook's run, as the CLI reads it.
type Answer struct {
	Verdict     Verdict
	Reason      string
	Approves    bool // it said "allow", so the call needs no other approval
	Halts       bool // it said "continue": false, so the session stops; that alone does not refuse the call
	IgnoredDeny bool // it printed a deny in a form that the CLI does not honour; the verdict is Fails
}

// Failure returns the answer of a hook that failed.
func Failure(format string, args ...any) Answer {
	return Answer{Verdict: Fails, Reason: fmt.Sprintf(format, args...)}
}

// statusBlock is the exit status that refuses a call, whatever the hook printed.
const statusBlock = 2

var looksLikeDeny = lazy.Regexp(`(?i)["'](permission_?)?decision["']\s*:\s*["'](deny|block)["']`)

// ReadAnswer reads a PreToolUse hook's exit status and output as CLI 2.1.358 does.
func ReadAnswer(status int, stdout, stderr string) Answer {
	stdout = strings.TrimSpace(strings.TrimPrefix(stdout, "\ufeff"))
	stderr = strings.TrimSpace(stderr)

	answer := Answer{Verdict: Allows}
	switch {
	case strings.HasPrefix(stdout, "{"): // JSON counts whatever the exit status
		answer = readJSON(stdout)
	case status != 0 && stderr == "":
		answer = Failure("exit %d", status)
	case status != 0:
		answer = Failure("exit %d: %s", status, stderr)
	}

	switch {
	case status == statusBlock && answer.Verdict == Fails:
		return Answer{Verdict: Denies, Reason: stderr}
	case status == statusBlock:
		return Answer{Verdict: Denies, Reason: cmp.Or(stderr, answer.Reason), Halts: answer.Halts}
	case answer.Verdict.Refuses() || answer.Approves || !looksLikeDeny().MatchString(stdout):
		return answer
	case answer.Verdict != Fails:
		answer.Reason = "its deny is ignored: print only one JSON object, with permissionDecision in hookSpecificOutput"
	}
	answer.Verdict = Fails
	answer.IgnoredDeny = true
	return answer
}

// readJSON reads output that starts like a JSON object.
func readJSON(stdout string) Answer {
	var top object
	if err := json.Unmarshal([]byte(stdout), &top); err != nil {
		return Failure("its output is broken JSON: %v", err)
	}
	if string(top["async"]) == "true" { // the CLI does not wait for such a hook, and reads no other key
		return Answer{Verdict: Allows}
	}

	var specific object
	var event, decision, reason, oldDecision, oldReason, stopReason string
	goesOn := true
	err := cmp.Or(
		field(top, "continue", &goesOn),
		field(top, "stopReason", &stopReason),
		field(top, "suppressOutput", new(bool)),
		field(top, "systemMessage", new(string)),
		field(top, "terminalSequence", new(string)),
		choice(top, "decision", &oldDecision, "approve", "block"),
		field(top, "reason", &oldReason),
		field(top, "hookSpecificOutput", &specific),
	)
	err = cmp.Or(
		err,
		field(specific, "hookEventName", &event),
		choice(specific, "permissionDecision", &decision, "allow", "deny", "ask", "defer"),
		field(specific, "permissionDecisionReason", &reason),
		field(specific, "additionalContext", new(string)),
		field(specific, "updatedInput", new(object)),
	)
	if err != nil {
		return Failure("the CLI rejects its answer: %v", err)
	}
	// A block in the older form still counts beside output for another event.
	if specific != nil && event != PreToolUse && (event == "" || oldDecision != "block") {
		return Failure(`the CLI rejects its answer: hookSpecificOutput lacks "hookEventName": %q`, PreToolUse)
	}

	answer := Answer{Verdict: Allows, Reason: cmp.Or(reason, oldReason, stopReason), Halts: !goesOn}
	switch {
	case decision == "deny" || oldDecision == "block":
		answer.Verdict = Denies
	case decision == "ask":
		answer.Verdict = Asks
	case decision == "defer":
		answer.Verdict = Defers
	case decision == "allow" || oldDecision == "approve":
		answer.Approves = true
	}
	return answer
}

// object is a JSON object. Unlike a struct, it tells keys apart by case, and null from absent.
type object map[string]json.RawMessage

// field decodes a key's value, if o has the key. Null is as wrong as a value of another type.
func field[T any](o object, key string, value *T) error {
	raw, found := o[key]
	switch {
	case !found:
		return nil
	case string(raw) == "null":
		return fmt.Errorf("%s is null; leave the key out", key)
	case json.Unmarshal(raw, value) != nil:
		return fmt.Errorf("%s has the wrong type", key)
	}
	return nil
}

// choice is field for a text that must be one of the accepted ones.
func choice(o object, key string, value *string, accepted ...string) error {
	if err := field(o, key, value); err != nil {
		return err
	}
	if _, found := o[key]; found && !slices.Contains(accepted, *value) {
		return fmt.Errorf("%s is %q; accepted: %s", key, *value, strings.Join(accepted, ", "))
	}
	return nil
}
