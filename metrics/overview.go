package metrics

import (
	"context"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// overview is what is counted or gathered over the whole scope, blocks or none.
type overview struct {
	queries.Totals
	charges charges
	damage  []queries.Damage
	prompts []facts.Event // only for Options.Detail.News
}

func loadOverview(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (c overview, err error) {
	if !opts.NoSums {
		c.Totals, err = store.Totals(ctx)
		if err != nil {
			return c, err
		}
		c.charges, err = loadCharges(ctx, store, p, c.Hooks, opts)
		if err != nil {
			return c, err
		}
	}
	c.damage, err = store.Damage(ctx)
	if err != nil {
		return c, err
	}
	if opts.Detail.News {
		c.prompts, err = store.Events(ctx, facts.Prompt)
		if err != nil {
			return c, err
		}
	}
	return c, nil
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
