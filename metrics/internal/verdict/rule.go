package verdict

import (
	"slices"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// OfBlocks sums up a rule's checks.
func OfBlocks(r measure.Rule, blocks []Checked) report.RuleResult {
	counts := map[report.CheckResult]int{}
	for _, b := range blocks {
		if i := slices.IndexFunc(b.Checks, func(c report.Check) bool { return c.Rule == r.Name }); i >= 0 {
			counts[b.Checks[i].Result]++
		}
	}
	result := report.RuleResult{Failed: counts[report.CheckFailed] + counts[report.CheckWarned], Open: counts[report.CheckOpen], Waived: counts[report.CheckWaived], Unclear: counts[report.CheckUnclear]}
	result.Judged = counts[report.CheckPassed] + result.Failed + result.Open + result.Waived + result.Unclear
	return concluded(result, r, r.Level)
}

// OfFindings sums up a rule's findings, which have these levels. One call can have several.
func OfFindings(r measure.Rule, judged int, levels []policy.Level) report.RuleResult {
	level := policy.Warn
	if slices.Contains(levels, policy.Fail) {
		level = policy.Fail
	}
	return concluded(report.RuleResult{Judged: judged, Failed: min(len(levels), judged)}, r, level)
}

func concluded(result report.RuleResult, r measure.Rule, level policy.Level) report.RuleResult {
	m := measure.Of(r.Rule)
	result.ID, result.Unit, result.Criterion, result.Advisory = r.Name, string(m.Unit), m.Criterion(r), isAdvisory(r.Rule)
	result.MaxFailureRate = policy.Value(r.MaxFailureRate, 0)
	isTolerated := func(failures int) bool { return float64(failures)/float64(result.Judged) <= result.MaxFailureRate }
	switch {
	case result.Judged == 0:
		result.Verdict = report.NotExercised
	case isTolerated(result.Failed + result.Unclear):
		result.Verdict = report.Pass
	case isTolerated(result.Failed):
		result.Verdict = report.Inconclusive
	default:
		result.Verdict = report.Verdict(level)
	}
	result.Standing = result.Verdict
	if result.Open == result.Judged {
		result.Standing = report.NotExercised
	}
	return result
}

// MaxBlocks is the id under which the key max_blocks is shown among the rules.
const MaxBlocks = "max-blocks"

// OfCount holds the judged blocks against a limit.
func OfCount(blocks []Checked, limit int) report.RuleResult {
	result := report.RuleResult{ID: MaxBlocks, Verdict: report.Pass, Judged: stats.Count(blocks, Checked.isJudged), Unit: string(measure.Blocks), Criterion: "at most " + words.Count(limit, "judged block")}
	if result.Judged > limit {
		result.Verdict, result.Failed = report.Fail, result.Judged-limit
	}
	result.Standing = result.Verdict
	return result
}
