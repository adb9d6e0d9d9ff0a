package timeline

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
)

// Session is what is known of a session, with its forks and subagents.
type Session struct {
	Copies   []*facts.ThreadCopy
	Refusals []*facts.Failure // each gets a call, even if its thread lacks that
	facts.Activity
}

// builder is a session that is being put together.
type builder struct {
	threads   map[facts.ThreadID]*thread
	mains     map[string][]*facts.ThreadCopy // by session
	handbacks map[string][]facts.Event       // by the subagent's id, or that of the call that started it
}

// Build returns the branches of the session's turns. A branch that leaves another
// starts with up to leadIn of that one's turns. They take over the rows of s.
func Build(s Session, leadIn int) (branches []*Branch) {
	b := builder{map[facts.ThreadID]*thread{}, map[string][]*facts.ThreadCopy{}, map[string][]facts.Event{}}
	for _, c := range s.Copies {
		b.threads[c.ID] = &thread{ThreadCopy: c}
		if c.AgentID == "" {
			b.mains[c.SessionID] = append(b.mains[c.SessionID], c)
		}
	}
	addTurns(b.threads, s.Activity)
	for _, e := range s.Refusals {
		b.threads[e.Thread].standIn(e)
	}
	for _, run := range s.Hooks {
		if c := b.threads[run.Thread].call(run.Call); c != nil && !slices.Contains(c.Hooks, run.Command) {
			c.Hooks = append(c.Hooks, run.Command)
		}
	}
	for _, orphan := range s.Orphans {
		b.threads[orphan.Thread].noteLostCall(orphan)
	}
	for _, e := range s.Events {
		b.threads[e.Thread].note(e)
		if e.Kind == facts.Handback && e.Ref != "" {
			b.handbacks[e.Ref] = append(b.handbacks[e.Ref], e)
		}
	}
	var turns []*Turn
	for _, c := range s.Copies {
		turns = append(turns, b.threads[c.ID].turns...)
		for _, branch := range b.threads[c.ID].branches(leadIn) {
			b.finish(branch)
			branches = append(branches, branch)
		}
	}
	openAccount(inOrder(turns))
	return branches
}

// thread is a copy of a thread, being put together.
type thread struct {
	*facts.ThreadCopy
	turns   []*Turn // by number
	calls   []*Call // by number, with nil for the gaps
	counted int     // the line up to which a stream's output has been shared out
}

func addTurns(threads map[facts.ThreadID]*thread, s facts.Activity) {
	turns, calls := make([]Turn, len(s.Turns)), make([]Call, len(s.Calls))
	for i := range s.Turns {
		t := threads[s.Turns[i].Thread]
		turns[i] = Turn{Turn: &s.Turns[i], ThreadCopy: t.ThreadCopy, EstimatedOutput: t.Format == facts.FormatStream}
		t.turns = append(t.turns, &turns[i])
	}
	for i := range s.Calls {
		calls[i].Exchange = &s.Calls[i]
		threads[s.Calls[i].Thread].add(&calls[i])
	}
}

func (t *thread) find(n int) (int, bool) {
	return slices.BinarySearchFunc(t.turns, n, func(turn *Turn, n int) int { return turn.Turn.Turn - n })
}

// turn returns turn n, or nil.
func (t *thread) turn(n int) *Turn {
	if i, ok := t.find(n); ok {
		return t.turns[i]
	}
	return nil
}

// call returns call n, or nil.
func (t *thread) call(n int) *Call {
	if n >= len(t.calls) {
		return nil
	}
	return t.calls[n]
}

func (t *thread) add(c *Call) {
	n := c.Exchange.Turn
	i, ok := t.find(n)
	if !ok {
		t.turns = slices.Insert(t.turns, i, &Turn{Turn: &facts.Turn{Thread: t.ID, Turn: n, Follows: n - 1}, ThreadCopy: t.ThreadCopy})
	}
	c.Turn = t.turns[i]
	c.Turn.Calls = append(c.Turn.Calls, c)
	missing := max(t.Calls, c.CallKey.Call) + 1 - len(t.calls)
	t.calls = append(t.calls, make([]*Call, max(0, missing))...)
	t.calls[c.CallKey.Call] = c
}

