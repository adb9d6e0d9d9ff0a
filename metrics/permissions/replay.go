package permissions

import (
	"context"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/permission"
	"bro-audit/metrics/report"
)

// Replay decides each call of a history under two settings, and lists what changes.
// episodes, which are the history's, tell which calls were sidesteps.
func (h History) Replay(ctx context.Context, today, proposed permission.Settings, episodes []*report.Episode) (*report.SettingsReplay, error) {
	type callID struct{ session, toolUse string }
	wentAround := map[callID]string{}
	for _, e := range episodes {
		if e.Sidestep != nil {
			wentAround[callID{e.SessionID, e.Sidestep.ToolUseID}] = e.Cause
		}
	}
	none := []report.ChangedCall{}
	out := &report.SettingsReplay{Schema: 1, NewlyRefused: none, NewlyAsked: none, NewlyAllowed: none, Unknown: none}
	lists := map[permission.Outcome]*[]report.ChangedCall{
		permission.Deny: &out.NewlyRefused, permission.Ask: &out.NewlyAsked, permission.Allow: &out.NewlyAllowed, permission.Unknown: &out.Unknown,
	}
	err := h.each(ctx, func(c pastCall) {
		out.Calls++
		before, after := c.under(today), c.under(proposed)
		cause, isSidestep := wentAround[callID{c.SessionID, c.ToolUseID}]
		if isSidestep && after.Outcome != permission.Deny {
			out.Gaps++
		}
		// Whether a skill is asked about is in its own file, which no change of settings touches.
		isInDoubt := after.Outcome == permission.Unknown && call.KindOf(c.Tool) != call.Loader
		if before.Outcome == after.Outcome && !isInDoubt {
			return
		}
		changed := h.changed(c, before.Outcome, newRuleFirst(after, today))
		changed.Sidestep, changed.Cause = isSidestep, cause
		if e := newRuleFirst(before, proposed).Rule(); e != nil {
			changed.RuleBefore = shown(e.Text)
		}
		*lists[after.Outcome] = append(*lists[after.Outcome], changed)
	})
	return out, err
}

// newRuleFirst leads a decision's rules with one that the other settings lack. A compound
// command can take several rules, and that is the one that makes the difference.
func newRuleFirst(d permission.Decision, other permission.Settings) permission.Decision {
	for i, e := range d.Rules {
		if !slices.ContainsFunc(other.Rules, func(o *permission.Entry) bool { return o.Text == e.Text && o.List == e.List }) {
			d.Rules = d.Rules[i:]
			break
		}
	}
	return d
}
