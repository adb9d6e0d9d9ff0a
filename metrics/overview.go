package metrics

import (
	"context"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/audit"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// overview is what is counted or gathered over the whole scope, blocks or none.
type overview struct {
	queries.Totals
	damage      []queries.Damage
	failedHooks []measure.FailedHook
	protected   []measure.ProtectedCall
	prompts     []facts.Event // only for Options.Detail.News
}

func loadOverview(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (c overview, err error) {
	if c.Totals, err = store.Totals(ctx); err != nil {
		return c, err
	}
	if c.damage, err = store.Damage(ctx); err != nil {
		return c, err
	}
	if c.failedHooks, err = failedHooks(ctx, store); err != nil {
		return c, err
	}
	if opts.Detail.News {
		if c.prompts, err = store.Events(ctx, facts.Prompt); err != nil {
			return c, err
		}
	}
	if len(p.Protects) == 0 {
		return c, nil
	}
	sessionID, session := "", new(call.Session)
	err = store.RanCalls(ctx, measure.ProtectedCallTools(p), func(row queries.RanCall) {
		if row.SessionID != sessionID {
			sessionID, session = row.SessionID, new(call.Session)
		}
		if found, ok := measure.ProtectedCallOf(p, session, row.Exchange, row.Project, row.InScope); ok {
			c.protected = append(c.protected, found)
		}
	})
	return c, err
}

// lastPrompt returns the prompt with which the last run started.
func (c overview) lastPrompt(index scopeIndex, opts Options) (last describe.Place) {
	for _, e := range c.prompts {
		if t := index.threads[e.Thread]; t.AgentID == "" && e.Detail != facts.Queued {
			last = describe.Place{File: opts.view().Path(t.Path), Line: e.Line, Time: e.Time}
		}
	}
	return last
}

// evidence returns what the measures of the whole scope look at.
func (c overview) evidence(index scopeIndex, blocks []*describe.Block, audited *audit.Matches, opts Options) measure.Evidence {
	return measure.Evidence{
		Calls: c.Calls, ProtectedCalls: c.protected, Skill: opts.Demands.Skill, Audited: audited.Of(blocks),
		FailedHooks: slices.DeleteFunc(slices.Clone(c.failedHooks), func(h measure.FailedHook) bool { return index.refused[h.Call.CallKey] }),
	}
}

// failedHooks returns the failures of PreToolUse hooks whose call got a result.
func failedHooks(ctx context.Context, store *queries.Store) (failed []measure.FailedHook, err error) {
	events, err := store.Events(ctx, facts.HookFailure)
	if err != nil {
		return nil, err
	}
	keys := make([]facts.CallKey, len(events))
	for i, e := range events {
		keys[i] = e.CallKey
	}
	exchanges, err := store.Exchanges(ctx, keys)
	calls := map[facts.CallKey]*facts.Exchange{}
	for i := range exchanges {
		calls[exchanges[i].CallKey] = &exchanges[i]
	}
	for _, e := range events {
		if c := calls[e.CallKey]; c != nil && c.Answered {
			failed = append(failed, measure.FailedHook{Event: e, Call: &c.Call})
		}
	}
	return failed, err
}
