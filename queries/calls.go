package queries

import (
	"context"
	"errors"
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
	old, err := s.unmasked(ctx)
	if err != nil {
		return err
	}
	var orphans []*facts.Failure
	err = each(ctx, s, sql("errors"), func(e *facts.Failure) {
		masked := *e
		old.mask(e.Thread, &masked.Text)
		if e.MessageID == "" {
			orphans = append(orphans, new(masked))
		} else {
			visit(&masked)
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
		ids = append(ids, e.ToolUseID)
		byID[e.ToolUseID] = append(byID[e.ToolUseID], e)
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

// ThreadActivity returns all that happened in some threads, in thread and file order.
func (s *Store) ThreadActivity(ctx context.Context, threads []facts.ThreadID) (out facts.Activity, err error) {
	if len(threads) == 0 {
		return out, nil
	}
	wanted := duck.Ints("threads", threads)
	old, err := s.unmasked(ctx)
	err = errors.Join(err,
		into(ctx, s, &out.Turns, including("wanted_turns", "wanted"), wanted),
		into(ctx, s, &out.Calls, including("wanted_calls", "wanted", "exchanges"), wanted),
		into(ctx, s, &out.Events, including("wanted_events", "wanted", "told_events"), wanted),
		into(ctx, s, &out.Orphans, including("wanted_orphans", "wanted"), wanted),
		into(ctx, s, &out.Hooks, including("wanted_hooks", "wanted"), wanted),
	)
	old.maskActivity(&out)
	out.Sort() // DuckDB would copy the texts twice to do it.
	return out, err
}

// Exchanges returns some calls with their results, in no order.
func (s *Store) Exchanges(ctx context.Context, keys []facts.CallKey) ([]facts.Exchange, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	var threads []facts.ThreadID
	var calls []int
	for _, key := range keys {
		threads = append(threads, key.Thread)
		calls = append(calls, key.Call)
	}
	var found facts.Activity
	old, err := s.unmasked(ctx)
	query := including("chosen_calls", "exchanges")
	err = errors.Join(err, into(ctx, s, &found.Calls, query, duck.Ints("threads", threads), duck.Ints("calls", calls)))
	old.maskActivity(&found)
	return found.Calls, err
}

// Events lists the events of some kinds in scope, in the order of their lines.
func (s *Store) Events(ctx context.Context, kinds ...facts.EventKind) ([]facts.Event, error) {
	var found facts.Activity
	old, err := s.unmasked(ctx)
	err = errors.Join(err, into(ctx, s, &found.Events, including("events", "told_events"), duck.Texts("kinds", kinds)))
	old.maskActivity(&found)
	return found.Events, err
}

// RanCall is a call that ran, wherever it is in the store.
type RanCall struct {
	facts.Exchange
	SessionID string `db:"session_id"`
	Project   string `db:"project"`
	InScope   bool   `db:"in_scope"`
}

// RanCalls visits the calls that ran, of the tools that match any of the globs: all
// that are in scope, and elsewhere those that succeeded. The calls of a session come together, in order of time.
func (s *Store) RanCalls(ctx context.Context, tools []string, visit func(RanCall)) error {
	old, err := s.unmasked(ctx)
	if err != nil {
		return err
	}
	return each(ctx, s, including("ran_calls", "exchanges"), func(row *RanCall) {
		call := *row
		old.maskExchange(&call.Exchange)
		visit(call)
	}, duck.Texts("tools", tools))
}

// FrontTypes returns the front-matter types that any Read or Write has shown
// for files, by path.
func (s *Store) FrontTypes(ctx context.Context) (map[string]string, error) {
	types := map[string]string{}
	err := each(ctx, s, sql("front_types"), func(c *facts.Call) { types[c.Path] = c.FrontType })
	return types, err
}

// including returns a query with others in it, in the places where it names them in braces.
func including(name string, subqueries ...string) string {
	query := sql(name)
	for _, subquery := range subqueries {
		query = strings.ReplaceAll(query, "{"+subquery+"}", sql(subquery))
	}
	return query
}
