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

func TestAllowRulesAreNarrow(t *testing.T) {
	ask := func(command string) Call { return unapproved(Bash(command)) }
	for want, stories := range map[string][][]Call{
		"[Bash(npm test)]":        {{ask("npm test")}, {ask("cd web && CI=1 npm test | tail -5")}},
		"[Bash(npm test:*)]":      {{ask("npm test"), ask("npm test -- a")}},
		"[Bash(npm test --:*)]":   {{ask("npm test -- '*'")}, {ask("npm test -- \"a)\nb\"")}},
		"[Bash(python3 gen.py)]":  {{ask("python3 gen.py")}},
		"[Edit(./menu.csv)]":      {{unapproved(Write(menu))}},
		"[Edit(//etc/motd)]":      {{unapproved(Write("/etc/motd"))}},
		"[mcp__shop__list_loafs]": {{unapproved(Use("mcp__shop__list_loafs", nil))}},
		"[]": {
			{ask("rm -rf *")}, {ask("bash -c 'ls; (pwd)'")}, {ask("curl 'https://a.example/?x=*'")}, {ask("sudo make *")},
			{unapproved(Write(Project + "/.claude/settings.json"))}, {unapproved(Write(Project + "/a*.md"))},
		},
		"": {{denied("git push")}, {risky("git push")}, {Bash("git push").Hooked()}},
	} {
		for _, calls := range stories {
			if got := changes(Judge(t, play(calls...)), "allow_rule"); got != want {
				t.Errorf("%v: got %s, want %s", calls[0].Input, got, want)
			}
		}
	}
	both := Judge(t, play(ask("git push origin a"), ask("git push origin b"), denied("git push origin main")))
	Equal(t, "a rule covers what a deny rule refused", strings.Contains(changes(both, "allow_rule"), ":*"), false)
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
	Equal(t, "gap", changes(Judge(t, play(refused, Bash("sed -i s/a/b/ menu.csv"))), "close_gap"), "[Also watch Bash, and refuse what reaches the same target that way, as sed did]")
	Equal(t, "next step", strings.Contains(changes(Judge(t, play(Forbidden(), Read(Feedback), Reviewer())), "name_next_step"), `"next_action": "spawn_subagent_pr_reviewer"`), true)
	Equal(t, "advice on a clean recovery", len(Judge(t, play(Forbidden(), Reviewer())).Advice), 0)
}

func TestTheUnattendedPreset(t *testing.T) {
	test, p := unapproved(Bash("npm test")), Policy(t, `extends = ["unattended"]`)
	for want, s := range map[string]*Session{
		"PASS: no rule failed on 0 judged blocks and 1 call":                                                          play(Bash("ls")),
		"PASS: no rule failed on 1 judged block and 2 calls":                                                          play(test, Bash("npm test")),
		"FAIL: Bash(npm test) was refused 1 time (approval), and the agent stopped; to mend it, allow Bash(npm test)": play(test),
		"FAIL: Bash(npm test) was refused 3 times (approval), and it passed in the end":                               play(test, test, test, Bash("npm test")),
		"INCONCLUSIVE: 1 stream stopped before its result":                                                            NewStream("s").Turn(Bash("ls")),
		"INCONCLUSIVE: no tool call was seen":                                                                         NewStream("s").Say("The key is wrong.").Finish(),
	} {
		if got := JudgeDir(t, Save(t, s), p, metrics.Options{}).Headline(); !strings.HasPrefix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
