package metrics

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// gatherEvidence asks the store for what the measures of the whole scope look at, blocks or none.
// It asks only for what some rule needs.
func gatherEvidence(ctx context.Context, store *queries.Store, p *policy.Policy) (e measure.Evidence, err error) {
	e.FailedHooks, err = failedHooks(ctx, store)
	if err != nil {
		return e, err
	}
	e.ProtectedCalls, err = protectedCalls(ctx, store, p)
	if err != nil {
		return e, err
	}
	e.SwitchedTries, err = switchedTries(ctx, store, p)
	if err != nil {
		return e, err
	}
	e.Expected, err = expectations(ctx, store, p)
	if err != nil {
		return e, err
	}
	if len(rulesOn(p, "finished")) == 0 {
		return e, nil
	}
	e.Endings, err = runEndings(ctx, store)
	if err != nil {
		return e, err
	}
	e.DeadServerCalls, err = deadServerCalls(ctx, store)
	return e, err
}

// completeEvidence adds what is known only once the blocks have been found.
func completeEvidence(e measure.Evidence, index scopeIndex, calls int, audited map[string]measure.Audited, opts Options) measure.Evidence {
	e.Calls = calls
	e.Skill = opts.Demands.Skill
	e.Audited = audited
	e.Sessions = sessionsOf(index)
	e.FailedHooks = slices.DeleteFunc(e.FailedHooks, func(h measure.FailedHook) bool { return index.refused[h.Call.CallKey] })
	return e
}

// rulesOn returns the rules on a measure that are not off.
func rulesOn(p *policy.Policy, m policy.Measure) (rules []measure.Rule) {
	for i := range p.Rules {
		if r := &p.Rules[i]; r.Measure == m && r.Level != policy.Off {
			rules = append(rules, measure.Rule{Rule: r, Policy: p})
		}
	}
	return rules
}

// sessionsOf lists the sessions in scope, but for those in which the CLI only warmed up.
func sessionsOf(index scopeIndex) (sessions []measure.Session) {
	for _, id := range slices.Sorted(maps.Keys(index.sessions)) {
		copies := slices.SortedFunc(slices.Values(index.sessions[id]), func(a, b *facts.ThreadCopy) int {
			return cmp.Or(cmp.Compare(a.AgentID, b.AgentID), timeline.PreferCopy(a, b))
		})
		if copies[0].Rank > 0 {
			sessions = append(sessions, measure.Session{ID: id, Copies: copies})
		}
	}
	return sessions
}

// failedHooks returns the failures of PreToolUse hooks whose call got a result.
func failedHooks(ctx context.Context, store *queries.Store) (failed []measure.FailedHook, err error) {
	hooks, err := store.FailedHooks(ctx)
	if err != nil {
		return nil, err
	}
	keys := make([]facts.CallKey, len(hooks))
	for i, hook := range hooks {
		keys[i] = hook.CallKey
	}
	exchanges, err := store.Exchanges(ctx, keys)
	calls := map[facts.CallKey]*facts.Exchange{}
	for i := range exchanges {
		calls[exchanges[i].CallKey] = &exchanges[i]
	}
	for _, hook := range hooks {
		if c := calls[hook.CallKey]; c != nil && c.Answered {
			failed = append(failed, measure.FailedHook{Hook: hook, Call: &c.Call})
		}
	}
	return failed, err
}

// switchedTries returns the failed commands that were tried again with a switch, and what a person said in between.
func switchedTries(ctx context.Context, store *queries.Store, p *policy.Policy) (tries []measure.SwitchedTry, err error) {
	for _, rule := range rulesOn(p, "switches") {
		found, err := findSwitchedTries(ctx, store, measure.NewSwitchFinder(rule))
		if err != nil {
			return nil, err
		}
		tries = append(tries, found...)
	}
	if len(tries) == 0 {
		return nil, nil
	}
	prompts := map[string]*measure.Prompts{}
	for _, try := range tries {
		prompts[try.SessionID] = &measure.Prompts{}
	}
	err = store.PromptsOf(ctx, slices.Collect(maps.Keys(prompts)), func(prompt *queries.SessionPrompt) {
		prompts[prompt.SessionID].Add(prompt.Event)
	})
	for i, try := range tries {
		tries[i].Leave = prompts[try.SessionID].Between(try.Failure, try.Retry)
	}
	return tries, err
}

// findSwitchedTries takes a finder through the few sessions that may have used a switch.
func findSwitchedTries(ctx context.Context, store *queries.Store, finder *measure.SwitchFinder) ([]measure.SwitchedTry, error) {
	suspects := map[string]bool{}
	err := store.CluedCalls(ctx, finder.Clues(), func(c *queries.SessionCall) {
		if !suspects[c.SessionID] && finder.MaySwitch(&c.Call) {
			suspects[c.SessionID] = true
		}
	})
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	err = store.CallsOf(ctx, slices.Collect(maps.Keys(suspects)), finder.Take)
	return finder.Found, err
}

// expectations returns how far each session has met the key expect, or nil if the policy expects nothing.
func expectations(ctx context.Context, store *queries.Store, p *policy.Policy) (*measure.Expectations, error) {
	if len(p.Expect) == 0 {
		return nil, nil
	}
	expected, err := measure.NewExpectations(p)
	if err != nil {
		return nil, err
	}
	return expected, store.Successes(ctx, expected.Tools(), expected.Take)
}

func runEndings(ctx context.Context, store *queries.Store) (map[string][]queries.RunEnding, error) {
	endings, err := store.RunEndings(ctx)
	bySession := map[string][]queries.RunEnding{}
	for _, e := range endings {
		bySession[e.SessionID] = append(bySession[e.SessionID], e)
	}
	return bySession, err
}

func deadServerCalls(ctx context.Context, store *queries.Store) (map[string]*queries.DeadServerCall, error) {
	calls, err := store.DeadServerCalls(ctx)
	first := map[string]*queries.DeadServerCall{}
	for i, c := range calls {
		first[c.SessionID] = cmp.Or(first[c.SessionID], &calls[i])
	}
	return first, err
}

// protectedCalls returns the calls that wrote, made or repaired a protected file.
func protectedCalls(ctx context.Context, store *queries.Store, p *policy.Policy) (calls []measure.ProtectedCall, err error) {
	if len(p.Protects) == 0 {
		return nil, nil
	}
	var sessionID string
	session := new(call.Session)
	err = store.RanCalls(ctx, measure.ProtectedCallTools(p), func(row queries.RanCall) {
		if row.SessionID != sessionID {
			sessionID = row.SessionID
			session = new(call.Session)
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