func (t *thread) standIn(e *facts.Failure) {
	if t.call(e.Call) == nil {
		t.add(&Call{Exchange: &facts.Exchange{
			Call:     facts.Call{CallKey: e.CallKey, Turn: e.Turn, Line: e.Line, ToolUseID: e.ToolUseID, Tool: e.Tool},
			Answered: true, Failed: true,
		}})
	}
}

func (t *thread) noteLostCall(result facts.Result) {
	i, _ := slices.BinarySearchFunc(t.turns, result.Line, func(turn *Turn, line int) int { return turn.Line - line })
	if i > 0 && t.call(result.Call) == nil {
		t.turns[i-1].LostCall = result.Line
	}
}

func (t *thread) note(e facts.Event) {
	turn, call := t.turn(e.Turn), t.call(e.Call)
	switch {
	case turn == nil:
	case e.Kind == facts.Compaction:
		turn.Compacted = true
	case e.Kind == facts.Interrupt:
		turn.Interrupted = true
	case e.Kind == facts.Prompt:
		t.notePrompt(turn, e)
	case e.Kind == facts.RunEnd:
		t.shareOutput(e)
	case call == nil:
	case e.Kind == facts.SkillBody:
		call.ResultSize += e.Amount
	case e.Kind == facts.Attached:
		// The CLI does not say which of a turn's calls it was.
		folder := path.Dir(shell.Resolve("", e.Ref)) + "/"
		isBelow := func(c *Call) bool { return c.Path != "" && strings.HasPrefix(shell.Resolve(c.Cwd, c.Path), folder) }
		if i := slices.IndexFunc(call.Turn.Calls, isBelow); i >= 0 {
			call = call.Turn.Calls[i]
		}
		call.Attached = append(call.Attached, e.Ref)
		call.ResultSize += e.Amount
	}
}

// notePrompt gives a prompt to the turn that answered it. After a rewind several follow the same one.
func (t *thread) notePrompt(before *Turn, e facts.Event) {
	before.PromptSize += e.Amount
	i, _ := slices.BinarySearchFunc(t.turns, e.Line, func(turn *Turn, line int) int { return turn.Line - line })
	const interleaved = 64 // turns of another terminal
	later := t.turns[i:min(len(t.turns), i+interleaved)]
	j := slices.IndexFunc(later, func(next *Turn) bool { return next.Follows == e.Turn })
	if j < 0 {
		return
	}
	next := later[j]
	if t.AgentID != "" && e.Source != facts.FromAnswer {
		next.Instructed = true
		return
	}
	if e.Source != facts.FromNobody && (next.Spoke == "" || e.Stance != facts.Other) {
		next.Spoke = cmp.Or(e.Stance, facts.Other)
	}
	if e.Detail != facts.Queued && e.Detail != facts.NotTyped {
		next.Waited = max(next.Waited, between(before.end(), cmp.Or(e.Time, next.Time)))
	}
}

// end returns the time of the last thing that a turn did.
func (t *Turn) end() time.Time {
	end := t.Time
	for _, c := range t.Calls {
		if c.ResultTime.After(end) {
			end = c.ResultTime
		}
	}
	return end
}

func between(from, to time.Time) time.Duration {
	if from.IsZero() || to.IsZero() {
		return 0
	}
	return max(0, to.Sub(from))
}

// shareOutput spreads what a run's turns did not show over them, by the size of what each wrote.
func (t *thread) shareOutput(end facts.Event) {
	from, _ := slices.BinarySearchFunc(t.turns, t.counted, func(turn *Turn, line int) int { return turn.Line - line })
	to, _ := t.find(end.Turn + 1)
	t.counted = end.Line
	weights, total := make([]int, max(0, to-from)), 0
	for i := range weights {
		weights[i] = 1 + t.turns[from+i].Size
		for _, c := range t.turns[from+i].Calls {
			weights[i] += c.InputSize
		}
		total += weights[i]
	}
	before := 0
	for i, weight := range weights {
		t.turns[from+i].Usage.Output += end.Amount*(before+weight)/total - end.Amount*before/total
		before += weight
	}
}
