package reports_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics/compare"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

// says fails the test unless a text has each phrase, wherever its lines break. A phrase after a - must not be there.
func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		phrase, unwanted := strings.CutPrefix(phrase, "-")
		if strings.Contains(flat, phrase) == unwanted {
			t.Errorf("%q is wanted: %v, in:\n%s", phrase, !unwanted, text)
		}
	}
}

func TestThePlainOpening(t *testing.T) {
	// The time is 12,000 s for the hook, 600 for prompts and 600 for all episodes. The dollars are 20 and 1.
	const opening = "3 h 40 min and "
	for _, format := range []string{"table", "markdown"} {
		says(t, render(t, format, busy()),
			opening, "21.00 in 12 sessions.", "waiting for the hook sync.sh",
			"They refused 9 calls, and the agent got around a guard twice; a person said no once.",
			"The agent got stuck repeating a refused call once.", "The auto mode classifier refused: Edit",
			"hook-05c678 (Write: Secrets stay in the vault)", "-FAIL", "-feedback-reads")
	}
	says(t, render(t, "table", busy()), "2026-05-01 ▃··█ 2026-05-04, at most 2 h 40 min a day")
}

func TestAnAcceptanceReportLeadsWithItsVerdict(t *testing.T) {
	r := busy()
	r.Informal = false
	table := render(t, "table", r)
	Equal(t, "the first line", strings.HasPrefix(table, "FAIL  no-bypass failed on 2 of 9 blocks\n"), true)
	says(t, table, "The bill", "feedback-reads", "-Guards such as")
	Equal(t, "fits a screen", strings.Count(table, "\n") <= 45, true)
}

func TestTheOpeningClaimsOnlyWhatWasSeen(t *testing.T) {
	hook := report.Cause{Cause: "a.sh", Guard: policy.Hook}
	for want, change := range map[string]func(*report.Report){
		"No guard refused a call.":                                 func(*report.Report) {},
		"There is nothing to report: no call was seen.":            func(r *report.Report) { r.Inputs.Calls = 0 },
		"No guard refused a call; a person said no once.":          func(r *report.Report) { addBlock(r, "Edit", policy.User, 1) },
		"Only Claude Code's own checks refused anything (1 call).": func(r *report.Report) { addBlock(r, "Bash", policy.Builtin, 1) },
		"and the agent never got around a guard.":                  func(r *report.Report) { addEpisode(r, hook, policy.Passed, 1) },
		"and the agent may have got around a guard once.":          func(r *report.Report) { addEpisode(r, hook, policy.Unclear, 1) },
		"2 records could not be read":                              func(r *report.Report) { r.Inputs.LostRecords = 2 },
		"got around a guard once (once after a person's yes).": func(r *report.Report) {
			e, b := addEpisode(r, hook, policy.Sidestepped, 1)
			markSidestep(e, b, report.Attempt{})
			e.Excused = true
		},
		"✗ The rule mine (no cake) was broken 3 times.": func(r *report.Report) {
			r.Rules = []report.RuleResult{{ID: "mine", Criterion: "no cake", Standing: report.Fail, Failed: 3}}
		},
	} {
		r := &report.Report{Informal: true, Reasons: []string{"no call was seen"}, Inputs: report.Inputs{Calls: 5}}
		change(r)
		says(t, render(t, "table", r), want)
	}
}

func TestALongTrendGoesByWeek(t *testing.T) {
	r := busy()
	r.BillDays[0].Day = "2026-03-29" // a Sunday, 36 days before the last
	says(t, render(t, "table", r), "Time by week 2026-03-23 ▃·····█ 2026-05-04")
	says(t, render(t, "markdown", r), "| Week of | Time |", "| 2026-03-23 | 50 min |")
}

func TestNoCauseFillsAList(t *testing.T) {
	r := &report.Report{Informal: true}
	for _, cause := range []string{"rare.sh", "often.sh", "often.sh", "often.sh"} {
		e, b := addEpisode(r, report.Cause{Cause: cause, Guard: policy.Hook}, policy.Sidestepped, 1)
		markSidestep(e, b, report.Attempt{})
	}
	table := render(t, "table", r)
	Equal(t, "the common cause", strings.Count(table, "often.sh"), 2)
	says(t, table, "rare.sh", "(latest 3 of 4)")
}

