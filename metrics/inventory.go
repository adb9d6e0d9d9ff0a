package metrics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// inventory is the little that has to be known of the whole scope to tell which sessions
// have blocks: its threads and its errors.
type inventory struct {
	threads     map[facts.ThreadID]*facts.Copy
	sessions    map[string][]*facts.Copy
	refusals    []*block.Refusal // until they are handed to their sessions
	refused     map[facts.CallKey]bool
	inSubagents []policy.Kind    // of the guards that refused one
	others      []*block.Refusal // errors that are no blocks, where anything needs them
	logs        []facts.AuditLog
	auditRows   []facts.AuditRow
}

// selectScope sets the store's scope, and notes in opts which project that came to.
func selectScope(ctx context.Context, store *queries.Store, opts *Options) error {
	if len(opts.Here) > 0 {
		found, err := store.HasProject(ctx, opts.Here)
		if err != nil {
			return err
		}
		if found {
			opts.Scope.Projects = opts.Here
		}
	}
	return store.Select(ctx, opts.Scope)
}

func takeInventory(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (stock inventory, err error) {
	threads, err := store.Threads(ctx)
	if err != nil {
		return stock, err
	}
	stock.threads, stock.sessions = make(map[facts.ThreadID]*facts.Copy, len(threads)), map[string][]*facts.Copy{}
	for i := range threads {
		t := &threads[i]
		stock.threads[t.ID], stock.sessions[t.SessionID] = t, append(stock.sessions[t.SessionID], t)
	}
	if stock.logs, err = store.AuditLogs(ctx); err == nil && len(stock.logs) > 0 {
		stock.auditRows, err = store.AuditRows(ctx, tmb.RefusalEvents())
	}
	if err != nil {
		return stock, err
	}

	keepAll := opts.Unclaimed || len(stock.logs) > 0
	var claims []claim
	err = store.EachError(ctx, func(e *facts.Failure) {
		// A stream can show an error to be a block that its native copy does not.
		if guard := block.Classify(p, e); keepAll || e.Streamed || block.IsGuards(guard) {
			claims = append(claims, claim{new(*e), guard})
		}
	})
	stock.groupCopies(claims)
	return stock, err
}

// claim is a copy of an error, and the guard that claims it, if any.
type claim struct {
	*facts.Failure
	guard *policy.Guard
}

func (stock *inventory) groupCopies(claims []claim) {
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(timeline.PreferCopy(stock.threads[a.Thread], stock.threads[b.Thread]), cmp.Compare(a.Call, b.Call))
	})
	var all []*block.Refusal
	byID := map[[2]string]*block.Refusal{}
	for _, c := range claims {
		id := [2]string{c.MessageID, c.ToolUseID}
		if byID[id] == nil {
			byID[id] = &block.Refusal{}
			all = append(all, byID[id])
		}
		byID[id].Add(c.Failure, c.guard)
	}
	stock.refused = map[facts.CallKey]bool{}
	for _, r := range all {
		if !block.IsGuards(r.Guard) {
			stock.others = append(stock.others, r)
			continue
		}
		stock.refusals = append(stock.refusals, r)
		for _, e := range r.Copies {
			if stock.refused[e.CallKey] = true; stock.threads[e.Thread].AgentID != "" && !slices.Contains(stock.inSubagents, r.Guard.Kind) {
				stock.inSubagents = append(stock.inSubagents, r.Guard.Kind)
			}
		}
	}
}

// period returns the first and the last time of any thread.
func (stock *inventory) period() (first, last time.Time) {
	for _, t := range stock.threads {
		if first.IsZero() || !t.Start.IsZero() && t.Start.Before(first) {
			first = t.Start
		}
		if t.End.After(last) {
			last = t.End
		}
	}
	return first, last
}

// cutRuns counts the sessions whose every copy is a stream that stops before its result.
func (stock *inventory) cutRuns() (n int) {
	for _, threads := range stock.sessions {
		latest := slices.MaxFunc(threads, func(a, b *facts.Copy) int {
			return cmp.Or(timeline.CompareBool(a.AgentID == "", b.AgentID == ""), a.End.Compare(b.End), a.Turns-b.Turns,
				timeline.CompareBool(timeline.IsCut(b), timeline.IsCut(a)))
		})
		if timeline.IsCut(latest) {
			n++
		}
	}
	return n
}
