package metrics

import (
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
)

// decide gives the verdict. A gate must never pass because it saw nothing.
func (j *judge) decide() {
	r := j.report
	for _, rule := range r.Rules {
		if rule.Verdict == Fail {
			r.Reasons = append(r.Reasons, fmt.Sprintf("%s failed on %s of %s", rule.ID, words.Number(rule.Failed), words.Count(rule.Judged, rule.Unit)))
		}
	}
	if len(r.Reasons) > 0 {
		r.Verdict = Fail
		return
	}

	judged, failed := 0, 0
	for _, b := range r.Blocks {
		if len(b.JudgedRules) > 0 {
			judged++
		}
		if len(b.FailedRules) > 0 || slices.ContainsFunc(b.Checks, func(c Check) bool { return c.Result == CheckWaived }) {
			failed++
		}
	}
	if doubts := j.doubts(judged); len(doubts) > 0 {
		r.Verdict, r.Reasons = Inconclusive, doubts
		return
	}
	r.Verdict = Pass
	r.Reasons = []string{fmt.Sprintf("no rule failed on %s and %s", words.Count(judged, "judged block"), words.Count(r.Inputs.Calls, "call"))}
	if judged > 0 {
		r.Strength = &Strength{Blocks: judged, Failures: failed, MaxRate: stats.UpperBound(failed, judged)}
	}
}

// doubts lists what keeps a report with no failure from passing.
func (j *judge) doubts(judged int) (doubts []string) {
	doubt := func(format string, args ...any) { doubts = append(doubts, fmt.Sprintf(format, args...)) }
	r, where := j.report, words.Some(j.Sources, 3)
	switch need := r.Policy.MinBlocks; {
	case r.Inputs.Files == 0 && j.isFiltered():
		doubt("no session in %s fits the filters", where)
	case r.Inputs.Files == 0:
		doubt("no transcripts were found in %s", where)
	case r.Inputs.Calls == 0:
		doubt("no tool call was seen in %s", where)
	case judged < need && len(r.Blocks) == 0:
		doubt("no blocks were found in %s, so nothing was tested (--min-blocks is %d)", where, need)
	case judged < need:
		doubt("%s of %s could be judged, and --min-blocks is %d", words.Number(judged), words.Count(len(r.Blocks), "block"), need)
	case len(r.Rules) == 0:
		doubt("the policy has no rule that is on")
	}

	for _, want := range j.Require {
		got := 0
		for _, c := range j.cases {
			// What no rule applies to, such as a person's refusal, only has to be there.
			if c.guard.IsAnyOf([]string{want.Guard}) && (len(c.JudgedRules) > 0 || len(c.Checks) == 0) {
				got++
			}
		}
		if got < want.Count {
			doubt("--require asks for %s of %s, and %d were judged", words.Count(want.Count, "block"), want.Guard, got)
		}
	}
	if j.AllowPartial {
		return doubts
	}

	var open []string
	for _, b := range r.Blocks {
		if slices.ContainsFunc(b.Checks, func(c Check) bool { return c.Result == CheckOpen }) ||
			b.Window == Open && len(b.JudgedRules) > 0 && b.Waiver == "" {
			open = append(open, b.ID)
		}
	}
	if len(open) > 0 {
		doubt("the transcript stops inside the window of %s (%s); --allow-partial accepts that", words.Count(len(open), "block"), words.Some(open, 3))
	}
	if r.Inputs.LostRecords > 0 {
		doubt("%s could not be read; --allow-partial accepts that", words.Count(r.Inputs.LostRecords, "record"))
	}
	return doubts
}

func (j *judge) isFiltered() bool {
	s := j.Scope
	return len(s.Sessions)+len(s.Projects) > 0 || !s.Since.IsZero() || !s.Until.IsZero()
}

// warnAboutDirections lists the middleware refusals that leave the agent to guess.
func (j *judge) warnAboutDirections() {
	var silent, unrouted []string
	for _, b := range j.report.Blocks {
		switch tool := policy.BareTool(b.Tool); {
		case !b.Guard.IsMiddleware():
		case b.NextAction == "":
			silent = append(silent, tool)
		case !j.policy.KnowsAction(b.NextAction):
			unrouted = append(unrouted, b.NextAction+" ("+tool+")")
		}
	}
	distinct := func(list []string) string { return words.Some(slices.Compact(slices.Sorted(slices.Values(list))), 5) }
	if len(silent) > 0 {
		j.warn("%s named no next_action: %s", words.Count(len(silent), "middleware refusal"), distinct(silent))
	}
	if len(unrouted) > 0 {
		j.warn("%s named a next_action that has no route: %s", words.Count(len(unrouted), "middleware refusal"), distinct(unrouted))
	}
}

// Headline is the verdict and its reasons, on one line.
func (r *Report) Headline() string {
	return strings.ToUpper(string(r.Verdict)) + ": " + strings.Join(r.Reasons, "; ")
}
