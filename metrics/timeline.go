package metrics

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/action"
	"bro-audit/metrics/internal/shell"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// thread is a thread in scope.
type thread struct {
	queries.Thread
	handbacks []facts.Event // its parent got its result

	sequel *thread // see sequelOf
	looked bool    // for a sequel
}

type turnKey struct {
	thread facts.ThreadID
	turn   int
}

// turn is a turn with all that happened until the next one.
type turn struct {
	facts.Turn
	calls     []*call
	compacted bool
	prompted  int // bytes
}

// call is a call with its result.
type call struct {
	queries.Call
	turn    *turn
	action  *action.Action // see does
	touches []touch        // see judge.touches
	looked  bool           // for touches
}

// touch is a set that a call reads.
type touch struct {
	set    string
	path   string
	exempt bool
}

func (c *call) does() *action.Action {
	if c.action == nil {
		c.action = action.Of(&c.Call.Call, nil)
	}
	return c.action
}

func (c *call) id() string { return callID(c.turn.MessageID, c.ToolUseID) }

// sequelOf returns the thread that goes on where t stops. A resumed session's
// stream-json has no history, and is often saved to a file of its own.
func (j *judge) sequelOf(t *thread) *thread {
	isMainStream := func(t *thread) bool { return t.Format == facts.FormatStream && t.AgentID == "" && !t.End.IsZero() }
	if t.looked || !isMainStream(t) {
		return t.sequel
	}
	t.looked = true
	for _, other := range j.sessions[t.SessionID] {
		if isMainStream(other) && other.Turns > 0 && other.Start.After(t.End) && (t.sequel == nil ||
			cmp.Or(other.Start.Compare(t.sequel.Start), cmp.Compare(t.sequel.Turns, other.Turns), preferFile(other, t.sequel)) < 0) {
			t.sequel = other
		}
	}
	return t.sequel
}

// spans covers a turn of t and up to n turns after it.
func (j *judge) spans(t *thread, first, n int) []queries.Span {
	last := min(first+n, t.Turns)
	spans := []queries.Span{{Thread: t.ID, First: first, Last: last}}
	if left := n - (last - first); left > 0 && j.sequelOf(t) != nil {
		spans = append(spans, j.spans(t.sequel, 1, left-1)...)
	}
	return spans
}

// after returns the turn that follows turn n of a thread, if it is loaded.
func (j *judge) after(id facts.ThreadID, n int) *turn {
	if t := j.threads[id]; n >= t.Turns && j.sequelOf(t) != nil {
		return j.turns[turnKey{t.sequel.ID, 1}]
	}
	return j.turns[turnKey{id, n + 1}]
}

// following returns up to so many of the turns after turn n of a thread.
func (j *judge) following(id facts.ThreadID, n, most int) (turns []*turn) {
	for t := j.after(id, n); t != nil && len(turns) < most; t = j.after(t.Thread, t.Turn.Turn) {
		turns = append(turns, t)
	}
	return turns
}

// load adds the turns of some spans to j.turns.
func (j *judge) load(ctx context.Context, spans []queries.Span) error {
	if j.frontTypes == nil {
		j.frontTypes = sync.OnceValue(func() map[string]string { return j.loadFrontTypes(ctx) })
		if len(spans) > 100 { // one of so many will ask, and a core is free now
			var early sync.WaitGroup
			defer early.Wait()
			early.Go(func() { j.frontTypes() })
		}
	}
	stretch, err := j.store.Stretch(ctx, spans)
	fresh := make(map[turnKey]*turn, len(stretch.Turns))
	for _, row := range stretch.Turns {
		if key := (turnKey{row.Thread, row.Turn}); j.turns[key] == nil {
			j.turns[key] = &turn{Turn: row}
			fresh[key] = j.turns[key]
		}
	}
	for _, row := range stretch.Calls {
		if t := fresh[turnKey{row.Thread, row.Turn}]; t != nil {
			t.calls = append(t.calls, &call{Call: row, turn: t})
		}
	}
	for _, e := range stretch.Events {
		switch t := fresh[turnKey{e.Thread, e.Turn}]; {
		case t == nil:
		case e.Kind == facts.Compaction:
			t.compacted = true
		case e.Kind == facts.Prompt:
			t.prompted += e.Amount
		case e.Kind == facts.SkillBody && t.call(e.Call) != nil:
			t.call(e.Call).ResultSize += e.Amount
		}
	}
	return err
}

// analyse works out on every core what some blocks' calls do, and those of their
// windows. It saves only time: whatever it leaves out is done when it is asked for.
func (j *judge) analyse(blocks []*failure) {
	calls := map[*call]bool{}
	for _, f := range blocks {
		for _, e := range f.copies {
			if refused := j.turns[turnKey{e.Thread, e.Turn}].call(e.Call); refused != nil {
				calls[refused] = true
			}
			for _, t := range j.following(e.Thread, e.Turn, *j.policy.Window) {
				for _, c := range t.calls {
					calls[c] = true
				}
			}
		}
	}
	var wg sync.WaitGroup
	for part := range slices.Chunk(slices.Collect(maps.Keys(calls)), 256) {
		wg.Go(func() {
			for _, c := range part {
				j.touches(c)
			}
		})
	}
	wg.Wait()
}

// call returns the call with a number, or nil. t may be nil.
func (t *turn) call(number int) *call {
	if t != nil {
		if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.CallKey.Call == number }); i >= 0 {
			return t.calls[i]
		}
	}
	return nil
}

func (j *judge) noteHandbacks() {
	named := map[[2]string][]*thread{}
	for _, t := range j.threads {
		for _, name := range []string{t.AgentID, t.SpawnID} {
			if key := [2]string{t.SessionID, name}; name != "" {
				named[key] = append(named[key], t)
			}
		}
	}
	for _, e := range j.events[facts.Handback] {
		for _, t := range named[[2]string{j.threads[e.Thread].SessionID, e.Ref}] {
			t.handbacks = append(t.handbacks, e)
		}
	}
}

// handedBack reports whether t's parent got its result after its last turn.
func (j *judge) handedBack(t *thread, last *turn) bool {
	return slices.ContainsFunc(t.handbacks, func(e facts.Event) bool {
		if last == nil {
			return true
		}
		if j.threads[e.Thread].FileID == t.FileID {
			return e.Line > last.Line
		}
		return !e.Time.IsZero() && !e.Time.Before(last.Time)
	})
}

// touches returns the sets that c reads.
func (j *judge) touches(c *call) []touch {
	if c.looked {
		return c.touches
	}
	c.looked = true
	a := c.does()
	for i := range j.policy.Sets {
		set := &j.policy.Sets[i]
		best, path := policy.Outside, a.Skill
		if a.Skill != "" {
			best = set.HasSkill(a.Skill)
		}
		for _, r := range a.Reads {
			// A partial or repeated Read shows no front matter, but another call may have.
			if m := set.Has(r, func() string { return c.ResultType + " " + j.frontTypes()[r.Path] }); m > best {
				best, path = m, r.Path
			}
		}
		if best != policy.Outside {
			c.touches = append(c.touches, touch{set: set.Name, path: path, exempt: best == policy.Exempt})
		}
	}
	return c.touches
}

func (j *judge) loadFrontTypes(ctx context.Context) map[string]string {
	stored, err := j.store.FrontTypes(ctx)
	j.err = err
	types := map[string]string{}
	for path, found := range stored {
		types[shell.Resolve("", path)] += " " + found
	}
	return types
}
