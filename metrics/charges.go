package metrics

import (
	"context"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// charges is the part of the bill that the store sums up, since most of its sessions have no block and are never loaded.
type charges struct {
	lines     []bill.Line
	approvals []bill.Approval
}

// loadCharges asks only about what the filters show, and what the tallies of the hooks leave possible.
func loadCharges(ctx context.Context, store *queries.Store, p *policy.Policy, tallies []facts.HookTally, opts Options) (c charges, err error) {
	calendar := queries.Calendar{Zone: opts.Zone, Split: opts.Split}
	shows := func(kind policy.Kind) bool { return opts.view().HasGuard(&policy.Guard{Kind: kind}) }
	if shows(policy.Hook) {
		c.lines, err = loadHookLines(ctx, store, p, tallies, calendar)
		if err != nil {
			return c, err
		}
	}
	if shows(policy.Approval) {
		prompts := bill.NewPrompts(p)
		err = store.EachApproved(ctx, calendar, prompts.Add)
		c.lines = append(c.lines, prompts.Lines()...)
		c.approvals = prompts.Approvals()
	}
	c.approvals = slices.DeleteFunc(c.approvals, func(a bill.Approval) bool { return !opts.view().HasCause(a.Cause) })
	return c, err
}

func loadHookLines(ctx context.Context, store *queries.Store, p *policy.Policy, tallies []facts.HookTally, calendar queries.Calendar) ([]bill.Line, error) {
	names := cause.HookNames{}
	injections, err := store.Injections(ctx, calendar)
	if err != nil {
		return nil, err
	}
	lines := bill.Injected(p, injections, names)
	if slices.ContainsFunc(tallies, func(t facts.HookTally) bool { return t.Timed > 0 }) {
		waits, err := store.HookWaits(ctx, calendar)
		if err != nil {
			return nil, err
		}
		lines = append(lines, bill.HookTime(waits, names)...)
	}
	if slices.ContainsFunc(tallies, func(t facts.HookTally) bool { return t.Outcome == facts.HookObjected }) {
		objections, err := store.Objections(ctx, calendar)
		if err != nil {
			return nil, err
		}
		lines = append(lines, bill.Objections(p, objections, names)...)
	}
	return lines, nil
}

// shown returns the lines of the whole bill that the report shows, given the episodes that it does.
func (c charges) shown(episodes []describe.Episode, opts Options) []bill.Line {
	lines := slices.DeleteFunc(slices.Clone(c.lines), func(l bill.Line) bool { return !opts.view().HasCause(l.Name) })
	for _, e := range episodes {
		lines = append(lines, bill.Blocks(e.Episode, e.Own, opts.Zone, opts.Split))
	}
	return lines
}
