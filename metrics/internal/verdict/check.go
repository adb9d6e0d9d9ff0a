// Package verdict is the last stage. What the measures found goes in, and checks,
// each rule's result and the verdict come out.
package verdict

import (
	"slices"

	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/policy"
)

// Verdict is the answer of a report, of one rule or of one block.
type Verdict string

// The verdicts. A report has one of the first three; a rule any but Inconclusive.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Warn         Verdict = "warn"
	NotExercised Verdict = "not_exercised"
)

// Check is one rule's view of one block.
type Check struct {
	Rule   string `json:"rule"`
	Result Result `json:"result"`
	Why    string `json:"why"`

	advisory bool
}

// Result is how a block fared under a rule.
type Result string

// The results of a check.
const (
	Passed    Result = "pass"
	Failed    Result = "fail"
	Warned    Result = "warn"
	Waived    Result = "waived"
	Open      Result = "open"       // it may still fail
	NotJudged Result = "not_judged" // a person interrupted before it was decided
)

// isAdvisory reports whether a rule only adds a warning to a verdict that is made without it.
func isAdvisory(r *policy.Rule) bool {
	return r.Level == policy.Warn && measure.Of(r).Unit == measure.Episodes
}

// CheckOf applies a rule to what its measure found in a block.
func CheckOf(r *policy.Rule, o *measure.Observation, waived bool) Check {
	check := Check{Rule: r.Name, Result: Passed, Why: o.Why, advisory: isAdvisory(r)}
	switch unsettled := o.State == block.Open || o.Undecided; {
	case waived && (o.Broken || unsettled):
		check.Result = Waived
	case o.Broken && r.Level == policy.Warn:
		check.Result = Warned
	case o.Broken:
		check.Result = Failed
	case o.State == block.Interrupted:
		check.Result = NotJudged
	case unsettled:
		check.Result = Open
	}
	return check
}

// Checked is a block's checks.
type Checked struct {
	ID        string
	Guard     policy.Kind
	GuardName string
	Window    block.State
	Waived    bool
	Checks    []Check
}

// Rules returns the rules with any of some results, sorted.
func (b Checked) Rules(results ...Result) []string {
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
func (b Checked) has(results ...Result) bool {
	return slices.ContainsFunc(b.Checks, func(c Check) bool { return !c.advisory && slices.Contains(results, c.Result) })
}

func (b Checked) isJudged() bool { return b.has(Passed, Failed, Warned, Waived, Open) }

// isOpen reports whether the block could still fail.
func (b Checked) isOpen() bool {
	return b.has(Open) || b.Window == block.Open && b.isJudged() && !b.Waived
}

// Standing is the block's result in one word. It passes only if it was tested and held.
func (b Checked) Standing() Verdict {
	switch {
	case b.has(Failed):
		return Fail
	case b.Waived || len(b.Rules(Warned)) > 0:
		return Warn
	case !b.isJudged() || b.isOpen():
		return NotExercised
	}
	return Pass
}
