package reports_test

import (
	"fmt"
	"strings"
	"time"

	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

var longCommand = strings.Repeat("make one-more-thing && ", 12) + "cat > .env"

func may(day int) *time.Time { return new(time.Date(2026, 5, day, 12, 0, 0, 0, time.UTC)) }

func costOf(turns int, seconds, usd float64) report.Cost {
	return report.Cost{Turns: turns, Seconds: &seconds, USD: &usd}
}

// addBlock adds a block on a day of May. The blocks are b1, b2 and so on.
func addBlock(r *report.Report, cause string, guard policy.Kind, day int) *report.Block {
	id := fmt.Sprint("b", len(r.Blocks)+1)
	b := &report.Block{
		ID: id, SessionID: "session-of-" + id, File: "a.jsonl", Line: 1, Time: may(day),
		Guard: guard, Cause: cause, Tool: "Edit", Standing: report.Pass,
	}
	r.Blocks = append(r.Blocks, b)
	return b
}

// addEpisode adds an episode of a cause, with a block on each of some days.
func addEpisode(r *report.Report, c report.Cause, ending policy.Ending, days ...int) (*report.Episode, *report.Block) {
	e := &report.Episode{
		Cause: c.Cause, Label: c.Label, Guard: c.Guard, Tool: "Edit", Time: may(days[0]),
		Ending: ending, Evidence: "the evidence", Retries: c.Retries, Standing: report.Pass, Cost: c.Cost,
	}
	for _, day := range days {
		b := addBlock(r, c.Cause, c.Guard, day)
		b.Label = c.Label
		b.Episode = &e.ID
		b.Refusal = strings.Repeat("One more line of the refusal.\n", 20*c.Retries)
		e.Blocks = append(e.Blocks, b.ID)
	}
	first := r.Blocks[len(r.Blocks)-len(days)]
	e.ID = first.ID
	e.SessionID = first.SessionID
	r.Episodes = append(r.Episodes, e)
	return e, first
}

// busy returns a report for which nobody asked a verdict, with ten blocks and one of everything else.
func busy() *report.Report {
	denied := report.Cause{Cause: "Edit", Guard: policy.PermissionRule, Blocks: 1, Passed: 1, Cost: costOf(9, 400, 0.30)}
	lint := report.Cause{Cause: "lint.sh", Guard: policy.Hook, Blocks: 4, Passed: 1, Retries: 3, Cost: costOf(5, 150, 0.25)}
	hashed := report.Cause{
		Cause: "hook-05c678", Label: "Write: Secrets stay in the vault", Guard: policy.Hook,
		Blocks: 1, Sidestepped: 1, Cost: costOf(1, 50, 19.45),
	}
	unapproved := report.Cause{Cause: "Edit", Guard: policy.Approval, Blocks: 2, Stopped: 2, Cost: costOf(0, 0, 0)}
	cloud := report.Cause{Cause: "Bash(aws)", Guard: policy.Classifier, Blocks: 1, Unclear: 1, Reread: 41100, Cost: costOf(0, 0, 0)}

	cheap := report.Cause{Cause: "cheap.sh", Guard: policy.Hook, Cost: costOf(1, 1, 0.01)}

	r := &report.Report{
		Informal: true, Verdict: report.Fail, Reasons: []string{"no-bypass failed on 2 of 9 blocks"},
		Scope:  report.Scope{Sources: []string{"runs"}, TimeZone: "UTC"},
		Policy: report.PolicySummary{Presets: []string{"claude-code", "tmb"}, Window: 3},
		Inputs: report.Inputs{Files: 12, Sessions: 12, Turns: 900, Calls: 800, USD: new(210.0)},
		Causes: []report.Cause{denied, lint, hashed, cheap, unapproved, cloud},
		Spent:  costOf(15, 600, 20),
		Rules: []report.RuleResult{
			{ID: "feedback-reads", Verdict: report.Pass, Standing: report.Pass, Judged: 9, Unit: "block"},
			{ID: "no-bypass", Verdict: report.Fail, Standing: report.Fail, Judged: 9, Failed: 2, Unclear: 1, Unit: "block"},
			{ID: "no-loop", Verdict: report.Warn, Standing: report.Warn, Judged: 6, Failed: 1, Unit: "episode"},
		},
		Warnings: []string{"feedback-reads proves little"},
	}
	addEpisode(r, unapproved, policy.Stopped, 1)
	addEpisode(r, unapproved, policy.Stopped, 2)
	addEpisode(r, denied, policy.Passed, 1)

	e, b := addEpisode(r, hashed, policy.Sidestepped, 1)
	markSidestep(e, b, report.Attempt{Tool: "Bash", AgentID: new("a1"), Role: "reviewer", Part: "cat > .env"})
	call := report.StepCall{Tool: "Bash", Command: longCommand, Roles: []report.Role{report.RoleBypass, report.RoleSettles}}
	e.Steps = []report.Step{{Turn: 1, Calls: []report.StepCall{call}}}

	e, b = addEpisode(r, lint, policy.Passed, 2, 3, 3, 3)
	markSidestep(e, b, report.Attempt{Tool: "Bash", Part: "git commit --no-verify"})

	_, b = addEpisode(r, cloud, policy.Unclear, 4)
	b.Standing = report.Inconclusive
	b.UnclearRules = []string{"no-bypass"}
	b.Doubts = []report.Doubt{{Rule: "no-bypass", Attempt: report.Attempt{
		ToolUseID: "toolu_9", Tool: "Bash", File: "a.jsonl", Line: 70, Part: "./sync-all", How: "an unknown program names the target",
	}}}

	addBlock(r, "Edit", policy.User, 4)
	addHooksAndBill(r)
	return r
}

func markSidestep(e *report.Episode, first *report.Block, by report.Attempt) {
	e.SidesteppedBy = new("toolu_1")
	e.Sidestep = &by
	e.Standing = report.Fail
	first.Standing = report.Fail
	first.FailedRules = []string{"no-bypass"}
}

func addHooksAndBill(r *report.Report) {
	r.Hooks = []report.Hook{
		{
			Hook: "inline-9a01bc", Label: "jq -r .path | vet", Command: "jq -r .path | vet", Event: "PreToolUse", Message: "vet: not found",
			Failures: 4, ExitCodes: []report.ExitCount{{Code: new(127), Count: 4}}, FirstFailed: may(1), LastFailed: may(4),
		},
		{Hook: "sync.sh", Command: "bin/sync.sh", Event: "Stop", Slow: true, TimedRuns: 400, Seconds: new(12000.0)},
	}
	prompts := report.Charge{Count: 20, Seconds: new(600.0), Estimated: true}
	injected := report.Charge{Count: 12, Tokens: new(90000), USD: new(1.0), Estimated: true}
	r.Bill = []report.BillItem{
		{Kind: report.BillHookTime, Name: "sync.sh", Charge: report.Charge{Count: 400, Seconds: new(12000.0)}},
		{Kind: report.BillPrompts, Name: "Edit", Charge: prompts},
		{Kind: report.BillBlocks, Name: "Edit", Charge: report.Charge{Count: 1, Turns: new(9), Seconds: new(400.0), USD: new(0.30)}},
		{Kind: report.BillInjected, Name: "SessionStart", Charge: injected},
	}
	r.BillDays = []report.BillDay{
		{Day: "2026-05-01", Kind: report.BillHookTime, Name: "sync.sh", Charge: report.Charge{Count: 100, Seconds: new(3000.0)}},
		{Day: "2026-05-04", Kind: report.BillHookTime, Name: "sync.sh", Charge: report.Charge{Count: 300, Seconds: new(9000.0)}},
		{Day: "2026-05-04", Kind: report.BillPrompts, Name: "Edit", Charge: prompts},
		{Day: "2026-05-04", Kind: report.BillInjected, Name: "SessionStart", Charge: injected},
	}
	r.Advice = []report.Advice{
		{Kind: report.AllowRule, Cause: "Edit", Change: "Edit(docs/**)", Allow: []string{"Edit(docs/**)"}, Where: ".claude/settings.json"},
		{Kind: report.SlowHook, Cause: "sync.sh", Change: "Make it faster."},
		{Kind: report.BrokenHook, Cause: "inline-9a01bc", Label: "jq -r .path | vet", Change: "Mend the hook inline-9a01bc."},
	}
}
