package hook_test

import (
	"testing"

	"bro-audit/internal/hook"
)

// Each answer was given to CLI 2.1.358, which did as is wanted here.
func TestAnAnswerIsReadAsTheCLIReadsIt(t *testing.T) {
	own := func(decision string) string {
		return `"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + decision + `"}`
	}
	for _, c := range []struct {
		status int
		out    string
		want   hook.Verdict
	}{
		{0, "", hook.Allows},
		{1, "", hook.Fails},
		{2, "{" + own("allow") + "}", hook.Denies},
		{1, "{" + own("deny") + "}", hook.Denies},
		{0, "{" + own("ask") + "}", hook.Asks},
		{0, `{"decision":"block",` + own("allow") + "}", hook.Denies},
		{0, `{"decision":"deny"}`, hook.Fails},
		{0, `{"hookSpecificOutput":{"permissionDecision":"deny"}}`, hook.Fails},
		{0, `{"permissionDecision":"deny"}`, hook.Allows},
		{0, "noise\n{" + own("deny") + "}", hook.Allows},
		{0, "{" + own("deny") + "}\nnoise", hook.Fails},
		{0, `{"continue":true,`, hook.Fails},
	} {
		if got, _ := hook.Interpret(c.status, []byte(c.out), nil); got != c.want {
			t.Errorf("exit %d with %s: got %s, want %s", c.status, c.out, got, c.want)
		}
	}
}

func TestAMatcherOfNamesMatchesWholeNames(t *testing.T) {
	for matcher, want := range map[string]bool{"": true, "*": true, "Edit": false, "Write|NotebookEdit": true, "Edit$": true, "^Edit": false} {
		if matches, err := hook.Matcher(matcher); err != nil || matches("NotebookEdit") != want {
			t.Errorf("%q: want %t; %v", matcher, want, err)
		}
	}
}
