package timeline

import (
	"cmp"
	"slices"

	"bro-audit/internal/facts"
)

// branches cuts a thread's tree of turns into lines. Where it forks, the longest
// continuation keeps the line, so each turn is the own turn of exactly one.
func (t *thread) branches(leadIn int) (branches []*Branch) {
	parents, heirs, heights := make([]int, len(t.turns)), make([]int, len(t.turns)), make([]int, len(t.turns))
	for i, turn := range slices.Backward(t.turns) {
		parent, ok := t.find(turn.Follows)
		if parents[i] = parent; !ok || parent >= i {
			parents[i] = -1
		} else if heights[i]+1 > heights[parent] {
			heirs[parent], heights[parent] = i, heights[i]+1
		}
	}
	for i := range t.turns {
		if parents[i] >= 0 && heirs[parents[i]] == i {
			continue
		}
		b := &Branch{}
		for p := parents[i]; p >= 0 && b.Shared < leadIn; p = parents[p] {
			b.Turns, b.Shared = append(b.Turns, t.turns[p]), b.Shared+1
		}
		slices.Reverse(b.Turns)
		b.Turns = append(b.Turns, t.turns[i])
		for own := i; heights[own] > 0; own = heirs[own] {
			b.Turns = append(b.Turns, t.turns[heirs[own]])
		}
		branches = append(branches, b)
	}
	return branches
}

// finish follows b into the streams that resume it, and notes how it stops.
func (b *Branch) finish(threads map[facts.ThreadID]*thread, s Session) {
	last := b.Turns[len(b.Turns)-1]
	for t := sequelOf(last.ThreadCopy, s.Copies); t != nil && last.Turn.Turn == last.ThreadCopy.Turns; t = sequelOf(t, s.Copies) {
		turns := slices.DeleteFunc(slices.Clone(threads[t.ID].turns), func(turn *Turn) bool { return !turn.IsReal() })
		if len(turns) == 0 {
			break
		}
		turns[0].Prompted, turns[0].Waited = true, between(last.end(), turns[0].Time)
		b.Turns, last = append(b.Turns, turns...), turns[len(turns)-1]
	}

	t := last.ThreadCopy
	switch isLast := last.Turn.Turn == t.Turns; {
	case isLast:
		b.Cut = t.Format == facts.FormatStream && IsCut(mainOf(t, s.Copies))
		b.Unfinished = t.LastResponse == facts.ResponsePartial || (b.Cut || t.Incomplete) && t.LastResponse != facts.ResponseWhole
		b.Interrupted, b.HandedBack = t.Interrupted, handedBack(last, s.Handbacks, threads)
	case threads[t.ID].turn(last.Turn.Turn+1) == nil:
		b.More = t.Turns - last.Turn.Turn
	default: // the thread went on along another branch
		b.Unfinished, b.Interrupted = len(last.Calls) == 0 && last.StopReason == "tool_use", last.Interrupted
	}
}

// IsCut reports whether t is the main thread of a stream that stops before its result.
func IsCut(t *facts.ThreadCopy) bool {
	return t.Format == facts.FormatStream && t.AgentID == "" && t.LastResponse != facts.ResponseWhole && !t.Interrupted
}

// mainOf returns the main thread of t's session in t's file, or else t.
func mainOf(t *facts.ThreadCopy, copies []*facts.ThreadCopy) *facts.ThreadCopy {
	for _, other := range copies {
		if other.FileID == t.FileID && other.SessionID == t.SessionID && other.AgentID == "" {
			return other
		}
	}
	return t
}

// sequelOf returns the thread that goes on where t stops, or nil. A resumed session's
// stream-json has no history, and is often saved to a file of its own.
func sequelOf(t *facts.ThreadCopy, copies []*facts.ThreadCopy) (sequel *facts.ThreadCopy) {
	isMainStream := func(t *facts.ThreadCopy) bool {
		return t.Format == facts.FormatStream && t.AgentID == "" && !t.End.IsZero()
	}
	if !isMainStream(t) {
		return nil
	}
	for _, other := range copies {
		if isMainStream(other) && other.SessionID == t.SessionID && other.Turns > 0 && other.Start.After(t.End) && (sequel == nil ||
			cmp.Or(other.Start.Compare(sequel.Start), cmp.Compare(sequel.Turns, other.Turns), PreferCopy(other, sequel)) < 0) {
			sequel = other
		}
	}
	return sequel
}

// handedBack reports whether a subagent's parent got its result after its last turn.
func handedBack(last *Turn, handbacks []facts.Event, threads map[facts.ThreadID]*thread) bool {
	t := last.ThreadCopy
	return t.AgentID != "" && slices.ContainsFunc(handbacks, func(e facts.Event) bool {
		switch {
		case e.Ref == "" || e.Ref != t.AgentID && e.Ref != t.SpawnID || threads[e.Thread].SessionID != t.SessionID:
			return false
		case e.Thread.File() == t.FileID:
			return e.Line > last.Line
		}
		return !e.Time.IsZero() && !e.Time.Before(last.Time)
	})
}

// EndsAt reports whether the agent handed back with the turn at i: it calls no tool, and is whole.
func (b *Branch) EndsAt(i int) bool {
	isLast := i == len(b.Turns)-1
	return isLast && b.HandedBack || b.Turns[i].IsReal() && len(b.Turns[i].Calls) == 0 && (!isLast || !b.Unfinished)
}

// Unanalysed returns the calls that were asked what they do, and could not tell all of it.
func Unanalysed(branches []*Branch) (calls []*Call) {
	for _, b := range branches {
		for _, t := range b.Turns[b.Shared:] {
			for _, c := range t.Calls {
				if c.action != nil && c.action.Exceeded != "" {
					calls = append(calls, c)
				}
			}
		}
	}
	return calls
}
