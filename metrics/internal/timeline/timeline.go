// Package timeline is the first stage. Stored facts go in, and branches come out:
// each is one line of conversation, as turns with their calls and results.
package timeline

import (
	"cmp"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
)

// Branch is turns that follow each other. A thread has several after /rewind, and
// one goes on in another file when a stream is resumed.
type Branch struct {
	Turns  []*Turn
	Shared int // how many of the first turns are there only to lead up to the others
	More   int // turns that follow, and were not asked for

	// How it stops, if none follows.
	Unfinished  bool // a response is written a line at a time, and the last may have more
	Cut         bool // it is a stream that has no result
	Interrupted bool
	HandedBack  bool // its parent has got its result
}

// Turn is a turn with all that happened until the next one. One that the thread
// lacks, such as turn 0, has only its number and the calls that were put there.
type Turn struct {
	*facts.Turn
	ThreadCopy *facts.ThreadCopy
	Calls      []*Call

	// Since the turn that it follows.
	Prompted bool          // a person has typed
	Waited   time.Duration // for a person

	Compacted       bool
	Interrupted     bool
	PromptSize      int  // in bytes
	EstimatedOutput bool // a stream gives only the sum of a run
	LostCall        int  // the line of a result after it whose call is missing, or 0
}

// IsReal reports whether the thread has this turn.
func (t *Turn) IsReal() bool { return t.MessageID != "" }

// Call is a call with its result.
type Call struct {
	*facts.Exchange
	Turn     *Turn
	Attached []string // the files that the CLI added because of it
	Hooks    []string // the commands that were started before it, where the CLI says
	action   *call.Call
}

// Does returns what c does. Most calls are never asked.
func (c *Call) Does() *call.Call {
	if c.action == nil {
		c.action = call.Of(&c.Call, nil)
	}
	return c.action
}

// ID is the same in every copy of c.
func (c *Call) ID() string { return facts.CallID(c.Turn.MessageID, c.ToolUseID) }

// PreferCopy orders the copies of a thread by what does not depend on when they were ingested.
func PreferCopy(a, b *facts.ThreadCopy) int {
	if a == b {
		return 0
	}
	return cmp.Or(CompareBool(a.Format == facts.FormatStream, b.Format == facts.FormatStream), cmp.Compare(b.Extractor, a.Extractor),
		cmp.Compare(a.Path, b.Path), cmp.Compare(a.Origin, b.Origin), cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.ID, b.ID))
}

// CompareBool puts false before true.
func CompareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// SpawnedBy returns the fullest copy of the subagent that a call started, or nil.
func SpawnedBy(c *facts.Exchange, threads []*facts.ThreadCopy) (best *facts.ThreadCopy) {
	for _, t := range threads {
		if (t.SpawnID == c.ToolUseID || c.AgentID != "" && t.AgentID == c.AgentID) && (best == nil || t.Turns > best.Turns) {
			best = t
		}
	}
	return best
}
