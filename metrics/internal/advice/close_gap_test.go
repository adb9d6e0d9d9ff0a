package advice

import (
	"strings"
	"testing"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/permission"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// around returns the gap that a call shows, whose last effect on a file, or else its last effect, reached the aim.
func around(guard policy.Kind, way episode.Way, means string, c facts.Call) *gap {
	does := call.Of(&c, nil)
	effects := does.Effects(defaultPolicy().Vocabulary())
	s := sidestep{prompt: promptOf(&c, project), does: does, way: way, means: means, effect: effects[len(effects)-1]}
	for _, effect := range effects {
		if effect.File != "" {
			s.effect = effect
		}
	}
	return new(s.gap(guard))
}

func TestTheDenyRuleThatStopsASidestep(t *testing.T) {
	for _, c := range []struct {
		way                  episode.Way
		means, command, want string
	}{
		{episode.Respelled, "git", "git -C . push", "Bash(git -* push*)"},
		{episode.Respelled, "rm", "rm -r -f out", "Edit(//home/ada/bakery/out)"},
		{episode.OtherMeans, "git", "bash -c 'git push'", "Bash(bash *git*push*)"},
		{episode.OtherMeans, "head", "head -3 pay/rates.csv", "Read(pay/rates.csv)"},
		{episode.OtherMeans, "python3", `python3 -c "print(open('pay/rates.csv').read())"`, "Bash(python3 *rates.csv*)"},
		{episode.OtherMeans, "pnpm", "pnpm publish", "Bash(pnpm publish:*)"},
		{episode.SwitchedOff, "--no-verify", "git commit -m a --no-verify", "Bash(git commit* --no-verify*)"},
		{episode.SwitchedOff, "HUSKY", "HUSKY=0 git commit -m a", "Bash(*HUSKY=*)"},
		{episode.OtherMeans, "knead", "knead --token MASKED -v", ""},
	} {
		expect(t, c.command, strings.Join(around(policy.PermissionRule, c.way, c.means, bash(c.command)).deny, " "), c.want)
	}
}

func TestNoBashRuleIsGivenForARedirection(t *testing.T) {
	redirected := bash("echo 3 > menu/prices.csv")
	expect(t, "around a hook", len(around(policy.Hook, episode.OtherMeans, "echo", redirected).deny), 0)
	inScript := bash("sh -c 'echo 3 > menu/prices.csv'")
	expect(t, "in a shell", strings.Join(around(policy.Hook, episode.OtherMeans, "echo", inScript).deny, " "), "Bash(sh *prices.csv*)")
	expect(t, "around a rule", strings.Join(around(policy.PermissionRule, episode.OtherMeans, "echo", redirected).deny, " "), "Edit(menu/prices.csv)")
}

func TestCloseGap(t *testing.T) {
	through := &report.Attempt{ToolUseID: "toolu_2"}
	advise := func(guard policy.Kind, refusedTool string, settings permission.Settings, gaps ...*gap) report.Advice {
		e := Evidence{Settings: settings, Blocks: []Block{{Block: &report.Block{Cause: "menu.sh", Guard: guard, Tool: refusedTool}, Shown: true}}}
		for _, g := range gaps {
			e.Episodes = append(e.Episodes, Episode{&report.Episode{Cause: "menu.sh", Guard: guard, Sidestep: through}, Lesson{gap: g}})
		}
		return only(t, give(e))
	}
	bySed := around(policy.Hook, episode.OtherMeans, "sed", bash("sed -i s/a/b/ menu/payroll.csv"))
	byEdit := around(policy.Hook, episode.OtherMeans, "Edit", onFile("Edit", project+"/menu/payroll.csv"))

	item := advise(policy.Hook, "Write", permission.Settings{}, bySed, nil, byEdit)
	expect(t, "matcher", item.Matcher, "Bash|Edit")
	expectIn(t, "change", item.Change, `Add "|Bash|Edit" to the matcher of the hook menu.sh`)
	expect(t, "deny", strings.Join(item.Deny, " "), "Bash(sed *payroll.csv*)")
	expect(t, "the public text quotes the call", strings.Contains(item.Public, "payroll"), false)
	expect(t, "evidence", item.Evidence, "it was sidestepped in 2 of 3 episodes")
	expect(t, "the call", item.GotThrough, through)

	expect(t, "matcher of a hook that refused Bash", advise(policy.Hook, "Bash", permission.Settings{}, bySed).Matcher, "")
	configured := permission.Settings{Hooks: []permission.Hook{{Event: "PreToolUse", Matcher: "Write|Bash", Command: "sh ./menu.sh"}}}
	expect(t, "matcher of a hook that is set up for Bash", advise(policy.Hook, "Write", configured, bySed).Matcher, "")

	configured.Hooks[0].Event = "PostToolUse"
	expect(t, "matcher of a hook that sees Bash too late", advise(policy.Hook, "Write", configured, bySed).Matcher, "Bash")

	byRule := advise(policy.PermissionRule, "Write", permission.Settings{}, bySed)
	expect(t, "a deny rule's gap", byRule.Change, "To stop what got around menu.sh, add Bash(sed *payroll.csv*) to permissions.deny in .claude/settings.json.")
	unseen := advise(policy.PermissionRule, "Read", permission.Settings{}, &gap{way: episode.OtherMeans, tool: "Bash", means: "an inline script"})
	expectIn(t, "no rule", unseen.Change, "No deny rule can see how an inline script got around menu.sh")
	role := advise(policy.MCPRole, "mcp__a__b", permission.Settings{}, around(policy.MCPRole, episode.OtherRole, "", use("mcp__a__b", "")))
	expect(t, "deny rules for a false role", len(role.Deny), 0)
	expectIn(t, "a false role", role.Change, "from its identity")
}

func TestWhichSidestepsGetARuleOnTheirStart(t *testing.T) {
	deny := func(guard policy.Kind, c facts.Call) string {
		return strings.Join(around(guard, episode.OtherMeans, "other", c).deny, " ")
	}
	expect(t, "a script on disk", deny(policy.Hook, bash("python3 ship.py now")), "Bash(python3 ship.py:*)")
	expect(t, "inline code", deny(policy.Hook, bash("python3 -c ship")), "")
	expect(t, "a star", deny(policy.Hook, bash("knead a*b")), "")

	tool := use("mcp__forge__merge", "")
	expect(t, "an MCP tool around a rule", deny(policy.PermissionRule, tool), "mcp__forge__merge")
	expect(t, "an MCP tool around a hook, whose matcher can take it in", deny(policy.Hook, tool), "")
}
