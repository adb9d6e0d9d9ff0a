package hook_test

import (
	"strings"
	"testing"

	"bro-audit/internal/hook"
)

func TestAnAnswerIsReadAsTheCLIReadsIt(t *testing.T) {
	own := func(decision, more string) string {
		return `"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + decision + `"` + more + `}`
	}
	deny := own("deny", "")
	var (
		allows   = hook.Answer{Verdict: hook.Allows}
		approves = hook.Answer{Verdict: hook.Allows, Approves: true}
		denies   = hook.Answer{Verdict: hook.Denies}
		fails    = hook.Answer{Verdict: hook.Fails}
		ignored  = hook.Answer{Verdict: hook.Fails, IgnoredDeny: true}
	)
	for _, c := range []struct {
		status int
		out    string
		want   hook.Answer
	}{
		{0, "", allows},
		{0, "all is well", allows},
		{1, "", fails},
		{1, "{}", allows},
		{2, "", denies},
		{2, "{" + own("allow", "") + "}", denies},
		{2, `{"continue":null}`, denies},
		{1, "{" + deny + "}", denies},
		{0, "\ufeff{" + deny + "}\r\n", denies},
		{0, "{" + own("allow", "") + "}", approves},
		{0, `{"decision":"approve"}`, approves},
		{0, "{" + own("ask", "") + "}", hook.Answer{Verdict: hook.Asks}},
		{0, "{" + own("defer", "") + "}", hook.Answer{Verdict: hook.Defers}},
		{0, `{"continue":false}`, hook.Answer{Verdict: hook.Allows, Halts: true}},
		{0, `{"continue":false,` + deny + "}", hook.Answer{Verdict: hook.Denies, Halts: true}},
		{0, `{"decision":"block",` + own("allow", "") + "}", denies},
		{0, `{"decision":"approve",` + deny + "}", denies},
		{0, `{"decision":"block","hookSpecificOutput":{"hookEventName":"PostToolUse"}}`, denies},
		{0, `{"decision":"block","hookSpecificOutput":{}}`, ignored},
		{0, `{"decision":"block","hookSpecificOutput":null}`, ignored},
		{0, `{"decision":"deny"}`, ignored},
		{0, `{"Decision":"block"}`, ignored},
		{0, `{"permissionDecision":"deny"}`, ignored},
		{0, `{"hookSpecificOutput":{"permissionDecision":"deny"}}`, ignored},
		{0, `{"hookSpecificOutput":{"hookEventName":"Stop","permissionDecision":"deny"}}`, ignored},
		{0, "noise\n{" + deny + "}", ignored},
		{0, "{" + deny + "}\nnoise", ignored},
		{0, `{"async":true,` + deny + "}", ignored},
		{0, `{"async":null,"unknown":null,` + deny + "}", denies},
		{0, `{"continue":"yes",` + deny + "}", ignored},
		{0, `{"stopReason":null,` + deny + "}", ignored},
		{0, `{"suppressOutput":1,` + deny + "}", ignored},
		{0, `{"systemMessage":3,` + deny + "}", ignored},
		{0, `{"terminalSequence":4,` + deny + "}", ignored},
		{0, `{"reason":null,` + deny + "}", ignored},
		{0, `{"decision":"",` + deny + "}", ignored},
		{0, "{" + own("deny", `,"additionalContext":null`) + "}", ignored},
		{0, "{" + own("deny", `,"permissionDecisionReason":null`) + "}", ignored},
		{0, "{" + own("deny", `,"updatedInput":[]`) + "}", ignored},
		{0, "{" + own("deny", `,"updatedInput":{}`) + "}", denies},
		{0, "{" + own("", "") + "}", fails},
		{0, `{"continue":true,`, fails},
		{0, `{"systemMessage":"say \"decision\":\"block\" to refuse"}`, allows},
	} {
		got := hook.ReadAnswer(c.status, c.out, "")
		got.Reason = ""
		if got != c.want {
			t.Errorf("exit %d with %s: got %+v, want %+v", c.status, c.out, got, c.want)
		}
	}
}

func TestAnAnswerHasItsReason(t *testing.T) {
	for _, c := range []struct {
		status               int
		stdout, stderr, want string
	}{
		{2, "", "Not here.\n", "Not here."},
		{2, `{"decision":"block","reason":"Not now."}`, "", "Not now."},
		{0, `{"continue":false,"stopReason":"Enough."}`, "", "Enough."},
		{127, "", "guard: not found", "exit 127: guard: not found"},
		{0, `{"decision":"block","reason":null}`, "", "reason is null"},
		{0, `{"permissionDecision":"deny"}`, "", "its deny is ignored"},
	} {
		if got := hook.ReadAnswer(c.status, c.stdout, c.stderr).Reason; !strings.Contains(got, c.want) {
			t.Errorf("exit %d with %s: the reason is %q, want %q", c.status, c.stdout, got, c.want)
		}
	}
}
