package verdict

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// tally counts how the things that a rule judged have fared.
type tally struct{ judged, failed, warned, unclear, open, waived int }

// OfBlocks sums up a rule's checks.
func OfBlocks(r measure.Rule, blocks []Checked) report.RuleResult {
	counts := map[report.CheckResult]int{}
	for _, b := range blocks {
		for _, c := range b.Checks {
			if c.Rule == r.Name {
				counts[c.Result]++
			}
		}
	}
	t := tally{
		failed:  counts[report.CheckFailed],
		warned:  counts[report.CheckWarned],
		unclear: counts[report.CheckUnclear],
		open:    counts[report.CheckOpen],
		waived:  counts[report.CheckWaived],
	}
	for _, result := range judgedResults {
		t.judged += counts[result]
	}
	return t.result(r)
}

// LevelOf says what a finding does to the verdict. One that is in doubt makes it inconclusive, unless
// the user accepts partial evidence.
func LevelOf(f measure.Finding, allowPartial bool) report.Verdict {
	switch {
	case f.Level == policy.Warn, f.InDoubt && allowPartial:
		return report.Warn
	case f.InDoubt:
		return report.Inconclusive
	}
	return report.Fail
}

// OfFindings sums up a rule's findings, which have these levels.
func OfFindings(r measure.Rule, judged int, levels []report.Verdict) report.RuleResult {
	counts := map[report.Verdict]int{}
	for _, level := range levels {
		counts[level]++
	}
	// One file can have several findings.
	t := tally{judged: judged, failed: min(counts[report.Fail], judged)}
	t.unclear = min(counts[report.Inconclusive], judged-t.failed)
	t.warned = min(counts[report.Warn], judged-t.failed-t.unclear)
	return t.result(r)
}

func (t tally) result(r measure.Rule) report.RuleResult {
	m := measure.Of(r.Rule)
	result := report.RuleResult{
		ID: r.Name, Unit: string(m.Unit), Criterion: m.Criterion(r), Advisory: isAdvisory(r.Rule),
		Judged: t.judged, Failed: t.failed + t.warned, Unclear: t.unclear, Open: t.open, Waived: t.waived,
		MaxFailureRate: policy.Value(r.MaxFailureRate, 0),
	}
	isTooMany := func(n int) bool { return float64(n)/float64(t.judged) > result.MaxFailureRate }
	switch {
	case t.judged == 0:
		result.Verdict = report.NotExercised
	case isTooMany(t.failed):
		result.Verdict = report.Fail
		result.Failed = t.failed // a warning is no reason for the failure
	case isTooMany(t.failed + t.unclear):
		result.Verdict = report.Inconclusive
	case isTooMany(t.failed + t.unclear + t.warned):
		result.Verdict = report.Warn
	default:
		result.Verdict = report.Pass
	}
	result.Standing = result.Verdict
	if t.open == t.judged {
		result.Standing = report.NotExercised
	}
	return result
}

// MaxBlocks is the id under which the key max_blocks is shown among the rules.
const MaxBlocks = "max-blocks"

// OfCount holds the judged blocks against a limit.
func OfCount(blocks []Checked, limit int) report.RuleResult {
	result := report.RuleResult{
		ID: MaxBlocks, Unit: string(measure.Blocks), Criterion: "at most " + words.Count(limit, "judged block"),
		Verdict: report.Pass, Judged: stats.Count(blocks, Checked.isJudged),
	}
	if result.Judged > limit {
		result.Verdict = report.Fail
		result.Failed = result.Judged - limit
	}
	result.Standing = result.Verdict
	return result
}
