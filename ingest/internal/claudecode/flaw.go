package claudecode

import (
	"path"
	"regexp"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/internal/lazy"
)

// This file finds the hooks that failed though the CLI does not say so, or does not say why.

// exitTwoFlaws are the failures with which a program exits 2, as a hook does to refuse or to object.
// A group has the file that the message is about. That must be the hook's own, since a hook may quote a linter.
var exitTwoFlaws = []struct {
	flaw    facts.HookFlaw
	message func() *regexp.Regexp
}{
	{facts.CannotOpen, lazy.Regexp(`^[^\n]*[Pp]ython[\w.]*: can't open file '([^'\n]+)'`)},
	{facts.CannotOpen, lazy.Regexp(`^\S*sh: (?:\d+: )?(?:cannot|[Cc]an't) open ([^:\n]+)`)},
	{facts.CannotOpen, lazy.Regexp(`^Can't open perl script "([^"\n]+)"`)},
	{facts.CannotOpen, lazy.Regexp("^error: Failed to spawn: `([^`\n]+)`")},
	{facts.Crashed, lazy.Regexp(`^\S*sh: (?:-c: line )?\d+: (?:[Ss]yntax error|unexpected EOF)`)},
	{facts.Crashed, lazy.Regexp(`^([^:\n]+): (?:line )?\d+: (?:[Ss]yntax error|unexpected EOF)`)},
	{facts.Crashed, lazy.Regexp(`^([^:\n]+): \d+: (?:Bad substitution|\w+: parameter not set|set: Illegal option)`)},
	{facts.Crashed, lazy.Regexp(`^usage: (\S+)(?s:.*): error: `)},
	{facts.Crashed, lazy.Regexp(`^panic: .*\n(?s:.*)goroutine \d+ \[`)},
}

// exitTwoFlaw returns what is wrong with a hook that exited 2 with a message, or "" if it meant to.
func exitTwoFlaw(command, message string) facts.HookFlaw {
	for _, known := range exitTwoFlaws {
		m := known.message().FindStringSubmatch(clip(message, maxErrorText))
		if m == nil {
			continue
		}
		if len(m) == 1 || command == "" || strings.Contains(command, path.Base(strings.ReplaceAll(m[1], `\`, "/"))) {
			return known.flaw
		}
	}
	return ""
}

// cutCommand splits "[command]: message". The command can itself hold a bracket.
func cutCommand(text string) (command, message string) {
	if command, message, ok := strings.Cut(text, "]: "); ok && strings.HasPrefix(command, "[") {
		return command[1:], message
	}
	return "", text
}

var rejectedAnswer = lazy.Regexp(`^(Hook output looks like a JSON object|(Hook )?JSON (output )?validation failed)`)

// findFlaw corrects the outcome that the CLI gave a run.
func (h *trace) findFlaw() {
	switch {
	case h.Outcome == facts.HookFailed && rejectedAnswer().MatchString(h.Message):
		h.Flaw = facts.RejectedAnswer
	case h.Outcome == facts.HookObjected:
		_, message := cutCommand(h.Message)
		if flaw := exitTwoFlaw(h.Command, message); flaw != "" {
			h.fail(flaw, message)
			h.ExitCode = new(2)
		}
	case h.Outcome == facts.HookSucceeded && h.Event == "PreToolUse" && h.stdout != "":
		answer := hook.ReadAnswer(0, h.stdout, "")
		if answer.IgnoredDeny {
			h.fail(facts.IgnoredDeny, answer.Reason)
		} else if answer.Verdict == hook.Allows && !answer.Approves && !answer.Halts && givesReason(raw(h.stdout)) {
			h.fail(facts.NoDecision, "its JSON gives a reason, but no decision that the CLI knows")
		}
	}
}

func (h *trace) fail(flaw facts.HookFlaw, message string) {
	h.Outcome, h.Flaw, h.Message = facts.HookFailed, flaw, message
}

func givesReason(answer raw) bool {
	for _, object := range []raw{answer, rawMember(answer, "hookSpecificOutput")} {
		if member(object, "reason") != "" || member(object, "permissionDecisionReason") != "" {
			return true
		}
	}
	return false
}

// brokenRefusal notes a PreToolUse hook that refused a call only by crashing. The call did not run, so it has not failed open.
func (d *Decoder) brokenRefusal(t *thread, r *record, e facts.Error) {
	_, said, ok := strings.Cut(e.Text, " hook error: ")
	if !ok || !strings.HasPrefix(e.Text, "PreToolUse:") {
		return
	}
	h := trace{HookRun: facts.HookRun{CallKey: e.CallKey, Event: "PreToolUse", Outcome: facts.HookObjected}, firingID: e.ToolUseID}
	h.Command, h.Message = cutCommand(said)
	h.findFlaw()
	if h.Command != "" && h.Flaw != "" {
		d.hookRun(t, r, h)
	}
}
