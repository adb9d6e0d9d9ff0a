package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"fmt"
	"slices"
)

// This file words how rules fared. None of it is escaped yet.

func strength(s *report.Strength) string {
	return fmt.Sprintf("%s in %s still allows a failure rate of %s (95%% confidence)",
		words.Count(s.Failures, "failure"), words.Count(s.Blocks, "block"), words.Percent(s.MaxRate))
}

// reasons lists what the verdict rests on.
func reasons(r *report.Report) []string {
	if r.Strength == nil {
		return r.Reasons
	}
	return append(slices.Clone(r.Reasons), strength(r.Strength))
}

// mark gives a tick only to what was tested and held.
func mark(v report.Verdict) string {
	switch v {
	case report.Pass:
		return "✓"
	case report.Fail:
		return "✗"
	case report.Inconclusive:
		return "?"
	case report.Warn:
		return "!"
	default:
		return "–"
	}
}

// gateMark is mark for a script that looks for crosses. A doubt keeps a gate shut, so it gets one too.
func gateMark(v report.Verdict) string {
	if v == report.Inconclusive {
		return mark(report.Fail)
	}
	return mark(v)
}

func tally(r report.RuleResult) string {
	if r.Verdict == report.NotExercised {
		return "not exercised"
	}
	verb := "failed"
	if r.Verdict == report.Warn {
		verb = "warned"
	}
	text := fmt.Sprintf("%s of %s %s", words.Number(r.Failed), words.Count(r.Judged, r.Unit), verb)
	if r.MaxFailureRate > 0 {
		text += ", " + words.Percent(r.MaxFailureRate) + " allowed"
	}
	if r.Unclear > 0 {
		text += ", " + words.Number(r.Unclear) + " unclear"
	}
	if r.Open > 0 {
		text += ", " + words.Number(r.Open) + " open"
	}
	if r.Waived > 0 {
		text += ", " + words.Number(r.Waived) + " waived"
	}
	return text
}

// gravity has the standings of a rule, the gravest first.
var gravity = []report.Verdict{report.Fail, report.Inconclusive, report.Warn, report.Pass, report.NotExercised}

func byGravity(a, b report.RuleResult) int {
	return slices.Index(gravity, a.Standing) - slices.Index(gravity, b.Standing)
}

// showsRule reports whether a rule is worth its place. Where nobody asked for a verdict, one that found nothing is not.
func showsRule(r *report.Report, rule report.RuleResult) bool {
	return !r.Informal || rule.Failed > 0 || rule.Unclear > 0
}

func rulesShown(r *report.Report) []report.RuleResult {
	return slices.DeleteFunc(slices.Clone(r.Rules), func(rule report.RuleResult) bool { return !showsRule(r, rule) })
}

func checkVerdict(result report.CheckResult) report.Verdict {
	switch result {
	case report.CheckPassed:
		return report.Pass
	case report.CheckFailed:
		return report.Fail
	case report.CheckUnclear:
		return report.Inconclusive
	case report.CheckWarned, report.CheckWaived:
		return report.Warn
	default:
		return report.NotExercised
	}
}

var ruleColumns = []column[report.RuleResult]{
	{"Rule", flushLeft, func(r report.RuleResult) cell { return idCell(r.ID, r.Standing) }},
	left("Result", tally),
	flexible("Criterion", func(r report.RuleResult) string { return r.Criterion }),
}
