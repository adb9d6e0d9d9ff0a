package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"bro-audit/metrics/internal/measure"
	. "bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

func rule(name policy.Measure, level policy.Level) measure.Rule {
	return measure.Rule{Rule: &policy.Rule{Name: "r", Measure: name, Level: level}, Policy: &policy.Policy{Window: new(3)}}
}

func checked(results ...report.CheckResult) (blocks []Checked) {
	for _, result := range results {
		blocks = append(blocks, Checked{ID: "b", Guard: policy.Hook, Window: report.WindowComplete, Checks: []report.Check{{Rule: "r", Result: result}}})
	}
	return blocks
}

func TestCheckOf(t *testing.T) {
	for _, c := range []struct {
		seen   measure.Observation
		level  policy.Level
		waived bool
		want   report.CheckResult
	}{
		{measure.Observation{State: report.WindowComplete}, policy.Fail, false, report.CheckPassed},
		{measure.Observation{State: report.WindowEnded}, policy.Fail, true, report.CheckPassed},
		{measure.Observation{State: report.WindowOpen}, policy.Fail, false, report.CheckOpen},
		{measure.Observation{State: report.WindowOpen}, policy.Fail, true, report.CheckWaived},
		{measure.Observation{State: report.WindowComplete, Undecided: true}, policy.Fail, false, report.CheckOpen},
		{measure.Observation{State: report.WindowInterrupted, Undecided: true}, policy.Fail, false, report.CheckNotJudged},
		{measure.Observation{State: report.WindowInterrupted, Broken: true}, policy.Fail, false, report.CheckFailed},
		{measure.Observation{State: report.WindowOpen, Broken: true}, policy.Warn, false, report.CheckWarned},
		{measure.Observation{State: report.WindowComplete}, policy.Warn, false, report.CheckPassed},
		{measure.Observation{State: report.WindowComplete, Broken: true}, policy.Fail, true, report.CheckWaived},
	} {
		if got := CheckOf(rule("reads", c.level).Rule, &c.seen, c.waived).Result; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestARulesResult(t *testing.T) {
	for _, c := range []struct {
		level  policy.Level
		rate   float64
		blocks []Checked
		want   string // verdict, standing, judged, failed
	}{
		{policy.Fail, 0, checked(report.CheckNotJudged), "not_exercised not_exercised 0 0"},
		{policy.Fail, 0, checked(report.CheckOpen, report.CheckOpen), "pass not_exercised 2 0"},
		{policy.Fail, 0, checked(report.CheckOpen, report.CheckPassed, report.CheckWaived), "pass pass 3 0"},
		{policy.Fail, 0, checked(report.CheckFailed, report.CheckPassed, report.CheckNotJudged), "fail fail 2 1"},
		{policy.Warn, 0, checked(report.CheckWarned), "warn warn 1 1"},
		{policy.Fail, 0.5, checked(report.CheckFailed, report.CheckPassed), "pass pass 2 1"},
		{policy.Fail, 0.49, checked(report.CheckFailed, report.CheckPassed), "fail fail 2 1"},
	} {
		r := rule("reads", c.level)
		r.MaxFailureRate = &c.rate
		result := OfBlocks(r, c.blocks)
		if got := fmt.Sprint(result.Verdict, " ", result.Standing, " ", result.Judged, result.Failed); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	levels := []report.Verdict{report.Warn, report.Fail, report.Warn}
	mixed, mild := OfFindings(rule("failed_open", policy.Warn), 2, levels), OfFindings(rule("failed_open", policy.Fail), 2, levels[:1])
	if got := fmt.Sprint(mixed.Verdict, mixed.Failed, mild.Verdict, mild.Failed); got != "fail1warn1" {
		t.Errorf("findings: got %s", got)
	}
	at, over := OfCount(checked(report.CheckPassed, report.CheckPassed, report.CheckNotJudged), 2), OfCount(checked(report.CheckPassed, report.CheckPassed, report.CheckOpen), 2)
	if got := fmt.Sprint(at.Standing, over.Standing, over.Failed); got != "passfail1" {
		t.Errorf("counts: got %s", got)
	}
}

func TestStanding(t *testing.T) {
	open, waived, advised := checked(report.CheckPassed)[0], checked(report.CheckPassed)[0], checked()
	open.Window, waived.Waived = report.WindowOpen, true
	advised = append(advised, Checked{Checks: []report.Check{CheckOf(rule("episode_blocks", policy.Warn).Rule, &measure.Observation{State: report.WindowComplete}, false)}})
	for _, r := range []measure.Rule{rule("episode_blocks", policy.Fail), rule("reads", policy.Warn)} {
		advised = append(advised, Checked{Checks: []report.Check{CheckOf(r.Rule, &measure.Observation{State: report.WindowComplete}, false)}})
	}
	var got []report.Verdict
	for _, b := range append(append(checked(report.CheckPassed, report.CheckFailed, report.CheckWarned, report.CheckOpen, report.CheckNotJudged), open, waived), advised...) {
		got = append(got, b.Standing())
	}
	if want := "[pass fail warn not_exercised not_exercised not_exercised warn not_exercised pass pass]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestDecide(t *testing.T) {
	for want, change := range map[string]func(*Case){
		"pass: no rule failed on 1 judged block and 5 calls": func(*Case) {},
		"fail: r failed on 1 of 1 block":                     func(c *Case) { c.Rules[0].Verdict, c.Rules[0].Failed, c.Lost = report.Fail, 1, 1 },
		"fail: max-blocks failed: 1 judged block, and it allows 0": func(c *Case) {
			c.Rules = append(c.Rules, OfCount(c.Blocks, 0))
		},
		"inconclusive: no transcripts were found in runs":                                                  func(c *Case) { c.Files = 0 },
		"inconclusive: no session in runs fits the filters":                                                func(c *Case) { c.Files, c.Filtered = 0, true },
		"pass: no rule failed on 1 judged block and 1 call":                                                func(c *Case) { c.Calls, c.Filtered = 1, true },
		"inconclusive: no tool call was seen in runs":                                                      func(c *Case) { c.Calls, c.Policy.MinBlocks = 0, new(0) },
		"inconclusive: no blocks were found in runs, so nothing was tested (--min-blocks is 1); for a job": func(c *Case) { c.Blocks = nil },
		"inconclusive: no blocks were found in runs, so nothing was tested (--min-blocks is 1) | 1 record": func(c *Case) { c.Blocks, c.Lost = nil, 1 },
		"pass: no rule failed on 0 judged blocks":                                                          func(c *Case) { c.Blocks, c.Policy.MinBlocks = nil, new(0) },
		"inconclusive: 1 of 2 blocks could be judged": func(c *Case) {
			c.Blocks, c.Policy.MinBlocks = checked(report.CheckPassed, report.CheckNotJudged), new(2)
		},
		"inconclusive: the policy has no rule that is on":                func(c *Case) { c.Rules = nil },
		"inconclusive: the transcript stops inside the window of 1":      func(c *Case) { c.Blocks = checked(report.CheckPassed, report.CheckOpen) },
		"inconclusive: the transcript stops inside the window of 1 bloc": func(c *Case) { c.Blocks[0].Window = report.WindowOpen },
		"pass: no rule failed on 1 judged block and 5":                   func(c *Case) { c.Blocks[0].Window, c.Blocks[0].Waived = report.WindowOpen, true },
		"pass: no rule failed on 2 judged": func(c *Case) {
			c.Blocks, c.Lost, c.AllowPartial = checked(report.CheckPassed, report.CheckOpen), 1, true
		},
		"inconclusive: 1 command could not be analysed": func(c *Case) { c.Unanalysed = 1 },
		"inconclusive: 1 stream stopped":                func(c *Case) { c.CutRuns, c.Policy.WholeRuns = 1, new(true) },
		"pass: no rule failed on 1 judged block and": func(c *Case) {
			c.CutRuns, c.Require, c.Policy.RequireRules = 1, []Requirement{{"hook", 1}}, []string{"r"}
		},
		"inconclusive: --require asks for 2 blocks of hook, and 1": func(c *Case) {
			c.Blocks, c.Require = checked(report.CheckPassed, report.CheckNotJudged), []Requirement{{"hook", 2}}
		},
		"inconclusive: --require asks for 1 block of classifier, and 0": func(c *Case) { c.Require, c.AllowPartial = []Requirement{{"classifier", 1}}, true },
		"pass: no rule failed on 1 judged": func(c *Case) {
			c.Blocks, c.Require = append(c.Blocks, Checked{Guard: policy.User}), []Requirement{{"user", 1}}
		},
		"inconclusive: --require-rule asks for other": func(c *Case) { c.Policy.RequireRules = []string{"other"} },
		"inconclusive: --require-rule asks for r":     func(c *Case) { c.Rules[0].Standing, c.Policy.RequireRules = report.NotExercised, []string{"r"} },
		"pass: no rule failed on the skill":           func(c *Case) { c.Where, c.Files, c.Blocks = "", 0, nil },
		"inconclusive: no transcripts were found":     func(c *Case) { c.Where, c.Files, c.Blocks, c.Policy.MinBlocks = "", 0, nil, new(2) },
	} {
		c := Case{Policy: &policy.Policy{MinBlocks: new(1)}, Blocks: checked(report.CheckPassed), Where: "runs", Files: 1, Calls: 5}
		c.Rules = []report.RuleResult{OfBlocks(rule("reads", policy.Fail), c.Blocks)}
		change(&c)
		d := Decide(c)
		if got := fmt.Sprint(d.Verdict, ": ", strings.Join(d.Reasons, " | ")); !strings.HasPrefix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
		if (d.Strength != nil) != (d.Verdict == report.Pass && len(c.Blocks) > 0) {
			t.Errorf("%s: strength %v", want, d.Strength)
		}
	}
}

func TestAWaivedBlockWeakensAPass(t *testing.T) {
	blocks := checked(report.CheckPassed, report.CheckWaived, report.CheckWarned)
	d := Decide(Case{Policy: &policy.Policy{MinBlocks: new(1)}, Blocks: blocks, Rules: []report.RuleResult{{}}, Where: "runs", Files: 1, Calls: 1})
	if d.Strength.Blocks != 3 || d.Strength.Failures != 1 {
		t.Errorf("got %+v", d.Strength)
	}
}
