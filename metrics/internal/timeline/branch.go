package timeline

import (
	"cmp"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
)

// branches cuts a thread's tree of turns into lines. Where it forks, the longest
// continuation keeps the line, so each turn is the own turn of exactly one.
func (t *thread) branches(leadIn int) (branches []*Branch) {
	parents, heirs, heights := make([]int, len(t.turns)), make([]int, len(t.turns)), make([]int, len(t.turns))
	for i, turn := range slices.Backward(t.turns) {
		parent, ok := t.find(turn.Follows)
		if !ok || parent >= i {
			parents[i] = -1
			continue
		}
		parents[i] = parent
		if heights[i]+1 > heights[parent] {
			heirs[parent], heights[parent] = i, heights[i]+1
		}
	}
	for i := range t.turns {
		if parents[i] >= 0 && heirs[parents[i]] == i {
			continue
		}
		b := &Branch{}
		for p := parents[i]; p >= 0 && b.Shared < leadIn; p = parents[p] {
			b.Turns = append(b.Turns, t.turns[p])
			b.Shared++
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
func (s *builder) finish(b *Branch) {
	last := b.Turns[len(b.Turns)-1]
	for t := s.sequelOf(last.ThreadCopy); t != nil && last.Turn.Turn == last.ThreadCopy.Turns; t = s.sequelOf(t) {
		turns := slices.DeleteFunc(slices.Clone(s.threads[t.ID].turns), func(turn *Turn) bool { return !turn.IsReal() })
		if len(turns) == 0 {
			break
		}
		turns[0].Spoke = facts.Other // a stream does not show who resumed it, nor with what words
		turns[0].Waited = between(last.end(), turns[0].Time)
		b.Turns = append(b.Turns, turns...)
		last = turns[len(turns)-1]
	}

	t := last.ThreadCopy
	if last.Turn.Turn != t.Turns { // the thread went on along another branch
		b.Unfinished = len(last.Calls) == 0 && last.StopReason == "tool_use"
		b.Interrupted = last.Interrupted
		return
	}
	b.Cut = t.Format == facts.FormatStream && IsCut(s.mainOf(t))
	b.Unfinished = t.LastResponse == facts.ResponsePartial || (b.Cut || t.Incomplete) && t.LastResponse != facts.ResponseWhole
	b.Interrupted = t.Interrupted
	b.HandedBack = s.handedBack(last)
}

// mainOf returns the main thread of t's session in t's file, or else t.
func (s *builder) mainOf(t *facts.ThreadCopy) *facts.ThreadCopy {
	mains := s.mains[t.SessionID]
	if i := slices.IndexFunc(mains, func(main *facts.ThreadCopy) bool { return main.FileID == t.FileID }); i >= 0 {
		return mains[i]
	}
	return t
}

// sequelOf returns the thread that goes on where t stops, or nil. A resumed session's
// stream-json has no history, and is often saved to a file of its own.
func (s *builder) sequelOf(t *facts.ThreadCopy) (sequel *facts.ThreadCopy) {
	isMainStream := func(t *facts.ThreadCopy) bool {
		return t.Format == facts.FormatStream && t.AgentID == "" && !t.End.IsZero()
	}
	if !isMainStream(t) {
		return nil
	}
	for _, other := range s.mains[t.SessionID] {
		if !isMainStream(other) || other.Turns == 0 || !other.Start.After(t.End) {
			continue
		}
		if sequel == nil || cmp.Or(other.Start.Compare(sequel.Start), sequel.Turns-other.Turns, PreferCopy(other, sequel)) < 0 {
			sequel = other
		}
	}
	return sequel
}

// handedBack reports whether a subagent's parent got its result after its last turn.
func (s *builder) handedBack(last *Turn) bool {
	t := last.ThreadCopy
	return t.AgentID != "" && slices.ContainsFunc(slices.Concat(s.handbacks[t.AgentID], s.handbacks[t.SpawnID]), func(e facts.Event) bool {
		switch {
		case s.threads[e.Thread].SessionID != t.SessionID:
			return false
		case e.Thread.File() == t.FileID:
			return e.Line > last.Line
		}
		return !e.Time.IsZero() && !e.Time.Before(last.Time)
	})
}

// IsCut reports whether t is the main thread of a stream that stops before its result.
func IsCut(t *facts.ThreadCopy) bool {
	return t.Format == facts.FormatStream && t.AgentID == "" && t.LastResponse != facts.ResponseWhole && !t.Interrupted
}

// EndsAt reports whether the agent handed back with the turn at i: it calls no tool and is whole, or it gives the job's answer.
func (b *Branch) EndsAt(i int) bool {
	isLast := i == len(b.Turns)-1
	isAnswer := func(c *Call) bool { return call.KindOf(c.Tool) == call.Answer && c.Answered && !c.Failed }
	return slices.ContainsFunc(b.Turns[i].Calls, isAnswer) ||
		isLast && b.HandedBack || b.Turns[i].IsReal() && len(b.Turns[i].Calls) == 0 && (!isLast || !b.Unfinished)
}
