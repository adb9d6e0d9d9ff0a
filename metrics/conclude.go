package metrics

import (
	"cmp"
	"slices"

	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/report"
)

// conclude sets the verdict. Where nobody watched the job, its first reasons tell what happened, and what to do.
func conclude(r *report.Report, d verdict.Decision) {
	r.Verdict = d.Verdict
	r.Strength = d.Strength
	r.Reasons = append(whatHappened(r), d.Reasons...)
	if isJob(r) && r.Inputs.Calls > 0 && slices.ContainsFunc(r.Rules, sawNoHooks) {
		r.Warn("a stream has no hook events, so a hook that failed may not show; if the job has hooks, pass --include-hook-events to claude")
	}
}

// isJob reports whether r is on runs that nobody watched.
func isJob(r *report.Report) bool { return slices.Contains(r.Policy.Presets, "unattended") }

func sawNoHooks(rule report.RuleResult) bool {
	return rule.ID == "failed-open" && rule.Verdict == report.NotExercised
}

// whatHappened tells of each rule that gave r its verdict, in the order of cause and effect: a run that
// died, a refusal, what a call did, and then the work that was left undone.
func whatHappened(r *report.Report) []string {
	if r.Verdict == report.Pass {
		return nil
	}
	var died, refused, did, undone []string
	for _, rule := range r.Rules {
		if rule.Verdict != r.Verdict {
			continue
		}
		switch unit := measure.Unit(rule.Unit); {
		case rule.ID == "expected":
			undone = append(undone, latestFinding(r, rule)...)
		case unit == measure.Sessions:
			died = append(died, latestFinding(r, rule)...)
		case rule.ID == verdict.MaxBlocks:
			refused = worstEpisode(r, func(*report.Episode) bool { return true })
		case !isJob(r):
		case unit == measure.Calls:
			did = append(did, latestFinding(r, rule)...)
		case refused == nil:
			refused = worstEpisode(r, func(e *report.Episode) bool { return e.Standing == r.Verdict })
		}
	}
	if refused == nil && undone != nil { // a refusal is the likeliest reason
		undone = append(undone, worstEpisode(r, func(e *report.Episode) bool { return e.Standing == report.Inconclusive })...)
	}
	return slices.Concat(died, refused, did, undone)
}

// latestFinding returns the message of the latest finding that gave a rule its verdict, if it has one.
func latestFinding(r *report.Report, rule report.RuleResult) []string {
	for _, f := range slices.Backward(r.Findings) {
		if f.Rule == rule.ID && f.Level == rule.Verdict {
			return []string{f.Message}
		}
	}
	return nil
}

// worstEpisode tells of one of the episodes that pass a test, if any does: one that failed, and of those the longest.
func worstEpisode(r *report.Report, test func(*report.Episode) bool) []string {
	episodes := slices.DeleteFunc(slices.Clone(r.Episodes), func(e *report.Episode) bool { return !test(e) })
	if len(episodes) == 0 {
		return nil
	}
	worst := slices.MaxFunc(episodes, func(a, b *report.Episode) int {
		return cmp.Or(timeline.CompareBool(a.Standing == report.Fail, b.Standing == report.Fail), len(a.Blocks)-len(b.Blocks))
	})
	summary := r.Summary(worst)
	isWorst := func(b *report.Block) bool { return b.ID == worst.ID }
	if i := slices.IndexFunc(r.Blocks, isWorst); i >= 0 && r.Verdict == report.Inconclusive {
		for _, check := range r.Blocks[i].Checks {
			if check.Result == report.CheckUnclear {
				return []string{summary, check.Why}
			}
		}
	}
	return []string{summary}
}
