package metrics

import (
	"context"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// census is what is counted or gathered over the whole scope, blocks or none.
type census struct {
	queries.Totals
	damage      []queries.Damage
	failedHooks []measure.FailedHook
	deeds       []measure.Deed
	prompts     []facts.Event // only for Options.News
	split       [2]queries.Extent
}

func takeCensus(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (c census, err error) {
	if c.Totals, err = store.Totals(ctx); err != nil {
		return c, err
	}
	if c.damage, err = store.Damage(ctx); err != nil {
		return c, err
	}
	if c.failedHooks, err = failedHooks(ctx, store); err != nil {
		return c, err
	}
	if opts.News {
		if c.prompts, err = store.Events(ctx, facts.Prompt); err != nil {
			return c, err
		}
	}
	if !opts.SplitAt.IsZero() {
		if c.split, err = store.Split(ctx, opts.SplitAt); err != nil {
			return c, err
		}
	}
	if len(p.Protects) == 0 {
		return c, nil
	}
	err = store.Deeds(ctx, measure.DeedTools(p), func(row queries.Deed) {
		if deed, ok := measure.DeedOf(p, row.Call, row.Project, row.InScope); ok {
			c.deeds = append(c.deeds, deed)
		}
	})
	return c, err
}

// failedHooks returns the failures of PreToolUse hooks whose call got a result.
func failedHooks(ctx context.Context, store *queries.Store) (failed []measure.FailedHook, err error) {
	events, err := store.Events(ctx, facts.HookFailure)
	if err != nil {
		return nil, err
	}
	var spans []queries.Span
	for _, e := range events { // the hook's record can be written before the call's
		spans = append(spans, queries.Span{Thread: e.Thread, First: e.Turn, Last: e.Turn + 1})
	}
	stretch, err := store.Stretch(ctx, spans)
	calls := map[facts.CallKey]*facts.Exchange{}
	for i := range stretch.Calls {
		calls[stretch.Calls[i].CallKey] = &stretch.Calls[i]
	}
	for _, e := range events {
		if c := calls[e.CallKey]; c != nil && c.Answered {
			failed = append(failed, measure.FailedHook{Event: e, Call: &c.Call})
		}
	}
	return failed, err
}

// lastPrompt returns the prompt with which the last run started.
func (c census) lastPrompt(stock inventory, opts Options) (last place) {
	for _, e := range c.prompts {
		if t := stock.threads[e.Thread]; t.AgentID == "" && e.Detail != facts.Queued {
			last = place{opts.display(t.Path), e.Line, e.Time}
		}
	}
	return last
}

// evidence returns what the measures of the whole scope look at.
func (c census) evidence(stock inventory, blocks []*judgedBlock, audit *auditing, opts Options) measure.Evidence {
	return measure.Evidence{
		Calls: c.Calls, Deeds: c.deeds, Skill: opts.Skill, Audited: audit.of(blocks),
		FailedHooks: slices.DeleteFunc(slices.Clone(c.failedHooks), func(h measure.FailedHook) bool { return stock.refused[h.Call.CallKey] }),
	}
}
