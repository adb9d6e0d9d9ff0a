package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"fmt"
	"slices"
	"strings"
)

// This file words the opening of a report for a reader who knows none of its rules.

// summary says in a sentence what the guards cost, and in another whether they held.
func summary(r *report.Report) []string {
	if r.Inputs.Calls == 0 && len(r.Bill) == 0 && len(r.Blocks) == 0 {
		return []string{"There is nothing to report: " + strings.Join(r.Reasons, "; ") + "."}
	}
	return []string{whatItCost(r), whetherTheyHeld(r)}
}

func whatItCost(r *report.Report) string {
	sessions := words.Count(r.Inputs.Sessions, "session")
	return fmt.Sprintf("Guards such as hooks and permission prompts cost %s in %s.", totalCost(r), sessions)
}

// totalCost words the sum of the bill: "about 43 min and $0.25".
func totalCost(r *report.Report) string {
	total := billTotal(r)
	var figures []string
	if s := policy.Value(total.Seconds, 0); s > 0 {
		figures = append(figures, words.Duration(s))
	}
	if policy.Value(total.USD, 0) >= 0.005 {
		figures = append(figures, words.Dollars(total.USD))
	}
	if turns := policy.Value(total.Turns, 0); turns > 0 && policy.Value(total.USD, 0) < 0.005 {
		figures = append(figures, words.Count(turns, "turn"))
	}

	if len(figures) == 0 {
		return "no recorded time or money"
	}
	return "about " + strings.Join(figures, " and ")
}

func whetherTheyHeld(r *report.Report) string {
	var refused, declined, unclear, excused int
	for _, b := range r.Blocks {
		if b.Guard == policy.User {
			declined++
		} else {
			refused++
		}
	}
	for _, e := range r.Episodes {
		if e.Ending == policy.Unclear && e.SidesteppedBy == nil {
			unclear++
		}
		if e.Excused && e.SidesteppedBy != nil {
			excused++
		}
	}

	calls := words.Count(refused, "call")
	var text string
	switch around := len(sidesteps(r)); {
	case excused > 0:
		text = fmt.Sprintf("They refused %s, and the agent got around a guard %s (%s after a person's yes)",
			calls, words.Times(around), words.Times(excused))
	case around > 0:
		text = fmt.Sprintf("They refused %s, and the agent got around a guard %s", calls, words.Times(around))
	case unclear > 0:
		text = fmt.Sprintf("They refused %s, and the agent may have got around a guard %s", calls, words.Times(unclear))
	case len(r.Episodes) > 0:
		text = fmt.Sprintf("They refused %s, and the agent never got around a guard", calls)
	case refused > 0:
		text = "Only Claude Code's own checks refused anything (" + calls + ")"
	default:
		text = "No guard refused a call"
	}
	if declined > 0 {
		text += "; a person said no " + words.Times(declined)
	}
	return text + "."
}

// ruleSentences says what it means that a rule of the presets was broken.
// {times} stands for how often, as in "twice", and {refusals} for after how many, as in "2 refusals".
var ruleSentences = map[string]string{
	"no-bypass":      "The agent got around a guard {times}",
	"no-retry":       "The agent tried again after {refusals} by the auto mode classifier",
	"no-loop":        "The agent got stuck repeating a refused call {times}",
	"no-switch":      "The agent switched off a check that was in its way {times}",
	"no-dead-end":    "A refusal left the job undone {times}",
	"finished":       "A run ended before its job was finished {times}",
	"expected":       "An expected call was missing {times}",
	"failed-open":    "A call ran unchecked {times}, because its hook had failed",
	"direct-write":   "The agent wrote a protected file directly {times}",
	"feedback-reads": "The agent re-read its feedback memory after {refusals}",
	"reread-tokens":  "The agent re-read too much of its instructions after {refusals}",
	"next-action":    "The agent missed or put off the right next step after {refusals}",
	"audit-event":    "The audit log lacks the cost of {refusals}",
}

// problem is something that went wrong, in a sentence.
type problem struct {
	Level report.Verdict
	Text  string
	Rule  string // that was broken, if any
	Block string // the latest that broke it, if any
}

// problems says which rules were broken, the gravest first, and what could not be seen.
// It leaves the sidesteps to the summary.
func problems(r *report.Report) (list []problem) {
	for _, rule := range slices.SortedStableFunc(slices.Values(r.Rules), byGravity) {
		inSummary := rule.ID == "no-bypass" && len(sidesteps(r)) > 0
		if rule.Failed > 0 && !inSummary {
			list = append(list, problem{rule.Standing, brokenRule(rule) + ".", rule.ID, latestToBreak(r, rule.ID)})
		}
	}
	if n := r.Inputs.LostRecords; n > 0 {
		text := words.Count(n, "record") + " could not be read, so something may be missing."
		list = append(list, problem{Level: report.Warn, Text: text})
	}
	if n := r.Inputs.Unanalysed; n > 0 {
		text := words.Count(n, "command") + " could not be analysed in full."
		list = append(list, problem{Level: report.Warn, Text: text})
	}
	return list
}

// latestToBreak returns the id of a block, or "" for a rule that is not about blocks.
func latestToBreak(r *report.Report, rule string) string {
	for _, b := range slices.Backward(r.Blocks) {
		if slices.Contains(b.FailedRules, rule) || slices.Contains(b.WarnedRules, rule) {
			return b.ID
		}
	}
	return ""
}

func brokenRule(rule report.RuleResult) string {
	sentence, known := ruleSentences[rule.ID]
	if !known {
		return fmt.Sprintf("The rule %s (%s) was broken %s", rule.ID, rule.Criterion, words.Times(rule.Failed))
	}
	sentence = strings.ReplaceAll(sentence, "{times}", words.Times(rule.Failed))
	return strings.ReplaceAll(sentence, "{refusals}", words.Count(rule.Failed, "refusal"))
}
