package metrics

import (
	"context"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// gatherEvidence asks the store for what the measures of the whole scope look at, blocks or none.
func gatherEvidence(ctx context.Context, store *queries.Store, p *policy.Policy) (e measure.Evidence, err error) {
	if e.FailedHooks, err = failedHooks(ctx, store); err != nil {
		return e, err
	}
	e.ProtectedCalls, err = protectedCalls(ctx, store, p)
	return e, err
}

// completeEvidence adds what is known only once the blocks have been found.
func completeEvidence(e measure.Evidence, index scopeIndex, calls int, audited map[string]measure.Audited, opts Options) measure.Evidence {
	e.Calls, e.Skill, e.Audited = calls, opts.Demands.Skill, audited
	e.FailedHooks = slices.DeleteFunc(e.FailedHooks, func(h measure.FailedHook) bool { return index.refused[h.Call.CallKey] })
	return e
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

// protectedCalls returns the calls that wrote, made or repaired a protected file.
func protectedCalls(ctx context.Context, store *queries.Store, p *policy.Policy) (calls []measure.ProtectedCall, err error) {
	if len(p.Protects) == 0 {
		return nil, nil
	}
	sessionID, session := "", new(call.Session)
	err = store.RanCalls(ctx, measure.ProtectedCallTools(p), func(row queries.RanCall) {
		if row.SessionID != sessionID {
			sessionID, session = row.SessionID, new(call.Session)
		}
		if found, ok := measure.ProtectedCallOf(p, session, row.Exchange, row.Project, row.InScope); ok {
			calls = append(calls, found)
		}
	})
	return calls, err
}

// unanalysedWrites lists the commands past a limit, any of which could have written a protected file.
func unanalysedWrites(calls []measure.ProtectedCall, index scopeIndex, v view.View) (found []report.Diagnostic) {
	for _, c := range calls {
		if c.Unread != "" && v.InPeriod(c.Call.Time) {
			found = append(found, describe.Unanalysed(v.Path(index.threads[c.Call.Thread].Path), c.Call.Line, c.Unread))
		}
	}
	return found
}
