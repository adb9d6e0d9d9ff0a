package verdict

import (
	"fmt"
	"slices"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Case is all that a verdict rests on.
type Case struct {
	Policy *policy.Policy
	Rules  []report.RuleResult
	Blocks []Checked

	Where      string // the places in which transcripts were looked for, or "" if none was asked for
	Filtered   bool   // some sessions may have been left out
	Files      int
	Calls      int
	Lost       int // records that could not be read
	Unanalysed int // commands that are past a limit
	CutRuns    int // streams that stop before their result

	Require      []Requirement
	AllowPartial bool
}

// Requirement asks for at least Count judged blocks of a guard.
type Requirement struct {
	Guard string
	Count int
}

// Decision is a verdict and its reasons.
type Decision struct {
	Verdict  report.Verdict
	Reasons  []string
	Strength *report.Strength // of a pass that judged some blocks
}

// Decide gives the verdict. A gate must never pass because it saw nothing.
func Decide(c Case) Decision {
	if failures := c.failures(); len(failures) > 0 {
		return Decision{Verdict: report.Fail, Reasons: failures}
	}
	judged := stats.Count(c.Blocks, Checked.isJudged)
	doubts := append(c.unclear(), c.unmet()...)
	if !c.AllowPartial {
		doubts = append(doubts, c.gaps()...)
	}
	if nothing := c.nothingTested(judged, len(doubts) == 0); nothing != "" {
		doubts = append([]string{nothing}, doubts...)
	}
	if len(doubts) > 0 {
		return Decision{Verdict: report.Inconclusive, Reasons: doubts}
	}

	return c.pass(judged)
}

func (c Case) pass(judged int) Decision {
	reason := fmt.Sprintf("no rule failed on %s and %s", words.Count(judged, "judged block"), words.Count(c.Calls, "call"))
	if c.Where == "" {
		reason = "no rule failed on the skill, and no transcript was judged"
	}
	d := Decision{Verdict: report.Pass, Reasons: []string{reason}}
	if judged > 0 {
		failed := stats.Count(c.Blocks, func(b Checked) bool { return b.has(report.CheckFailed, report.CheckWaived) })
		d.Strength = &report.Strength{Blocks: judged, Failures: failed, MaxRate: stats.UpperBound(failed, judged)}
	}
	return d
}

func (c Case) failures() (reasons []string) {
	for _, rule := range c.Rules {
		if rule.Verdict == report.Fail {
			reasons = append(reasons, failureOf(rule))
		}
	}
	return reasons
}

func failureOf(rule report.RuleResult) string {
	if rule.ID == MaxBlocks {
		allowed := words.Number(rule.Judged - rule.Failed)
		return fmt.Sprintf("%s failed: %s, and it allows %s", rule.ID, words.Count(rule.Judged, "judged block"), allowed)
	}
	return fmt.Sprintf("%s failed on %s of %s", rule.ID, words.Number(rule.Failed), words.Count(rule.Judged, rule.Unit))
}

// nothingTested says why a pass would prove nothing, or returns "".
func (c Case) nothingTested(judged int, noOtherDoubt bool) string {
	need := *c.Policy.MinBlocks
	switch {
	case c.Where == "" && need <= 1: // only the skill is judged
	case c.Files == 0 && c.Filtered:
		return fmt.Sprintf("no session in %s fits the filters", c.Where)
	case c.Files == 0:
		return "no transcripts were found in " + c.Where
	case c.Calls == 0:
		return "no tool call was seen in " + c.Where
	case judged < need && len(c.Blocks) == 0:
		reason := fmt.Sprintf("no blocks were found in %s, so nothing was tested (--min-blocks is %d)", c.Where, need)
		if noOtherDoubt && !policy.Value(c.Policy.Unattended, false) {
			reason += "; for a job that should meet no refusal, use --preset unattended"
		}
		return reason
	case judged < need:
		found := words.Count(len(c.Blocks), "block")
		return fmt.Sprintf("%s of %s could be judged, and --min-blocks is %d", words.Number(judged), found, need)
	}
	if !slices.ContainsFunc(c.Rules, func(r report.RuleResult) bool { return !r.Advisory }) {
		return "the policy has no rule that is on"
	}
	return ""
}

// unclear lists the rules that are in doubt, and what settles each.
func (c Case) unclear() (doubts []string) {
	for _, rule := range c.Rules {
		if rule.Verdict != report.Inconclusive {
			continue
		}
		var ids []string
		for _, b := range c.Blocks {
			if slices.Contains(b.Rules(report.CheckUnclear), rule.ID) {
				ids = append(ids, b.ID)
			}
		}
		doubt := fmt.Sprintf("%s is in doubt on %s", rule.ID, words.Count(rule.Unclear, rule.Unit))
		if len(ids) == 0 {
			doubt += "; --allow-partial accepts that"
		} else {
			doubt += " (" + words.Some(ids, 3) + "); `bro-audit explain ID` shows why, and the waiver that settles it"
		}
		doubts = append(doubts, doubt)
	}
	return doubts
}

// unmet lists the guards and rules that were asked for, and were not exercised.
func (c Case) unmet() (doubts []string) {
	for _, want := range c.Require {
		// What no rule applies to, such as a person's refusal, only has to be there.
		got := stats.Count(c.Blocks, func(b Checked) bool {
			isWanted := string(b.Guard) == want.Guard || b.GuardName == want.Guard
			return isWanted && (b.isJudged() || !b.has(report.CheckNotJudged))
		})
		if got < want.Count {
			wanted := words.Count(want.Count, "block")
			doubts = append(doubts, fmt.Sprintf("--require asks for %s of %s, and %d were judged", wanted, want.Guard, got))
		}
	}
	for _, id := range c.Policy.RequireRules {
		isExercised := func(r report.RuleResult) bool { return r.ID == id && r.Standing != report.NotExercised }
		if !slices.ContainsFunc(c.Rules, isExercised) {
			doubts = append(doubts, fmt.Sprintf("--require-rule asks for %s, which had nothing to judge", id))
		}
	}
	return doubts
}

// gaps lists what was not seen, and could have failed.
func (c Case) gaps() (doubts []string) {
	doubt := func(n int, format string, thing string) {
		if n > 0 {
			doubts = append(doubts, fmt.Sprintf(format, words.Count(n, thing))+"; --allow-partial accepts that")
		}
	}
	var open []string
	for _, b := range c.Blocks {
		if b.isOpen() {
			open = append(open, b.ID)
		}
	}
	doubt(len(open), "the transcript stops inside the window of %s ("+words.Some(open, 3)+")", "block")
	doubt(c.Lost, "%s could not be read", "record")
	doubt(c.Unanalysed, "%s could not be analysed in full", "command")
	if policy.Value(c.Policy.WholeRuns, false) {
		doubt(c.CutRuns, "%s stopped before its result, as a job does that is killed", "stream")
	}
	return doubts
}
