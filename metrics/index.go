package metrics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
	"bro-audit/metrics/internal/audit"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// scopeIndex is the little that has to be known of the whole scope to tell which sessions
// have blocks: its threads and its errors.
type scopeIndex struct {
	threads   map[facts.ThreadID]*facts.ThreadCopy
	sessions  map[string][]*facts.ThreadCopy
	claims    []*block.Claim // until they are handed to their sessions
	refused   map[facts.CallKey]bool
	others    []*block.Claim // errors that are no blocks, where anything needs them
	logs      []facts.AuditLog
	auditRows []facts.AuditRow
}

// selectScope sets the store's scope, and notes in opts which project that came to.
func selectScope(ctx context.Context, store *queries.Store, opts *Options) error {
	if len(opts.Filter.Here) > 0 {
		found, err := store.HasProject(ctx, opts.Filter.Here)
		if err != nil {
			return err
		}
		if found {
			opts.Filter.Scope.Projects = opts.Filter.Here
		}
	}
	return store.Select(ctx, opts.Filter.Scope)
}

func loadIndex(ctx context.Context, store *queries.Store, p *policy.Policy) (index scopeIndex, err error) {
	threads, err := store.Threads(ctx)
	if err != nil {
		return index, err
	}
	index.threads, index.sessions = make(map[facts.ThreadID]*facts.ThreadCopy, len(threads)), map[string][]*facts.ThreadCopy{}
	for i := range threads {
		t := &threads[i]
		index.threads[t.ID] = t
		index.sessions[t.SessionID] = append(index.sessions[t.SessionID], t)
	}
	index.logs, err = store.AuditLogs(ctx)
	if err == nil && len(index.logs) > 0 {
		index.auditRows, err = store.AuditRows(ctx, tmb.RefusalEvents())
	}
	if err != nil {
		return index, err
	}

	var errs []*facts.Failure
	err = store.EachError(ctx, func(e *facts.Failure) {
		// A stream can show an error to be a block that its native copy does not, and an audit row can be of any error.
		if len(index.logs) > 0 || e.Streamed || p.Classify(refusal.Parse(e)).Refuses() {
			errs = append(errs, new(*e))
		}
	})
	slices.SortFunc(errs, func(a, b *facts.Failure) int {
		return cmp.Or(timeline.PreferCopy(index.threads[a.Thread], index.threads[b.Thread]), cmp.Compare(a.Call, b.Call))
	})
	index.addClaims(block.Claims(p, errs))
	return index, err
}

func (index *scopeIndex) addClaims(all []*block.Claim) {
	index.refused = map[facts.CallKey]bool{}
	for _, r := range all {
		if !r.Guard.Refuses() {
			index.others = append(index.others, r)
			continue
		}
		index.claims = append(index.claims, r)
		for _, e := range r.Copies {
			index.refused[e.CallKey] = true
		}
	}
}

// period returns the first and the last time of any thread.
func (index *scopeIndex) period() (first, last time.Time) {
	for _, t := range index.threads {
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
func (index *scopeIndex) cutRuns() (n int) {
	for _, threads := range index.sessions {
		latest := slices.MaxFunc(threads, func(a, b *facts.ThreadCopy) int {
			return cmp.Or(timeline.CompareBool(a.AgentID == "", b.AgentID == ""), a.End.Compare(b.End), a.Turns-b.Turns,
				timeline.CompareBool(timeline.IsCut(b), timeline.IsCut(a)))
		})
		if timeline.IsCut(latest) {
			n++
		}
	}
	return n
}

// auditInput returns what the audit logs are matched against.
func (index *scopeIndex) auditInput(scope queries.Scope) audit.Input {
	in := audit.Input{Logs: index.logs, Rows: index.auditRows}
	for _, other := range index.others {
		e := other.Copies[0]
		in.Others = append(in.Others, &tmb.Error{Tool: call.BareTool(e.Tool), ToolUseID: e.ToolUseID, SessionID: index.threads[e.Thread].SessionID, Time: e.Time})
	}
	if len(scope.Sessions)+len(scope.Projects)+scope.Last > 0 {
		in.First, in.Last = index.period()
	}
	return in
}
