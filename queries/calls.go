package queries

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// Errors lists every copy of every error result in scope.
func (s *Store) Errors(ctx context.Context) (errs []*facts.Failure, err error) {
	err = s.EachError(ctx, func(e *facts.Failure) { errs = append(errs, new(*e)) })
	return errs, err
}

// EachError visits what Errors lists. The error is good until visit returns.
func (s *Store) EachError(ctx context.Context, visit func(*facts.Failure)) error {
	var orphans []*facts.Failure
	err := each(ctx, s, sql("errors"), func(e *facts.Failure) {
		if e.MessageID == "" {
			orphans = append(orphans, new(*e))
		} else {
			visit(e)
		}
	})
	if err == nil && len(orphans) > 0 {
		err = s.adopt(ctx, orphans)
	}
	for _, e := range orphans {
		visit(e)
	}
	return err
}

// adopt names the calls of results that were not written right after them.
func (s *Store) adopt(ctx context.Context, orphans []*facts.Failure) error {
	var ids []string
	byID := map[string][]*facts.Failure{}
	for _, e := range orphans {
		ids, byID[e.ToolUseID] = append(ids, e.ToolUseID), append(byID[e.ToolUseID], e)
	}
	return each(ctx, s, sql("orphans"), func(call *facts.Error) {
		for _, e := range byID[call.ToolUseID] {
			if call.CallKey == e.CallKey {
				e.Turn = call.Turn
			}
			if call.CallKey == e.CallKey || e.MessageID == "" && call.Thread != e.Thread {
				e.Tool, e.MessageID, e.Version = call.Tool, call.MessageID, call.Version
			}
		}
	}, duck.Texts("ids", ids))
}

// Span is the turns First to Last of a thread.
type Span struct {
	Thread      facts.ThreadID
	First, Last int
}

// Activity returns what happened in the spans, which may overlap, in thread and file order.
func (s *Store) Activity(ctx context.Context, spans []Span) (facts.Activity, error) {
	byThread := map[facts.ThreadID][]Span{}
	for _, span := range spans {
		byThread[span.Thread] = append(byThread[span.Thread], span)
	}
	outside := func(thread facts.ThreadID, turn int) bool {
		return !slices.ContainsFunc(byThread[thread], func(span Span) bool { return span.First <= turn && turn <= span.Last })
	}
	out, err := s.ThreadActivity(ctx, slices.Collect(maps.Keys(byThread)))
	out.Turns = slices.DeleteFunc(out.Turns, func(t facts.Turn) bool { return outside(t.Thread, t.Turn) })
	out.Calls = slices.DeleteFunc(out.Calls, func(c facts.Exchange) bool { return outside(c.Thread, c.Turn) })
	out.Events = slices.DeleteFunc(out.Events, func(e facts.Event) bool { return outside(e.Thread, e.Turn) })
	out.Hooks = slices.DeleteFunc(out.Hooks, func(h facts.HookRun) bool { return outside(h.Thread, h.Turn) })
	return out, err
}

// ThreadActivity returns all that happened in some threads, in thread and file order.
func (s *Store) ThreadActivity(ctx context.Context, threads []facts.ThreadID) (out facts.Activity, err error) {
	if len(threads) == 0 {
		return out, nil
	}
	err = s.ask(ctx, func(c *duck.Conn) error {
		if err := c.Exec(ctx, sql("wanted"), duck.Ints("threads", threads)); err != nil {
			return err
		}
		var errs [5]error
		out.Turns, errs[0] = duck.All[facts.Turn](ctx, c, sql("wanted_turns"))
		out.Calls, errs[1] = duck.All[facts.Exchange](ctx, c, including("wanted_calls", "exchanges"))
		out.Events, errs[2] = duck.All[facts.Event](ctx, c, including("wanted_events", "told_events"))
		out.Orphans, errs[3] = duck.All[facts.Result](ctx, c, sql("wanted_orphans"))
		out.Hooks, errs[4] = duck.All[facts.HookRun](ctx, c, sql("wanted_hooks"))
		return errors.Join(errs[:]...)
	})
	out.Sort() // DuckDB would copy the texts twice to do it
	return out, err
}

// Events lists the events of some kinds in scope, in the order of their lines.
func (s *Store) Events(ctx context.Context, kinds ...facts.EventKind) ([]facts.Event, error) {
	return all[facts.Event](ctx, s, including("events", "told_events"), duck.Texts("kinds", kinds))
}

// RanCall is a call that ran, wherever it is in the store.
type RanCall struct {
	facts.Exchange
	SessionID string `db:"session_id"`
	Project   string `db:"project"`
	InScope   bool   `db:"in_scope"`
}

// RanCalls visits the calls that ran, of the tools that match any of the globs: all
// that are in scope, and elsewhere those that succeeded.
func (s *Store) RanCalls(ctx context.Context, tools []string, visit func(RanCall)) error {
	return each(ctx, s, including("ran_calls", "exchanges"), func(d *RanCall) { visit(*d) }, duck.Texts("tools", tools))
}

// FrontTypes returns the front-matter types that any Read or Write has shown
// for files, by path.
func (s *Store) FrontTypes(ctx context.Context) (map[string]string, error) {
	types := map[string]string{}
	err := each(ctx, s, sql("front_types"), func(c *facts.Call) { types[c.Path] = c.FrontType })
	return types, err
}

// including returns a query that has another, which it names in braces, as a subquery.
func including(query, subquery string) string {
	return strings.ReplaceAll(sql(query), "{"+subquery+"}", sql(subquery))
}
