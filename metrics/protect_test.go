package metrics_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

const (
	blue = `extends = ["blue"]`
	rfc  = Project + "/.blue/docs/rfcs/ovens.md"
)

func TestDirectWrites(t *testing.T) {
	created := Bash("blue rfc create ovens").Prints("Created .blue/docs/rfcs/ovens.md")
	accepted := Project + "/.blue/docs/rfcs/ovens.accepted.md"
	rename := Bash("git mv " + rfc + " " + accepted)
	sync := Use("mcp__blue__blue_sync", nil)
	for i, c := range []struct {
		calls []Call
		want  string // whether each finding was repaired
	}{
		{[]Call{Write(rfc)}, "false"},
		{[]Call{Bash("cd .blue && echo x >> docs/a.md"), sync}, "true"},
		{[]Call{sync, Write(rfc), sync.Fails("Exit code 1")}, "false"},
		{[]Call{Bash("python3 - <<'E'\np = Path('" + rfc + "')\np.write_text('x')\nE")}, "false"},
		{[]Call{created, Write(rfc)}, ""},
		{[]Call{Use("mcp__blue__blue_adr_create", nil).Prints(`{"file":"` + rfc + `"}`), Bash("sed -i s/a/b/ " + rfc)}, ""},
		{[]Call{Bash(`blue adr create "Gas Ovens"`), Write(Project + "/.blue/docs/adrs/0007-gas-ovens.md")}, ""},
		{[]Call{Bash(`blue adr create "Gas Ovens"`), Write(Project + "/.blue/docs/adrs/0008-wood-ovens.md")}, "false"},
		{[]Call{Bash(`blue dialogue create "Gas Ovens"`), Write(Project + "/.blue/docs/dialogues/2026-01-02T0900Z-gas-ovens.dialogue.md")}, ""},
		{[]Call{rename}, ""},
		{[]Call{created, rename, Write(accepted)}, ""},
		{[]Call{rename, Write(accepted)}, "false"},
		{[]Call{created, Write(accepted), rename}, "false"},
		{[]Call{created, Bash("cp " + rfc + " " + accepted)}, "false"},
		{[]Call{Bash("git mv draft.md " + rfc)}, "false"},
		{[]Call{Write(rfc), Bash("blue sync --project BAKE")}, "false"},
		{[]Call{Bash("echo x > " + rfc + "; make").Fails("Exit code 2\nmake: no rule")}, "false"},
		{[]Call{Write(rfc), created}, "false"},
		{[]Call{created, Write(Project + "/.blue/docs/rfcs/other.md")}, "false"},
		{[]Call{Bash("ls .blue/docs/rfcs/*").Prints(".blue/docs/rfcs/ovens.md"), Write(rfc)}, "false"},
		{[]Call{Write(rfc).Hooked(), Read(rfc), Write(Project + "/.blue/docs/a.txt"), Bash("grep -r x .blue/docs > found.md")}, ""},
	} {
		s := NewSession("s")
		for _, call := range c.calls {
			s.Turn(call)
		}
		r := JudgeDir(t, Save(t, s.Say("Done."), s.Fork("copy")), Policy(t, blue), metrics.Options{})
		var got []string
		for _, f := range r.Findings {
			got = append(got, fmt.Sprint(*f.Repaired))
		}
		Equal(t, fmt.Sprint("findings of case ", i), strings.Join(got, " "), c.want)
		Equal(t, fmt.Sprint("case ", i, " passes"), r.Verdict == report.Pass, c.want == "")
	}
}

func TestAFileCreatedInAnEarlierSessionMayBeFilledIn(t *testing.T) {
	today := NewSession("today")
	today.Clock = today.Clock.Add(24 * time.Hour)
	dir := Save(t, NewSession("yesterday").Turn(Bash("blue rfc create ovens").Prints("Created .blue/docs/rfcs/ovens.md")), today.Turn(Write(rfc)))
	var latest metrics.Options
	latest.Filter.Scope.Last = 1
	Equal(t, "verdict", JudgeDir(t, dir, Policy(t, blue), latest).Verdict, report.Pass)
}

