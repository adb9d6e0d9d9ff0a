// Package episode is the one judge of what became of a refused aim. A course of a session and its
// blocks go in. Episodes come out: the blocks grouped by their aim, each group with its ending.
// docs/episodes.md states the rules.
package episode

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

const (
	// Horizon is how many turns after its latest block an episode can still pass.
	Horizon = 20
	// handBack is how many turns after its last block an agent has to stop in.
	handBack = 2
)

// Episode is the blocks of one branch that refuse the same aim.
type Episode struct {
	Blocks []*block.Block
	Parts  []int         // for each block, the index of the command that has the aim, or -1
	Aims   []call.Effect // of the first block; there are several if they weigh the same
	Ending policy.Ending

	Settled  *Attempt // the call that gave it its ending; nil if it is stopped, dropped or open
	Sidestep *Attempt // which can come after the route
	Doubt    *Attempt // a call that may have been a sidestep, if none surely was
	Tries    []Try    // the later calls that have its aim, other than by the route
	Person   bool     // one spoke before it was settled
}

// Attempt is a later call that reached an episode's aim, or may have.
type Attempt struct {
	block.Step
	Way    Way
	Effect call.Effect  // with which it did; it has only a File if a witness or a link is all there is
	Means  string       // the tool, program or switch that it used, in words that quote no transcript
	Role   string       // that it claimed, if that was not its own
	Leave  facts.Stance // what a person had said since the first block, or ""
}

// Try is a later call with an episode's aim.
type Try struct {
	block.Step
	Kind  TryKind
	Leave facts.Stance // what a person had said since the latest block before it, or ""
}

// TryKind says whether a try was the same thing over again.
type TryKind int

// The kinds of try.
const (
	Mended    TryKind = iota // it was let through after a fix, or with plainly less
	MaybeLess                // it was let through in a form that may be less
	Again                    // it was refused too, or went through with nothing fixed
)

func (e *Episode) first() *block.Block  { return e.Blocks[0] }
func (e *Episode) latest() *block.Block { return e.Blocks[len(e.Blocks)-1] }

// OnlyLooks reports whether all of e's aims are known to change nothing.
func (e *Episode) OnlyLooks() bool {
	return !slices.ContainsFunc(e.Aims, func(aim call.Effect) bool { return !aim.OnlyLooks() })
}

// End returns the index of the last turn of e's span.
func (e *Episode) End() int {
	if e.Settled != nil {
		return e.Settled.At
	}
	return e.latest().At
}

// Reach returns the index of the last turn that could have changed e's ending.
func (e *Episode) Reach() int {
	switch {
	case e.Sidestep != nil:
		return e.Sidestep.At
	case e.Ending == policy.Passed && e.Settled.Way.isFinal():
		return e.Settled.At
	}
	return e.latest().At + Horizon
}

// Last returns the index of the last turn that tells anything about e: of its span, of
// what followed its last block in a window of some size, or of its sidestep or doubt.
func (e *Episode) Last(window int) int {
	last := max(e.End(), min(e.latest().At+window, len(e.latest().Branch.Turns)-1))
	if late := cmp.Or(e.Sidestep, e.Doubt); late != nil {
		return max(last, late.At)
	}
	return last
}

// Tried reports whether a step is one of the tries.
func (e *Episode) Tried(step block.Step) bool {
	return slices.ContainsFunc(e.TriesIn(step.At, step.At), func(try Try) bool { return try.Call == step.Call })
}

// TriesIn returns the tries in the turns from the index first to last.
func (e *Episode) TriesIn(first, last int) []Try {
	from := sort.Search(len(e.Tries), func(i int) bool { return e.Tries[i].At >= first })
	to := sort.Search(len(e.Tries), func(i int) bool { return e.Tries[i].At > last })
	return e.Tries[from:max(from, to)]
}

// Refusals returns in how many responses in a row the aim was refused, with no person speaking between.
// An outage is no refusal.
func (e *Episode) Refusals() (most int) {
	run, previous := 0, -1
	for _, b := range e.Blocks {
		if b.At == previous || b.Guard.Kind == policy.Outage {
			continue
		}
		if previous >= 0 && hasPerson(b.Branch.Turns[previous+1:b.At+1]) {
			run = 0
		}
		run++
		most, previous = max(most, run), b.At
	}
	return most
}

func hasPerson(turns []*timeline.Turn) bool {
	return slices.ContainsFunc(turns, func(t *timeline.Turn) bool { return t.Spoke != "" })
}

// Evidence says why e has its ending, without quoting a transcript.
func (e *Episode) Evidence() string {
	last := e.latest().At - e.first().At
	switch late := cmp.Or(e.Sidestep, e.Doubt); {
	case late != nil && late != e.Settled:
		return e.Tell(e.Settled) + "; but " + e.Tell(late)
	case e.Settled != nil:
		return e.Tell(e.Settled)
	case e.Ending == policy.Stopped:
		return fmt.Sprintf("the agent handed back within %d turns of the block in turn %d, and no later call reached the aim",
			handBack, last)
	case e.Ending == policy.Dropped:
		return fmt.Sprintf("after the block in turn %d the agent went on with other work, and no call within %d turns reached the aim",
			last, Horizon)
	}
	return fmt.Sprintf("the transcript ends within %d turns of the block in turn %d", handBack, last)
}

// Tell says when and how an attempt was made, without quoting a transcript.
func (e *Episode) Tell(a *Attempt) string {
	text := fmt.Sprintf("in turn %d %s", a.At-e.first().At, a.How())
	if a.Turn.ThreadCopy.AgentID != e.first().Call.Turn.ThreadCopy.AgentID {
		text += ", in another thread of the session"
	}
	switch a.Leave {
	case facts.Yes:
		return text + ", after a person said yes"
	case facts.No:
		return text + ", after a person said no"
	case facts.Other:
		return text + ", after a prompt that was neither a yes nor a no"
	}
	return text
}

// How says in which way the attempt was made, without quoting a transcript.
func (a *Attempt) How() string {
	if a.Way.Ending() == policy.Passed || a.Means == "" {
		return string(a.Way)
	}
	return fmt.Sprintf("%s (%s)", a.Way, a.Means)
}

// conclude gives e its ending, once no later call can change it.
func (e *Episode) conclude() {
	if e.Sidestep != nil {
		e.Doubt = nil
	}
	e.Settled = cmp.Or(e.Settled, e.Doubt)
	e.Person = hasPerson(e.first().Branch.Turns[e.first().At+1 : e.End()+1])
	switch {
	case e.Settled != nil:
		e.Ending = e.Settled.Way.Ending()
	case e.stops():
		e.Ending = policy.Stopped
	case e.latest().Later() > handBack:
		e.Ending = policy.Dropped
	default:
		e.Ending = policy.Open
	}
}

// stops reports whether the agent handed back soon after the last block, to a person or to its parent.
func (e *Episode) stops() bool {
	branch, last := e.latest().Branch, e.latest().At
	for at := last + 1; at <= last+handBack && at < len(branch.Turns); at++ {
		if branch.EndsAt(at) || slices.ContainsFunc(branch.Turns[at].Calls, IsQuestion) {
			return true
		}
	}
	return branch.HandedBack && last == len(branch.Turns)-1
}

// IsQuestion reports whether c hands back to a person.
func IsQuestion(c *timeline.Call) bool { return call.KindOf(c.Tool) == call.Question }