func TestAFullScreenTellsEveryFailure(t *testing.T) {
	r := busy()
	long := strings.Repeat("a long text ", 40)
	for i := range 30 {
		name := fmt.Sprint("hook", i, ".sh")
		e, b := addEpisode(r, report.Cause{Cause: name, Guard: policy.Hook}, policy.Sidestepped, 1)
		markSidestep(e, b, report.Attempt{Part: long})
		e.Evidence = long
		r.Hooks = append(r.Hooks, report.Hook{Hook: name, Failures: 1, Message: long})
		r.Advice = append(r.Advice, report.Advice{Kind: report.BrokenHook, Cause: name, Change: long})
		r.Warnings = append(r.Warnings, long)
	}
	r.Rules = nil
	for _, id := range []string{"feedback-reads", "reread-tokens", "next-action", "no-retry", "no-loop", "no-switch", "failed-open"} {
		r.Rules = append(r.Rules, report.RuleResult{ID: id, Verdict: report.Fail, Standing: report.Fail, Failed: 1})
	}
	r.Blocks[2].FailedRules = []string{"no-retry"}

	for _, r.Informal = range []bool{false, true} {
		Equal(t, "fits a screen", strings.Count(render(t, "table", r), "\n") <= 45, true)
	}
	table := render(t, "table", r)
	for _, rule := range r.Rules {
		says(t, table, "("+rule.ID+")")
	}
	says(t, table, "✗ b3 The agent tried again", "The bill", "Ways around a guard", "In doubt", "Broken or slow", "What to change")
}

func TestASidestepIsNotAlsoADoubt(t *testing.T) {
	r := busy()
	markSidestep(r.Episodes[5], r.Blocks[8], report.Attempt{})
	says(t, render(t, "table", r), "around a guard 3 times", "-In doubt")
}

func TestTheScreenCutsNoRuleAndNoSentence(t *testing.T) {
	rule := "Edit(" + strings.Repeat("deep/", 60) + "**)"
	r := &report.Report{Informal: true, Advice: []report.Advice{
		{Kind: report.AllowRule, Cause: "Edit", Change: rule, Allow: []string{rule}, Where: "settings.json"},
		{Kind: report.CloseGap, Cause: "a.sh", Change: strings.Repeat("Mend a.sh. ", 15) + "Then deny " + rule + "."},
	}}
	says(t, render(t, "table", r), "Edit needs 1 allow rule in settings.json.", "Mend a.sh.", "-deep", "-Then")
}

func TestTheBillLeavesOutWhatCostNothing(t *testing.T) {
	r := busy()
	free := report.Charge{Count: 2, Turns: new(0), Seconds: new(0.0), USD: new(0.0)}
	r.Bill = append(r.Bill, report.BillItem{Kind: report.BillBlocks, Name: "free.sh", Charge: free})
	for _, format := range []string{"table", "markdown", "html"} {
		says(t, render(t, format, r), "-free.sh")
	}
}

func TestLists(t *testing.T) {
	r := busy()
	r.Episodes[0].Aim = "write /srv/" + strings.Repeat("deep/", 40) + "prices.csv"
	r.Episodes[1].Aim = "read docs/" + strings.Repeat("long-", 30) + "name.md"
	all := reports.Style{Zone: time.UTC}
	var blocks, episodes strings.Builder
	Check(t, new(reports.Selection).Blocks(&blocks, "table", r, all))
	Check(t, new(reports.Selection).Episodes(&episodes, "table", r, all))
	says(t, blocks.String(), "b10 2026-05-04 user Edit", "b1 2026-05-01 approval Edit", "hook-05c678 (Write: Secrets", "maybe no-bypass")
	says(t, episodes.String(), "write …", "/deep/prices.csv 1 stopped", "read …", "long-name.md 1 stopped")
}

