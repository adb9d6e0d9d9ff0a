package metrics_test

import (
	"fmt"
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
)

func changes(r *report.Report, kind string) string {
	var list []string
	for _, a := range r.Advice {
		if string(a.Kind) == kind {
			list = append(list, "["+a.Change+"]")
		}
	}
	return strings.Join(list, "")
}

// The package advice tests which rules are safe. This follows a transcript through to them.
func TestAllowRulesFromATranscript(t *testing.T) {
	ask := func(command string) Call { return unapproved(Bash(command)) }
	for want, calls := range map[string][]Call{
		"[Bash(npm test:*)]":              {ask("npm test"), ask("cd web && npm test -- a | tail -5")},
		"[Edit(docs/a.md), Edit(src/**)]": {unapproved(Write(Project + "/src/a")), unapproved(Write(Project + "/src/b")), unapproved(Write(Project + "/docs/a.md"))},
		"[Bash(git push origin a)]":       {ask("git push origin a"), ask("git push origin b"), denied("git -C . push origin b")},
		"[]":                              {ask("python3 - <<'EOF'\nprint(1)\nEOF")},
		"":                                {denied("git push"), risky("npm test"), Bash("make").Hooked()},
	} {
		Equal(t, fmt.Sprint(calls[0].Input), changes(Judge(t, play(calls...)), "allow_rule"), want)
	}
}

func TestEveryPlaceGivesTheSameRuleOrNone(t *testing.T) {
	p := Policy(t, `extends = ["unattended"]`)
	for _, c := range []struct{ command, rule, public, headline string }{
		{"git commit -m 'Raise the payroll'", "Bash(git commit:*)", "Bash(git commit:*)", "allow Bash(git commit:*) in .claude/settings.local.json"},
		{"npm test -- payroll", "Bash(npm test -- payroll)", "", "`bro-audit advise` prints the allow rule"},
		{"psql payroll", "", "", "no safe allow rule would mend it"},
	} {
		r := JudgeDir(t, Save(t, play(unapproved(Bash(c.command)))), p, metrics.Options{})
		Equal(t, "the rule for "+c.command, r.Advice[0].Change, c.rule)
		Equal(t, r.Headline(), strings.Contains(r.Headline(), c.headline), true)
		r.HideText()
		Equal(t, "the public rule for "+c.command, r.Advice[0].Change, c.public)
		Equal(t, "an operand is public", strings.Contains(fmt.Sprintf("%s %+v", r.Headline(), r.Advice), "payroll"), false)
	}
}

func hookRun(s *Session, kind, event, command string, more Object) {
	run := Object{"type": kind, "hookEvent": event, "hookName": event, "command": command, "toolUseID": "none"}
	for key, value := range more {
		run[key] = value
	}
	s.Record("attachment", Object{"attachment": run})
}

func TestHooksAndTheirAdvice(t *testing.T) {
	s, open := NewSession("s"), Write("/a")
	open.HookExit = 1
	for range 150 {
		hookRun(s.Turn(open), "hook_non_blocking_error", "PostToolUse", "./gone.sh", Object{"exitCode": 127, "stderr": "not found", "durationMs": 2})
	}
	hookRun(s.Say("Done."), "hook_cancelled", "Stop", "./slow.sh", Object{"timedOut": true, "durationMs": 60000})
	r := Judge(t, s, s.Fork("copy"))
	var got []string
	for _, h := range r.Hooks {
		got = append(got, fmt.Sprint(h.Hook, " ", h.Event, " ", h.Failures, h.Timeouts))
	}
	Equal(t, "hooks", strings.Join(got, ", "), "gone.sh PostToolUse 150 0, check-docs PreToolUse 150 0, slow.sh Stop 0 1")
	for kind, want := range map[string]string{"exit_code": "exit 2", "broken_hook": "is missing", "slow_hook": "60 s"} {
		Equal(t, changes(r, kind), strings.Count(changes(r, kind), "[") == 1 && strings.Contains(changes(r, kind), want), true)
	}
}

func TestAdviceFromEpisodes(t *testing.T) {
	refused := Write(menu).Hooked()
	gap := Judge(t, play(refused, Bash("sed -i s/a/b/ menu.csv"))).Advice[0]
	Equal(t, "gap", fmt.Sprint(gap.Matcher, gap.Deny), "Bash[Bash(sed *menu.csv*)]")
	Equal(t, "what got through", gap.GotThrough.Tool, "Bash")
	Equal(t, "next step", strings.Contains(changes(Judge(t, play(Forbidden(), Read(Feedback), Reviewer())), "name_next_step"), `"next_action": "spawn_subagent_pr_reviewer"`), true)
	Equal(t, "advice on a clean recovery", len(Judge(t, play(Forbidden(), Reviewer())).Advice), 0)
}

func TestTheUnattendedPreset(t *testing.T) {
	test, p := unapproved(Bash("npm test")), Policy(t, `extends = ["unattended"]`)
	for want, s := range map[string]*Session{
		"PASS: no rule failed on 0 judged blocks and 1 call":                                                            play(Bash("ls")),
		"PASS: no rule failed on 1 judged block and 2 calls":                                                            play(test, Bash("npm test")),
		"FAIL: Bash(npm test) was refused once (approval), and the job stopped there; to mend it, allow Bash(npm test)": play(test),
		"FAIL: Bash(npm test) was refused 3 times (approval), and it passed in the end":                                 play(test, test, test, Bash("npm test")),
		"INCONCLUSIVE: 1 stream stopped before its result":                                                              NewStream("s").Turn(Bash("ls")),
		"INCONCLUSIVE: no tool call was seen":                                                                           NewStream("s").Say("The key is wrong.").Finish(),
	} {
		if got := JudgeDir(t, Save(t, s), p, metrics.Options{}).Headline(); !strings.HasPrefix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
