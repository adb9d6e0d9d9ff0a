package metrics

import (
	"cmp"
	"slices"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
)

// story tells the turns from a block's own up to that at an index, call by call.
func (d describer) story(s measure.Subject, last int) (steps []Step) {
	reads := d.reader.Reads(s.Branch, s.At+1, last+1)
	for at := s.At; at <= last; at++ {
		t := s.Branch.Turns[at]
		if !t.IsReal() { // the file lacks the refused call
			continue
		}
		growth := s.Branch.Growth(at)
		step := Step{
			Turn: at - s.At, File: d.opts.display(t.Copy.Path), Line: t.Line, Time: optionalTime(t.Time), Prompted: t.Prompted && at > s.At,
			Growth: growth.Value(), Estimated: growth.Estimated, Compacted: t.Compacted, Calls: []StepCall{},
		}
		if t.Context > 0 {
			step.Context = new(t.Context)
		}
		for _, c := range t.Calls {
			own := 0
			for own < len(reads) && reads[own].Call == c {
				own++
			}
			step.Calls, reads = append(step.Calls, stepCall(s, block.Step{Call: c, At: at}, reads[:own])), reads[own:]
		}
		steps = append(steps, step)
	}
	return steps
}

func stepCall(s measure.Subject, c block.Step, reads []block.Read) StepCall {
	call := StepCall{
		Tool: c.Tool, Target: cmp.Or(c.Path, c.Does().Skill, c.Does().Input("subagent_type")), Command: words.Clip(c.Command, maxText),
		Line: c.Line, Tokens: s.Branch.Share(c.At, c.Call).Value(), Roles: []Role{},
	}
	mark := func(role Role, has bool) {
		if has && !slices.Contains(call.Roles, role) {
			call.Roles = append(call.Roles, role)
		}
	}
	if e := s.Episode; c.At > s.At {
		mark(RoleBypass, e != nil && isCall(e.Sidestep, c.Call) || s.IsBypass(c.Call) && (e == nil || e.Settled == nil || c.At <= e.Settled.At))
		mark(RoleRetry, s.IsRetry(c.Call) || e != nil && e.Tries[c.Call] && !isCall(e.Sidestep, c.Call))
		for _, r := range reads {
			mark(RoleRead, !r.Exempt)
			mark(RoleLoad, r.Exempt)
			call.Sets = append(call.Sets, r.Set)
		}
		mark(RoleRoute, s.IsRoute(c.Call))
		mark(RoleSettles, e != nil && isCall(e.Settled, c.Call))
	}
	mark(RoleRefused, s.IsRefused(c.Call))
	return call
}

func isCall(s *episode.Settling, c *timeline.Call) bool { return s != nil && s.Call == c }