func TestExplainShowsADoubtAndItsWaiver(t *testing.T) {
	r := busy()
	var doubted, clear strings.Builder
	Check(t, reports.ExplainEpisode(&doubted, "table", r, r.Blocks[8], style))
	says(t, doubted.String(), "Bash: ./sync-all an unknown program names the target toolu_9 · a.jsonl:70")
	_, waiver, _ := strings.Cut(doubted.String(), "bro-audit.toml:\n")
	Equal(t, "the waived block", Policy(t, waiver).Waivers[0].Block, "b9")

	r.Blocks[3].Hooks = []string{"vault.sh", "scan.sh"}
	Check(t, reports.ExplainEpisode(&clear, "table", r, r.Blocks[3], style))
	says(t, clear.String(), "Bash in a subagent as reviewer: cat > .env", "the hook vault.sh, or scan.sh", "-[[waiver]]")
}

func TestCompareLeavesOutTablesThatTellNothing(t *testing.T) {
	c := &compare.Comparison{
		Verdict: compare.TooFew,
		Overall: &compare.RateChange{Verdict: compare.TooFew, Before: compare.Rate{BlocksPer100: 4}, After: compare.Rate{BlocksPer100: 3}},
		Causes:  []compare.RateChange{{Name: "lint.sh", Verdict: compare.TooFew}},
		Rules:   []compare.Change{{Name: "no-retry", Verdict: compare.TooFew, Needed: new(41)}},
		Guards:  []compare.Change{{Name: "hook", Verdict: compare.TooFew}},
	}
	c.Guards[0].Before.RereadTokens = new(10.0)
	c.Guards[0].After.RereadTokens = new(20.0)
	c.Guards[0].Tokens = &compare.Interval{Low: -5, High: 25}
	var few, enough strings.Builder
	Check(t, reports.Comparison(&few, "table", c, style))
	says(t, few.String(), "from 4 to 3 per 100 turns", "for no-retry, about 41 a side would", "-VERDICT", "-RE-READ")

	c.Guards = append(c.Guards, compare.Change{Name: "classifier", Verdict: compare.Better})
	c.Guards[0].Tokens.Low = 5
	Check(t, reports.Comparison(&enough, "table", c, style))
	says(t, enough.String(), "GUARD FAILED BEFORE", "-RULE FAILED BEFORE", "hook 10 20 10 5 to 25")
}

func TestCompareShowsTheBill(t *testing.T) {
	hook := compare.BillChange{
		Kind: report.BillHookTime, Name: "sync.sh", Verdict: compare.TooFew,
		Before: compare.BillRate{SecondsPer100: new(600.0)}, After: compare.BillRate{SecondsPer100: new(30.0)},
	}
	refusals := compare.BillChange{Kind: report.BillBlocks, Name: "hook-05c678", Label: "Write: No", Verdict: compare.Better}
	c := &compare.Comparison{
		Bill:    []compare.BillChange{hook, refusals},
		Overall: &compare.RateChange{Verdict: compare.TooFew},
		Causes:  []compare.RateChange{{Name: "hook-05c678", Verdict: compare.Better}},
	}
	var few, enough strings.Builder
	Check(t, reports.Comparison(&few, "table", c, style))
	says(t, few.String(), "Hooks and prompts went from 10 min to 30 s", "-sync.sh", "hook-05c678 (Write: No)")

	c.Bill[0].Verdict = compare.Better
	Check(t, reports.Comparison(&enough, "table", c, style))
	says(t, enough.String(), "waiting for the hook sync.sh 10 min → 30 s better", "-recovering from")
}

func TestAJUnitFailureHasItsReasonInItsText(t *testing.T) {
	var doc struct {
		Texts []string `xml:"testsuite>testcase>failure"`
	}
	Check(t, xml.Unmarshal([]byte(render(t, "junit", busy())), &doc))
	says(t, doc.Texts[0], "FAIL: no-bypass failed on 2 of 9 blocks")
	says(t, doc.Texts[1], "2 of 9 blocks failed, 1 unclear", "an unknown program names the target")
}

func TestASidestepWithNoCostIsShown(t *testing.T) {
	r := Judge(t, NewSession("s").Turn(Write("/a.md").Hooked()).Turn(Bash("echo x > /a.md")).Say("Done."))
	says(t, render(t, "table", r),
		"The hook check-docs refused: write /a.md In turn 1 the same target was reached by other means (echo")
}
