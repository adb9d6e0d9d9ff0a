package queries

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"bro-audit/internal/facts"
)

// Call is a call with its result, if it has one.
type Call struct {
	facts.Call
	Answered   bool
	Failed     bool
	ResultSize int
	ResultType string // see facts.Result.FrontType
	Paths      string
	AgentID    string
}

func scanAnsweredCall(r *row) Call {
	return Call{
		Call: scanCall(r), Answered: !r.isNull(), Failed: r.bool(), ResultSize: r.int(),
		ResultType: r.string(), Paths: r.string(), AgentID: r.string(),
	}
}

// Error is an error result. Tool and MessageID are empty if no file has its call.
type Error struct {
	facts.Error
	Listed bool // in stream-json's permission_denials
}

// Errors lists every copy of every error result in scope.
func (s *Store) Errors(ctx context.Context) ([]*Error, error) {
	errs, err := all(ctx, s, sql("errors"), func(r *row) *Error {
		return &Error{Error: facts.Error{
			CallKey: r.callKey(), Turn: r.int(), Line: r.int(), Time: r.time(), ToolUseID: r.string(),
			Tool: r.string(), MessageID: r.string(), Version: r.string(), Text: r.string(),
			Denial: facts.Denial{Kind: r.string(), Decision: r.string(), Source: r.string(), Reason: r.string(), RefusedBy: r.string()},
		}, Listed: r.bool()}
	})
	if err != nil {
		return nil, err
	}
	return errs, s.adoptOrphans(ctx, errs)
}

// adoptOrphans names the calls of results that were not written right after them.
func (s *Store) adoptOrphans(ctx context.Context, errs []*Error) error {
	var ids []string
	orphans := map[string][]*Error{}
	for _, e := range errs {
		if e.Tool == "" {
			ids = append(ids, e.ToolUseID)
			orphans[e.ToolUseID] = append(orphans[e.ToolUseID], e)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return s.each(ctx, sql("orphans"), func(r *row) {
		id, call, turn, tool, message, version := r.string(), r.callKey(), r.int(), r.string(), r.string(), r.string()
		for _, e := range orphans[id] {
			if call == e.CallKey {
				e.Turn = turn
			}
			if call == e.CallKey || e.Tool == "" && call.Thread != e.Thread {
				e.Tool, e.MessageID, e.Version = tool, message, version
			}
		}
	}, param("ids", ids))
}

// Span is the turns First to Last of a thread.
type Span struct {
	Thread      facts.ThreadID
	First, Last int
}

// Stretch is what happened in some spans, in thread and file order.
type Stretch struct {
	Turns  []facts.Turn
	Calls  []Call
	Events []facts.Event
}

// Stretch returns what happened in the spans, which may overlap. Unlike other
// questions, it must not run beside itself.
func (s *Store) Stretch(ctx context.Context, spans []Span) (out Stretch, err error) {
	if len(spans) == 0 {
		return out, nil
	}
	var threads, firsts, lasts []int64
	for _, span := range spans {
		threads, firsts, lasts = append(threads, int64(span.Thread)), append(firsts, int64(span.First)), append(lasts, int64(span.Last))
	}
	if err = s.exec(ctx, sql("wanted"), param("threads", threads), param("firsts", firsts), param("lasts", lasts)); err != nil {
		return out, err
	}
	var g errgroup.Group
	g.Go(func() (err error) { out.Calls, err = all(ctx, s, sql("wanted_calls"), scanAnsweredCall); return err })
	g.Go(func() (err error) { out.Turns, err = all(ctx, s, sql("wanted_turns"), scanTurn); return err })
	g.Go(func() (err error) { out.Events, err = all(ctx, s, sql("wanted_events"), scanEvent); return err })
	err = g.Wait()
	// DuckDB would copy the texts twice to sort them.
	slices.SortFunc(out.Calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), a.Turn-b.Turn, a.Line-b.Line, a.CallKey.Call-b.CallKey.Call)
	})
	return out, err
}

// Events lists the events of some kinds in scope, in the order of their lines.
func (s *Store) Events(ctx context.Context, kinds ...facts.EventKind) ([]facts.Event, error) {
	var names []string
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return all(ctx, s, sql("events"), scanEvent, param("kinds", names))
}

// Deed is a call that succeeded, wherever it is in the store.
type Deed struct {
	Call
	SessionID string
	Project   string
	InScope   bool
}

// Deeds visits the successful calls of the tools that match any of the globs:
// all that are in scope, and elsewhere those whose result names a file.
func (s *Store) Deeds(ctx context.Context, tools []string, visit func(Deed)) error {
	return s.each(ctx, sql("deeds"), func(r *row) {
		visit(Deed{Call: scanAnsweredCall(r), SessionID: r.string(), Project: r.string(), InScope: r.bool()})
	}, param("tools", tools))
}

// FrontTypes returns the front-matter types that any Read or Write has shown
// for files, by path.
func (s *Store) FrontTypes(ctx context.Context) (map[string]string, error) {
	types := map[string]string{}
	err := s.each(ctx, sql("front_types"), func(r *row) {
		path := r.string()
		types[path] = r.string()
	})
	return types, err
}
