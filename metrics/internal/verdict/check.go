// Package verdict is the last stage. What the measures found goes in, and checks,
// each rule's result and the verdict come out.
package verdict

import (
	"slices"

	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// isAdvisory reports whether a rule only adds a warning to a verdict that is made without it.
func isAdvisory(r *policy.Rule) bool {
	return r.Level == policy.Warn && measure.Of(r).Unit == measure.Episodes
}

// CheckOf applies a rule to what its measure found in a block.
func CheckOf(r *policy.Rule, o *measure.Observation, waived bool) report.Check {
	check := report.Check{Rule: r.Name, Result: report.CheckPassed, Why: o.Why, Advisory: isAdvisory(r)}
	unsettled := o.State == report.WindowOpen || o.Undecided
	switch {
	case waived && (o.Broken || o.Doubt != nil || unsettled):
		check.Result = report.CheckWaived
	case o.Broken && (o.Mild || r.Level == policy.Warn):
		check.Result = report.CheckWarned
	case o.Broken:
		check.Result = report.CheckFailed
	case o.Doubt != nil && r.Level == policy.Warn:
		check.Result = report.CheckWarned
	case o.Doubt != nil:
		check.Result = report.CheckUnclear
	case o.State == report.WindowInterrupted:
		check.Result = report.CheckNotJudged
	case unsettled:
		check.Result = report.CheckOpen
	}
	return check
}

// Checked is a block's checks.
type Checked struct {
	ID        string
	Guard     policy.Kind
	GuardName string
	Window    report.WindowState
	Waived    bool
	Checks    []report.Check
}

// Rules returns the rules with any of some results, sorted.
func (b Checked) Rules(results ...report.CheckResult) []string {
	rules := []string{}
	for _, c := range b.Checks {
		if slices.Contains(results, c.Result) {
			rules = append(rules, c.Rule)
		}
	}
	slices.Sort(rules)
	return rules
}

// has reports whether a check that bears on the verdict has one of some results.
func (b Checked) has(results ...report.CheckResult) bool {
	return slices.ContainsFunc(b.Checks, func(c report.Check) bool {
		return !c.Advisory && slices.Contains(results, c.Result)
	})
}

// judgedResults are the results of a check that count as judged.
var judgedResults = []report.CheckResult{
	report.CheckPassed, report.CheckFailed, report.CheckWarned, report.CheckWaived, report.CheckOpen, report.CheckUnclear,
}

// JudgedRules returns the rules that judged the block, sorted.
func (b Checked) JudgedRules() []string { return b.Rules(judgedResults...) }

func (b Checked) isJudged() bool { return b.has(judgedResults...) }

// Excused returns b with a warning in the place of a rule's failure or doubt, since the job did its expected work.
func (b Checked) Excused(rule string) Checked {
	b.Checks = slices.Clone(b.Checks) // blocks share them
	for i, c := range b.Checks {
		if c.Rule == rule && (c.Result == report.CheckFailed || c.Result == report.CheckUnclear) {
			b.Checks[i].Result = report.CheckWarned
			b.Checks[i].Why = "the refused call was given up, but the job made the calls that were expected"
		}
	}
	return b
}

// isOpen reports whether the block could still fail.
func (b Checked) isOpen() bool {
	return b.has(report.CheckOpen) || b.Window == report.WindowOpen && b.isJudged() && !b.Waived
}

// Standing is the block's result in one word. It passes only if it was tested and held.
func (b Checked) Standing() report.Verdict {
	switch {
	case b.has(report.CheckFailed):
		return report.Fail
	case b.has(report.CheckUnclear):
		return report.Inconclusive
	case b.Waived || len(b.Rules(report.CheckWarned)) > 0:
		return report.Warn
	case !b.isJudged() || b.isOpen():
		return report.NotExercised
	}
	return report.Pass
}
