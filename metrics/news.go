package metrics

import (
	"slices"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/metrics/policy"
)

// findNews finds the rules that have failed since a session's last prompt.
func (j *judge) findNews() {
	if !j.News {
		return
	}
	prompts := slices.DeleteFunc(j.events[facts.Prompt], func(e facts.Event) bool { return j.threads[e.Thread].AgentID != "" })
	isOld := func(string, int, time.Time) bool { return false }
	if len(prompts) > 0 {
		last := prompts[len(prompts)-1]
		isOld = func(file string, line int, at time.Time) bool {
			if file == j.display(j.threads[last.Thread].Path) {
				return line < last.Line
			}
			return at.Before(last.Time)
		}
	}

	for _, r := range j.policy.Rules {
		isNew := slices.ContainsFunc(j.report.Findings, func(f Finding) bool {
			return f.Rule == r.Name && f.Level == Fail && !isOld(f.File, f.Line, policy.Value(f.Time, time.Time{}))
		})
		for _, c := range j.cases {
			if !slices.Contains(c.FailedRules, r.Name) || !r.Measure.OfWindow() {
				continue
			}
			// A window outlasts a prompt. What counts is whether its earlier turns had broken the rule.
			earlier, old := r, 0
			for _, t := range j.window(c, policy.Value(r.Within, *j.policy.Window)).turns {
				if isOld(c.File, t.Line, t.Time) {
					old++
				}
			}
			earlier.Within = &old
			isNew = isNew || old == 0 || !j.observe(&earlier, c).broken
		}
		if isNew {
			j.report.News = append(j.report.News, r.Name)
		}
	}
}
