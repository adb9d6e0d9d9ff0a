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

	// How it stops.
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
	Order      int // its place among the turns of all of the session's threads

	// Since the turn that it follows.
	Spoke      facts.Stance  // what a person last said, or "" if none spoke
	Waited     time.Duration // for a person
	Instructed bool          // it is a subagent's, which has been given a new task

	Compacted       bool
	Interrupted     bool
	PromptSize      int  // in bytes
	EstimatedOutput bool // a stream gives only the sum of a run
	LostCall        int  // the line of a result after it whose call is missing, or 0

	clock time.Time // its time, made never to run backwards in its file
}

// IsReal reports whether the thread has this turn.
func (t *Turn) IsReal() bool { return t.MessageID != "" }

// Call is a call with its result.
type Call struct {
	*facts.Exchange
	Turn     *Turn
	Attached []string // the files that the CLI added because of it
	Hooks    []string // the commands that were started before it, where the CLI says

	account *account // nil unless Build made it
	does    *call.Call
}

// Does returns what c does. For a call that Build made, that takes in what the session had left behind.
func (c *Call) Does() *call.Call {
	switch {
	case c.account != nil:
		c.account.reach(c)
	case c.does == nil:
		c.does = call.Of(&c.Call, nil)
	}
	return c.does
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
