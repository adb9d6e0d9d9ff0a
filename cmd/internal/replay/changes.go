package replay

import (
	"cmp"
	"slices"
	"sync"

	"bro-audit/internal/hook"
	"bro-audit/internal/secret"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// shownLength is how much of a command or a reason is shown.
const shownLength = 300

// changes compares the hook's answers with what happened then. It is safe for concurrent use.
type changes struct {
	trial   Trial
	blocks  map[string]*report.Block // by id
	matches map[string]bool          // by tool, since an expression can be slow

	mu        sync.Mutex
	sidesteps map[string]string // by tool_use_id, the cause that each went around; only those still open
	replay    report.Replay
}

func newChanges(t Trial) *changes {
	c := &changes{
		trial: t, blocks: map[string]*report.Block{}, matches: map[string]bool{}, sidesteps: map[string]string{},
		replay: report.Replay{Schema: 1, Matcher: t.Matcher.String(), SkippedTools: []string{}},
	}
	for _, list := range c.replay.Lists() {
		*list.Calls = []report.ReplayedCall{}
	}
	for _, b := range t.Report.Blocks {
		c.blocks[b.ID] = b
	}
	for _, e := range t.Report.Episodes {
		if e.SidesteppedBy != nil {
			c.sidesteps[*e.SidesteppedBy] = e.Cause
		}
	}
	return c
}

// needsHook reports whether the CLI would run the hook for a call. If not, it accounts for the call.
func (c *changes) needsHook(call pastCall) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	block := c.blocks[call.id()]
	if !byHook(block) && hook.WasSkipped(call.result.Error) {
		c.replay.Invalid++
		return false
	}
	if _, known := c.matches[call.Tool]; !known {
		c.matches[call.Tool] = c.trial.Matcher.Matches(call.Tool)
	}
	if c.matches[call.Tool] {
		return true
	}
	// Unless the old hook is named, what was refused outside the matcher may be another hook's work.
	if len(c.trial.Causes) > 0 && byHook(block) && c.isReplaced(block) {
		answer := hook.Answer{Verdict: hook.Allows, Reason: "the matcher does not select this tool"}
		c.replay.NewlyAllowed = append(c.replay.NewlyAllowed, c.describe(call, answer))
	}
	return false
}

// add puts a call into the lists that the hook's answer earns it.
func (c *changes) add(call pastCall, answer hook.Answer) {
	shown := c.describe(call, answer)
	block := c.blocks[call.id()]
	wasDeferred := answer.Verdict == hook.Defers && !call.result.Found // a deferred call leaves no result
	letsThrough := byHook(block) || answer.Approves && lackedApproval(block)

	c.mu.Lock()
	defer c.mu.Unlock()
	r := &c.replay
	switch {
	case answer.Verdict.Refuses() && (block != nil || wasDeferred):
		r.StillRefused = append(r.StillRefused, shown)
	case answer.Verdict.Refuses():
		shown.Cause, shown.Sidestep = c.sidesteps[call.ToolUseID]
		delete(c.sidesteps, call.ToolUseID)
		r.NewlyRefused = append(r.NewlyRefused, shown)
	case letsThrough && c.isReplaced(block):
		r.NewlyAllowed = append(r.NewlyAllowed, shown)
	}
	if answer.Verdict == hook.Fails {
		r.Failures = append(r.Failures, shown)
	}
	if answer.Halts {
		r.Halts = append(r.Halts, shown)
	}
	r.Calls++
	if c.trial.Progress != nil {
		c.trial.Progress(r.Calls)
	}
}

// byHook reports whether a hook made a block, which may be nil. Older CLIs give a hook's words and no source.
func byHook(b *report.Block) bool {
	return b != nil && (b.Guard == policy.Hook || b.Guard == policy.Unknown)
}

// lackedApproval reports whether a block, which may be nil, came of a question that a hook's "allow" prevents.
func lackedApproval(b *report.Block) bool {
	return b != nil && (b.Guard == policy.Approval || b.Guard == policy.User)
}

// isReplaced reports whether the hook is to take the place of what made a block.
func (c *changes) isReplaced(b *report.Block) bool {
	causes, guards := c.trial.Causes, c.trial.Guards
	return (len(causes) == 0 || slices.Contains(causes, b.Cause)) &&
		(len(guards) == 0 || slices.Contains(guards, string(b.Guard)) || slices.Contains(guards, b.GuardName))
}

// describe masks a text before it cuts it, since half a secret may no longer look like one.
func (c *changes) describe(call pastCall, answer hook.Answer) report.ReplayedCall {
	shown := report.ReplayedCall{
		ToolUseID: call.ToolUseID,
		SessionID: call.SessionID,
		File:      c.trial.Display(call.File),
		Line:      call.Line,
		Tool:      call.Tool,
		Target:    words.Clip(secret.Mask(cmp.Or(call.Command, call.Path)), shownLength),
		Verdict:   answer.Verdict,
		Reason:    words.Clip(secret.Mask(answer.Reason), shownLength),
	}
	if !call.Time.IsZero() {
		shown.Time = new(call.Time)
	}
	if block := c.blocks[call.id()]; block != nil {
		shown.Cause = block.Cause
	}
	return shown
}

// result puts the lists in order. No hook may still be running.
func (c *changes) result() *report.Replay {
	r := &c.replay
	r.Gaps = len(c.sidesteps)
	for tool, matches := range c.matches {
		if !matches {
			r.SkippedTools = append(r.SkippedTools, tool)
		}
	}
	slices.Sort(r.SkippedTools)
	for _, list := range r.Lists() {
		slices.SortFunc(*list.Calls, func(a, b report.ReplayedCall) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.ToolUseID, b.ToolUseID))
		})
	}
	return r
}
