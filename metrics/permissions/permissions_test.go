package permissions_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/permission"
	"bro-audit/metrics"
	"bro-audit/metrics/permissions"
	"bro-audit/metrics/report"
)

func settingsOf(t *testing.T, text string) permission.Settings {
	file := WriteFile(t, filepath.Join(t.TempDir(), "settings.json"), text)
	settings, err := permission.Load(permission.Places{Project: t.TempDir(), ProjectFile: file})
	Check(t, err)
	return settings
}

func historyOf(t *testing.T, settings permission.Settings, sessions ...*Session) (permissions.History, *report.Report) {
	store := NewStore(t)
	t.Cleanup(func() { store.Close() })
	Sync(t, store, Save(t, sessions...))
	r := Report(t, store, Policy(t, ""), metrics.Options{Settings: settings})
	return permissions.History{Store: store, Display: filepath.Base}, r
}

func accepted(c Call, source, reason string) Call {
	return c.With(Object{"permissionDecision": Object{"decision": "accept", "source": source, "reasonType": reason}})
}

func rejected(c Call, kind, reason, text string) Call {
	decision := Object{"decision": "reject", "source": "config", "reasonCode": reason}
	return c.Fails(text).With(Object{"toolDenialKind": kind, "permissionDecision": decision})
}

func denied(command string) Call {
	return rejected(Bash(command), "permission-rule", "rule:userSettings", "Permission to use Bash with command "+command+" has been denied.")
}

func asked(command, reason string) Call {
	return rejected(Bash(command), "user-rejected", reason, "This command requires approval")
}

func TestAudit(t *testing.T) {
	settings := settingsOf(t, `{"permissions": {
		"allow": ["Bash(just lint)", "Bash(just fmt)", "Bash(just ship now)", "Bash(node *)", "Bash(TOKEN=ghp_0123456789abcdefghijABCDEFGHIJ012345 zig)", "Novel", "Shell"],
		"ask": ["Bash(just tag)"], "deny": ["Bash(just ship *)", "Write(.key)"]}}`)
	s := NewSession("s").
		Turn(accepted(Bash("just lint && just fmt"), "config", "rule"), accepted(Bash("just lint"), "user_permanent", "rule")).
		Turn(denied("just ship"), asked("just tag", "rule:userSettings"), accepted(Bash("nim"), "user_temporary", "")).
		Turn(accepted(Bash("odin"), "config", "rule"), accepted(Bash("v"), "hook", "hook"), Use("Novel", nil))
	history, _ := historyOf(t, settings, s, s.Fork("copy"))
	audit, err := history.Audit(t.Context(), settings)
	Check(t, err)

	var got []string
	for _, r := range audit.Rules {
		if r.Problem == nil {
			r.Problem = new(report.Problem("ok"))
		}
		got = append(got, fmt.Sprint(r.Calls, " ", *r.Problem))
	}
	Equal(t, "rules", strings.Join(got, ", "), "2 ok, 1 ok, 0 shadowed, 0 too_wide, 0 unused, 1 ok, 0 never_matches, 1 ok, 1 ok, 0 never_matches")
	Equal(t, "the secret is shown", strings.Contains(audit.Rules[4].Rule, "0123456789"), false)
	Equal(t, "calls", audit.Calls, 8)
	Equal(t, "agreement", fmt.Sprint(audit.Agreement.Agreed, " of ", audit.Agreement.Calls), "5 of 6")
	Equal(t, "the call that differs", audit.Agreement.Differing[0].Target, "odin")
	Equal(t, "idle denies", len(permissions.IdleDenies(settings)), 1)
}

func TestMatchersThatNeverMatch(t *testing.T) {
	history, _ := historyOf(t, permission.Settings{}, NewSession("s").Say("Hello."))
	for never, near := range map[string]string{
		"edit": "edit|Write", "mcp__db": "mcp__db__query", "Bash(git *)": "(Bash)", "^bash$": "bash.*", "[": "", "Shell": "mcp__db__.*",
	} {
		hooks := []permission.Hook{{Event: "PreToolUse", Matcher: never}, {Event: "PreToolUse", Matcher: near}, {Event: "SessionStart", Matcher: never}}
		audit, err := history.Audit(t.Context(), permission.Settings{Hooks: hooks})
		Check(t, err)
		for i, h := range audit.Hooks {
			Equal(t, h.Event+" "+h.Matcher+" has a problem", h.Problem != nil, i == 0)
		}
	}
}

func TestReplay(t *testing.T) {
	today := settingsOf(t, `{"permissions": {"allow": ["Bash(just *)", "Bash(nim)", "Edit(*.csv)"]}}`)
	proposed := settingsOf(t, `{"permissions": {"allow": ["Bash(just *)", "Bash(zig)"], "deny": ["Edit(menu.csv)"]}}`)
	s := NewSession("s").
		Turn(Write(Project+"/menu.csv").Hooked()).Turn(Bash("echo x > menu.csv")).
		Turn(Bash("just a && zig"), Bash("nim"), Bash("just b"), Skill("notes"), Use("Novel", nil))
	unchecked := NewSession("u").Record("permission-mode", Object{"permissionMode": "bypassPermissions"}).Turn(Bash("nim"))
	history, r := historyOf(t, today, s, unchecked)
	replay, err := history.Replay(t.Context(), today, proposed, r.Episodes)
	Check(t, err)

	summary := func(calls []report.ChangedCall) (text string) {
		for _, c := range calls {
			text += fmt.Sprintf("[%s %s %v]", c.Tool, orNone(c.Rule), c.Sidestep)
		}
		return text
	}
	Equal(t, "refused", summary(replay.NewlyRefused), "[Write Edit(menu.csv) false][Bash Edit(menu.csv) true]")
	Equal(t, "asked", summary(replay.NewlyAsked), "[Bash none false]")
	Equal(t, "the rule that went", replay.NewlyAsked[0].RuleBefore, "Bash(nim)")
	Equal(t, "allowed", summary(replay.NewlyAllowed), "[Bash Bash(zig) false]")
	Equal(t, "unknown", summary(replay.Unknown), "[Novel none false]")
	Equal(t, "gaps", replay.Gaps, 0)

	unchanged, err := history.Replay(t.Context(), today, today, r.Episodes)
	Check(t, err)
	Equal(t, "gaps without the change", unchanged.Gaps, 1)
}

func orNone(rule *string) string {
	if rule == nil {
		return "none"
	}
	return *rule
}

func TestABlockNamesItsRuleOrItsHooks(t *testing.T) {
	settings := settingsOf(t, `{"permissions": {"ask": ["Bash(just tag)"], "deny": ["Bash(just ship *)"]}, "hooks": {
		"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "a.sh"}]}, {"matcher": "Bash", "hooks": [{"type": "command", "command": "b.sh"}]}],
		"PostToolUse": [{"hooks": [{"type": "command", "command": "c.sh"}]}]}}`)
	for want, c := range map[string]Call{
		"Bash(just ship *) []": denied("ls && just ship"),
		"Bash(just tag) []":    asked("just tag", "rule:userSettings"),
		"none []":              asked("just ship", "bashMiss:no-rule-match"),
		"none [a.sh]":          Write(Project + "/a").Fails("PreToolUse:Write hook error: No."),
	} {
		_, r := historyOf(t, settings, NewSession("s").Turn(c).Say("Done."))
		b := Only(t, r)
		Equal(t, "the names", fmt.Sprint(orNone(b.Rule), " ", b.Hooks), want)
	}
}
