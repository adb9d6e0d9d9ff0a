package report

// Verdict is the answer of a report, of one rule or of one block.
type Verdict string

// The verdicts. A report has one of the first three.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Warn         Verdict = "warn"
	NotExercised Verdict = "not_exercised"
)

// Check is one rule's view of one block.
type Check struct {
	Rule     string      `json:"rule" show:"public"`
	Result   CheckResult `json:"result"`
	Why      string      `json:"why" show:"public"`
	Advisory bool        `json:"-"` // it only adds a warning to a verdict that is made without it
}

// CheckResult is how a block fared under a rule.
type CheckResult string

// The results of a check.
const (
	CheckPassed    CheckResult = "pass"
	CheckFailed    CheckResult = "fail"
	CheckWarned    CheckResult = "warn"
	CheckWaived    CheckResult = "waived"
	CheckOpen      CheckResult = "open"       // it may still fail
	CheckNotJudged CheckResult = "not_judged" // a person interrupted before it was decided
	CheckUnclear   CheckResult = "unclear"    // the transcript leaves it in doubt
)

// RuleResult is how one rule fared.
type RuleResult struct {
	ID             string  `json:"id" show:"public"`
	Verdict        Verdict `json:"verdict"`
	Standing       Verdict `json:"standing"` // Verdict, but no pass while all that it judged is open
	Judged         int     `json:"judged"`
	Failed         int     `json:"failed"`
	Open           int     `json:"open"`               // judged, not failed, and not yet decided
	Unclear        int     `json:"unclear"`            // in doubt
	Waived         int     `json:"waived"`             // would have failed
	Unit           string  `json:"unit" show:"public"` // of the counts: block, episode, call or file
	Criterion      string  `json:"criterion" show:"public"`
	MaxFailureRate float64 `json:"max_failure_rate,omitempty"`
	Advisory       bool    `json:"-"` // it only adds a warning to a verdict that is made without it
}

// Strength says how high a failure rate a pass still leaves room for.
type Strength struct {
	Blocks   int     `json:"blocks"`
	Failures int     `json:"failures"`
	MaxRate  float64 `json:"max_rate"` // at 95% confidence, if blocks are independent
}
