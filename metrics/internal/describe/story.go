package describe

import (
	"cmp"
	"slices"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/report"
)

// story tells the turns from a block's own up to that at an index, call by call.
func (d Describer) story(s measure.Subject, last int) (steps []report.Step) {
	reads, doubts := d.Reader.Reads(s.Branch, s.At+1, last+1)
	for at := s.At; at <= last; at++ {
		t := s.Branch.Turns[at]
		if !t.IsReal() { // the file lacks the refused call
			continue
		}
		growth := s.Branch.Growth(at)
		step := report.Step{
			Turn: at - s.At, File: d.View.Path(t.ThreadCopy.Path), Line: t.Line, Time: report.OptionalTime(t.Time),
			Prompted: t.Spoke != "" && at > s.At,
			Growth:   growth.Value(), Estimated: growth.Estimated, Compacted: t.Compacted, Calls: []report.StepCall{},
		}
		if t.Context > 0 {
			step.Context = new(t.Context)
		}
		for _, c := range t.Calls {
			own := 0
			for own < len(reads) && reads[own].Call == c {
				own++
			}
			told := stepCall(s, block.Step{Call: c, At: at}, reads[:own])
			isDoubt := func(r block.Read) bool { return r.Call == c }
			if slices.ContainsFunc(doubts, isDoubt) || s.Episode != nil && isCall(s.Episode.Doubt, c) {
				told.Roles = append(told.Roles, report.RoleDoubt)
			}
			step.Calls = append(step.Calls, told)
			reads = reads[own:]
		}
		steps = append(steps, step)
	}
	return steps
}

func stepCall(s measure.Subject, c block.Step, reads []block.Read) report.StepCall {
	call := report.StepCall{
		Tool: c.Tool, Target: cmp.Or(c.Path, c.Does().Skill, c.Does().Input("subagent_type")),
		Command: words.Clip(c.Command, report.MaxText),
		Line:    c.Line, Tokens: s.Branch.Share(c.At, c.Call).Value(), Roles: []report.Role{},
	}
	mark := func(role report.Role, has bool) {
		if has && !slices.Contains(call.Roles, role) {
			call.Roles = append(call.Roles, role)
		}
	}
	if e := s.Episode; c.At > s.At {
		mark(report.RoleBypass, e != nil && isCall(e.Sidestep, c.Call))
		mark(report.RoleRetry, s.IsRetry(c.Call) || e != nil && e.Tried(c) && !isCall(e.Sidestep, c.Call))
		for _, r := range reads {
			mark(report.RoleRead, !r.Exempt)
			mark(report.RoleLoad, r.Exempt)
			call.Sets = append(call.Sets, r.Set)
		}
		mark(report.RoleRoute, s.IsRoute(c.Call))
		mark(report.RoleSettles, e != nil && isCall(e.Settled, c.Call))
	}
	mark(report.RoleRefused, s.IsRefused(c.Call))
	return call
}

func isCall(s *episode.Attempt, c *timeline.Call) bool { return s != nil && s.Call == c }