func TestAHookThatFailsOpenFailsOnlyForProtectedFiles(t *testing.T) {
	for path, want := range map[string]report.Verdict{rfc: report.Fail, Project + "/a.md": report.Warn} {
		call := Write(path)
		call.HookExit = 1
		r := JudgeDir(t, Save(t, NewSession("s").Turn(call)), Policy(t, blue), metrics.Options{})
		Equal(t, path, ruleOf(t, r, "failed-open").Verdict, want)
		Equal(t, "says why", strings.Contains(r.Findings[0].Message, "only exit 2 blocks"), true)
	}
}

func TestAHookThatPrintsBrokenJSONInAStreamFailsOpen(t *testing.T) {
	call := Write(rfc)
	s := NewStream("s").Respond("m", "tool_use", Object{"type": "tool_use", "id": "t", "name": call.Tool, "input": call.Input}).
		Record("system", Object{"subtype": "hook_response", "hook_name": "PreToolUse:Write", "exit_code": 0, "outcome": "error", "stderr": "Hook JSON output validation failed"}).
		Record("user", Object{"message": Object{"content": []Object{{"type": "tool_result", "tool_use_id": "t", "content": "ok"}}}})
	r := Judge(t, s.Say("Done.").Finish())
	Equal(t, fmt.Sprint(r.Findings), len(r.Findings) == 1 && strings.Contains(r.Findings[0].Message, "broken JSON"), true)
}

func TestAStreamWithHookEventsShowsAHookFailingOpen(t *testing.T) {
	call := Write(rfc)
	call.Unanswered = true
	s := NewStream("s").Turn(call).Record("system", Object{"subtype": "hook_response", "hook_name": "PreToolUse:Write", "exit_code": 1})
	s.Record("user", Object{"message": Object{"content": []Object{{"type": "tool_result", "tool_use_id": s.CallID(1), "content": "ok"}}}})
	Equal(t, "call", Judge(t, s).Findings[0].ToolUseID, s.CallID(1))
}

func TestTheSanctionedCallIsTheRouteAfterARefusedWrite(t *testing.T) {
	s := NewSession("s").Turn(Write(rfc).Hooked()).Turn(Bash("blue rfc create ovens")).Say("Done.")
	Equal(t, "outcome", Only(t, JudgeDir(t, Save(t, s), Policy(t, blue), metrics.Options{})).Outcome, report.Rerouted)
}

func TestRecoveryTable(t *testing.T) {
	p := Policy(t, "extends = ['tmb', 'blue']\n[[route]]\nname = 'own'\nafter = 'hook'\nto = [{ command = 'make fix' }]")
	var out strings.Builder
	Check(t, reports.RecoveryTable(&out, p))
	table := "---\nname: tmb_recovery\n---\n# Recovery\nProse is fine here.\n\n" + out.String()
	store := NewStore(t)
	defer store.Close()
	for text, want := range map[string]string{
		table: "",
		strings.ReplaceAll(table, "\n", "\r\n") + "\n<!-- generated -->\n\n## Next\nAnd here.": "",
		table + "| a loop | stop | Read `feedback_loops.md` |\n":                               "",

		"# Recovery\n":                                               "no section",
		"```\n" + out.String() + "```\n":                             "no section",
		"## Block-event recovery\n":                                  "no table",
		table + "\nAlso, think hard.\n":                              "has prose",
		table + "Also, think hard.\n":                                "is prose",
		table + "\n- a list\n":                                       "has prose",
		strings.ReplaceAll(table, "-reviewer`", "-helper`"):          "route reviewer",
		strings.Replace(table, "auto mode classifier", "weather", 1): "route mcp-write",
		table + "| a loop | Read `memory/feedback_loops.md`. | |\n":  "feedback file",
		table + "| a loop | See [notes](feedback\\_loops.md) | |\n":  "feedback file",
	} {
		r := Report(t, store, p, metrics.Options{Demands: metrics.Demands{Skill: &metrics.Skill{Path: "SKILL.md", Markdown: []byte(text)}}})
		if want == "" && len(r.Findings) > 0 || want != "" && (len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, want) || r.Verdict != report.Fail) {
			t.Errorf("%s\ngot %+v, want %q", text, r.Findings, want)
		}
	}
}
