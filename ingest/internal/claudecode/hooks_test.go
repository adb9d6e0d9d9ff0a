package claudecode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bro-audit/fixtures"
	"bro-audit/internal/facts"
)

type object = fixtures.Object

// troubleIn lists each run that did not simply succeed, once, and the calls on which a hook failed open.
func troubleIn(t *testing.T, s *fixtures.Session) string {
	t.Helper()
	b := decodeInPieces(t, s.Say("Done.").Bytes())
	var lines []string
	var seen []int64
	for _, run := range b.Hooks {
		if run.Outcome != facts.HookSucceeded && !slices.Contains(seen, run.Run) {
			seen = append(seen, run.Run)
			name, _, _ := strings.Cut(run.Command, "-")
			lines = append(lines, strings.TrimSpace(fmt.Sprint(name, " ", run.Outcome, " ", run.Flaw)))
		}
	}
	for _, e := range b.Events {
		if e.Kind == facts.HookFailure {
			lines = append(lines, "open")
		}
	}
	return strings.Join(lines, "; ")
}

func TestStopHooks(t *testing.T) {
	stopped := func() *fixtures.Session { return fixtures.NewSession("s").Say("Done.") }
	feedback := func(text string) *fixtures.Session { return stopped().Prompt("Stop hook feedback:\n" + text) }
	summary := func(s *fixtures.Session, field string, texts ...string) *fixtures.Session {
		infos := []object{{"command": "a.sh"}, {"command": "b.sh", "durationMs": 5}, {"command": "Is it?", "promptText": "Is it?", "durationMs": 9}}
		return s.Record("system", object{"subtype": "stop_hook_summary", "toolUseID": "f", "hookInfos": infos, field: texts})
	}
	attachment := func(kind, field string, value any) object {
		return object{"type": kind, "hookEvent": "Stop", "toolUseID": "f", "command": "b.sh", field: value}
	}
	blocking := attachment("hook_blocking_error", "blockingError", object{"blockingError": "No.", "command": "b.sh"})
	failure := attachment("hook_non_blocking_error", "stderr", failurePrefix+"oops")
	context := attachment("hook_success", "stdout", `{"hookSpecificOutput":{"additionalContext":"More."}}`)
	const missing = "[a.sh]: sh: 0: cannot open a.sh: No such file"
	for name, c := range map[string]struct {
		session *fixtures.Session
		want    string
	}{
		"a feedback line alone":   {feedback("[a.sh]: No."), "a.sh objected"},
		"a line and a summary":    {summary(feedback("[a.sh]: No."), "hookErrors", "[a.sh]: No."), "a.sh objected"},
		"the summary first":       {summary(stopped(), "hookErrors", "[a.sh]: No.").Prompt("Stop hook feedback:\n[a.sh]: No."), "a.sh objected"},
		"bare words":              {summary(feedback("No."), "hookErrors", "No."), "a.sh objected"},
		"all three records":       {summary(feedback("No.").Attach(blocking), "hookErrors", "No."), "b.sh objected"},
		"added context":           {summary(stopped().Attach(context), "hookAdditionalContext", "More."), "b.sh objected"},
		"a prompt hook's failure": {summary(stopped(), "hookErrors", "JSON validation failed"), "prompt failed rejected_answer"},
		"a missing script":        {summary(feedback(missing), "hookErrors", missing), "a.sh failed cannot_open"},
		"one fails, one objects": {
			summary(feedback("[a.sh]: No.").Attach(failure), "hookErrors", failurePrefix+"oops", "[a.sh]: No."), "b.sh failed; a.sh objected",
		},
	} {
		if got := troubleIn(t, c.session); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnAnswerThatTheCLIDoesNotHonourFailsOpen(t *testing.T) {
	checkEach(t, func(stdout string) string {
		s := fixtures.NewSession("s").Turn(fixtures.Bash("ls"))
		s.Attach(object{"type": "hook_success", "hookEvent": "PreToolUse", "toolUseID": s.CallID(1), "command": "a.sh", "stdout": stdout})
		return troubleIn(t, s)
	}, map[string]string{
		`{"permissionDecision":"deny"}`:           "a.sh failed ignored_deny; open",
		`{"block":true,"reason":"No."}`:           "a.sh failed no_decision; open",
		`{"decision":"approve","reason":"Fine."}`: "",
		`{}`:   "",
		"fine": "",
	})
}

func TestAHookThatCrashesWithExit2IsBroken(t *testing.T) {
	checkEach(t, func(said string) string {
		return troubleIn(t, fixtures.NewSession("s").Turn(fixtures.Bash("ls").Fails("PreToolUse:Bash hook error: "+said)))
	}, map[string]string{
		"[python3 a.py]: python3: can't open file '/src/a.py': [Errno 2]": "python3 a.py failed cannot_open",
		"[a.sh]: /bin/a.sh: line 4: syntax error near unexpected token":   "a.sh failed crashed",
		"[a.sh]: deploy.sh: line 4: syntax error near unexpected token":   "",
		"[a.sh]: Not on main.": "",
	})
}

func TestInjectedContextGoesToTheHookThatOfferedIt(t *testing.T) {
	runs := decodeInPieces(t, fixtures.Eventful().Bytes()).Hooks
	if got := runs[1]; got.Command != "remind.sh" || got.Injected != len("Mind the oven.") || got.Firing != runs[0].Firing {
		t.Errorf("got %+v after %+v", got, runs[0])
	}
}

func TestHowARunEnded(t *testing.T) {
	stream := func(result object) *fixtures.Session { return fixtures.NewStream("s").Record("result", result) }
	native := func() *fixtures.Session { return fixtures.NewSession("s").Turn(fixtures.Bash("ls")) }
	spent := func(usd float64) *fixtures.Session {
		return native().Attach(object{"type": "budget_usd", "total": 2}).Record("cost-state", object{"totalCostUSD": usd})
	}
	for want, sessions := range map[facts.RunEnding][]*fixtures.Session{
		"":              {native(), spent(1.5)},
		facts.Completed: {stream(object{"subtype": "success"})},
		facts.APIError: {
			stream(object{"subtype": "success", "is_error": true, "terminal_reason": "api_error"}),
			native().Record("assistant", object{"isApiErrorMessage": true, "message": object{"model": "<synthetic>", "content": "API Error"}}),
		},
		facts.MaxTurns:     {stream(object{"subtype": "error_max_turns"}), native().Attach(object{"type": "max_turns_reached"})},
		facts.MaxBudget:    {stream(object{"subtype": "error_max_budget_usd"}), spent(2.5)},
		facts.HookHalted:   {stream(object{"terminal_reason": "hook_stopped"}), native().Attach(object{"type": "hook_stopped_continuation"})},
		facts.HookDeferred: {stream(object{"terminal_reason": "tool_deferred"}), native().Attach(object{"type": "hook_deferred_tool"})},
		facts.OtherError:   {stream(object{"subtype": "success", "terminal_reason": "completed", "is_error": true})},
		facts.StopOverridden: {
			native().Record("system", object{"subtype": "informational", "content": "A hook blocked the turn from ending 9 times"}),
		},
	} {
		for i, s := range sessions {
			got := ""
			for _, e := range decodeInPieces(t, s.Bytes()).Events {
				got += e.Detail
			}
			if got != string(want) {
				t.Errorf("session %d: got %q, want %q", i, got, want)
			}
		}
	}
}
