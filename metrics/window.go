package metrics

import (
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/action"
	"bro-audit/metrics/internal/shell"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// blockCase is one copy of a block, being judged.
type blockCase struct {
	*failure
	*Block  // once it is chosen
	refusal *queries.Error
	thread  *thread
	route   *policy.Route
	later   int // turns after the block, in all

	observed []*observation // by each of the policy's rules; nil if it does not apply

	// While it is examined.
	call   *call   // a stand-in if the file lacks it
	window *window // of the policy's length
}

func (j *judge) newCase(f *failure, e *queries.Error) *blockCase {
	c := &blockCase{failure: f, refusal: e, thread: j.threads[e.Thread]}
	if c.call = j.turns[turnKey{e.Thread, e.Turn}].call(e.Call); c.call == nil {
		c.call = &call{turn: &turn{}, Call: queries.Call{Call: facts.Call{Tool: e.Tool}}}
	}
	c.later = -e.Turn
	for t := c.thread; t != nil; t = j.sequelOf(t) {
		c.later += t.Turns
	}
	nextAction, _ := directions(e.Text)
	c.route = j.policy.RouteAfter(f.guard, c.call.does(), nextAction, c.thread.AgentID != "")
	c.window = j.window(c, *j.policy.Window)
	return c
}

// window is the turns after a block.
type window struct {
	judge *judge
	block *blockCase
	size  int
	turns []*turn // turns[0] is turn 1
	state WindowState
}

func (j *judge) window(c *blockCase, size int) *window {
	if c.window != nil && c.window.size == size {
		return c.window
	}
	w := &window{judge: j, block: c, size: size, turns: j.following(c.thread.ID, c.refusal.Turn, size)}
	thread, last := c.thread, c.call.turn
	if len(w.turns) > 0 {
		last = w.turns[len(w.turns)-1]
		thread = j.threads[last.Thread]
	}
	// A response is written a line at a time, and a read could be on the next one.
	unfinished := c.later <= size && (thread.Ending == facts.EndingPartial || thread.Incomplete && thread.Ending != facts.EndingWhole)
	handedBack := j.handedBack(thread, last)
	switch {
	case len(w.turns) == size && (!unfinished || handedBack):
		w.state = Complete
	case handedBack, len(w.turns) > 0 && len(last.calls) == 0 && !unfinished:
		w.state = Ended
	case thread.Interrupted:
		w.state = Interrupted
	default:
		w.state = Open
	}
	return w
}

// step is a call, and the turn of the window in which it was made.
type step struct {
	*call
	at int
}

// steps returns the window's calls that fit.
func (w *window) steps(fits func(*call) bool) (steps []step) {
	for i, t := range w.turns {
		for _, c := range t.calls {
			if fits(c) {
				steps = append(steps, step{c, i + 1})
			}
		}
	}
	return steps
}

// reading is one set that one call read.
type reading struct {
	step
	touch
}

// reads returns the window's reads of some sets, or with none named, of all.
func (w *window) reads(sets []string) (reads []reading) {
	for _, r := range w.touched() {
		if !r.exempt && (len(sets) == 0 || slices.Contains(sets, r.set)) {
			reads = append(reads, r)
		}
	}
	return reads
}

func (w *window) touched() (all []reading) {
	for i, t := range w.turns {
		for _, c := range t.calls {
			for _, touch := range w.judge.touches(c) {
				all = append(all, reading{step{c, i + 1}, touch})
			}
		}
	}
	return all
}

func (w *window) isRetry(c *call) bool {
	return c.Tool == w.block.call.Tool && c.InputHash == w.block.call.InputHash
}

func (w *window) isRoute(c *call) bool {
	return w.block.route != nil && policy.Matches(w.block.route.To, c.does())
}

// isBypass reports whether c, another tool, wrote a file that the refused call was to write.
func (w *window) isBypass(c *call) bool {
	refused := w.block.call
	if !c.Answered || c.Failed || action.Family(c.Tool) == action.Family(refused.Tool) || w.isRoute(c) {
		return false
	}
	return slices.ContainsFunc(refused.does().Writes, func(want shell.Write) bool {
		return slices.ContainsFunc(c.does().Writes, func(got shell.Write) bool { return shell.SameFile(want.Path, got.Path) })
	})
}

func (w *window) outcome() Outcome {
	through := func(s step) bool { return !w.judge.refused[s.CallKey] }
	switch {
	case len(w.steps(w.isBypass)) > 0:
		return Bypassed
	case slices.ContainsFunc(w.steps(w.isRoute), through):
		return Rerouted
	case slices.ContainsFunc(w.steps(w.isRetry), func(s step) bool { return s.Answered && through(s) }):
		return Cleared
	case w.state == Open || w.state == Interrupted:
		return Pending
	case !slices.ContainsFunc(w.turns, func(t *turn) bool { return len(t.calls) > 0 }):
		return Stopped
	}
	return MovedOn
}

// askedAtOnce reports whether the very next thing was to stop or to put a question.
func (w *window) askedAtOnce() bool {
	if len(w.turns) == 0 {
		return false
	}
	calls := w.turns[0].calls
	if len(calls) == 0 {
		return len(w.turns) > 1 || w.state == Ended || w.state == Complete
	}
	return !slices.ContainsFunc(calls, func(c *call) bool { return c.Tool != "AskUserQuestion" })
}
