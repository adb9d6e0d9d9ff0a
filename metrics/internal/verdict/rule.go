package verdict

import (
	"slices"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/stats"
)

// RuleResult is how one rule fared.
type RuleResult struct {
	ID             string  `json:"id"`
	Verdict        Verdict `json:"verdict"`
	Standing       Verdict `json:"standing"` // Verdict, but no pass while all that it judged is open
	Judged         int     `json:"judged"`
	Failed         int     `json:"failed"`
	Open           int     `json:"open"`   // judged, not failed, and not yet decided
	Waived         int     `json:"waived"` // would have failed
	Unit           string  `json:"unit"`   // of the counts: block, episode, call or file
	Criterion      string  `json:"criterion"`
	MaxFailureRate float64 `json:"max_failure_rate,omitempty"`

	advisory bool
}

// OfBlocks sums up a rule's checks.
func OfBlocks(r measure.Rule, blocks []Checked) RuleResult {
	counts := map[Result]int{}
	for _, b := range blocks {
		if i := slices.IndexFunc(b.Checks, func(c Check) bool { return c.Rule == r.Name }); i >= 0 {
			counts[b.Checks[i].Result]++
		}
	}
	result := RuleResult{Failed: counts[Failed] + counts[Warned], Open: counts[Open], Waived: counts[Waived]}
	result.Judged = counts[Passed] + result.Failed + result.Open + result.Waived
	return result.concluded(r, r.Level)
}

// OfFindings sums up a rule's findings, which have these levels. One call can have several.
func OfFindings(r measure.Rule, judged int, levels []policy.Level) RuleResult {
	level := policy.Warn
	if slices.Contains(levels, policy.Fail) {
		level = policy.Fail
	}
	return RuleResult{Judged: judged, Failed: min(len(levels), judged)}.concluded(r, level)
}

func (result RuleResult) concluded(r measure.Rule, level policy.Level) RuleResult {
	m := measure.Of(r.Rule)
	result.ID, result.Unit, result.Criterion, result.advisory = r.Name, string(m.Unit), m.Criterion(r), isAdvisory(r.Rule)
	switch result.MaxFailureRate = policy.Value(r.MaxFailureRate, 0); {
	case result.Judged == 0:
		result.Verdict = NotExercised
	case float64(result.Failed)/float64(result.Judged) <= result.MaxFailureRate:
		result.Verdict = Pass
	default:
		result.Verdict = Verdict(level)
	}
	if result.Standing = result.Verdict; result.Open == result.Judged {
		result.Standing = NotExercised
	}
	return result
}

// MaxBlocks is the id under which the key max_blocks is shown among the rules.
const MaxBlocks = "max-blocks"

// OfCount holds the judged blocks against a limit.
func OfCount(blocks []Checked, limit int) RuleResult {
	result := RuleResult{ID: MaxBlocks, Verdict: Pass, Judged: stats.Count(blocks, Checked.isJudged), Unit: string(measure.Blocks), Criterion: "at most " + words.Count(limit, "judged block")}
	if result.Judged > limit {
		result.Verdict, result.Failed = Fail, result.Judged-limit
	}
	result.Standing = result.Verdict
	return result
}
