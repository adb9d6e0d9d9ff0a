package measure

import (
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/timeline"
)

// Session is a session in scope, as the measures of whole sessions see it.
type Session struct {
	ID     string
	Copies []*facts.ThreadCopy // of its threads: those of the main thread first, and of those the best
}

func (s Session) has(test func(*facts.ThreadCopy) bool) bool {
	return slices.ContainsFunc(s.Copies, test)
}

func (s Session) hasTurns() bool {
	return s.has(func(t *facts.ThreadCopy) bool { return t.Turns > 0 })
}

func (s Session) hasNative() bool {
	return s.has(func(t *facts.ThreadCopy) bool { return t.Format == facts.FormatNative && t.AgentID == "" })
}

// isRun reports whether the agent was set to work in s. The CLI also saves sessions in which nothing happened.
func (s Session) isRun() bool {
	return s.hasTurns() || s.has(func(t *facts.ThreadCopy) bool { return t.Format == facts.FormatStream })
}

// isCut reports whether the main thread is known only from streams that stop before their result.
func (s Session) isCut() bool {
	return !s.has(func(t *facts.ThreadCopy) bool { return t.AgentID == "" && !timeline.IsCut(t) })
}

// HidesHooks reports whether s has calls before which a hook could have failed unseen.
// A stream shows its hooks only if it was made with --include-hook-events.
func (s Session) HidesHooks() bool {
	isPlainStream := func(t *facts.ThreadCopy) bool {
		return t.Format == facts.FormatStream && t.AgentID == "" && t.Calls > 0 && !t.HookEvents
	}
	return !s.hasNative() && s.has(isPlainStream)
}

// finding returns a finding on s as a whole, which is shown at the start of its transcript.
func (s Session) finding(r Rule, message string) Finding {
	main := s.Copies[0]
	return Finding{Level: r.Level, Thread: main.ID, Line: 1, Time: main.End, Message: message}
}
