package metrics

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// maxText is how much of a command or a refusal a report quotes.
const maxText = 1000

// describe measures the copy of a block that was chosen.
func (j *judge) describe(c *blockCase) *Block {
	w, e := c.window, c.refusal
	b := &Block{
		ID: c.id, ToolUseID: e.ToolUseID, SessionID: c.thread.SessionID, File: j.display(c.thread.Path), Line: e.Line,
		Time: optionalTime(e.Time), Project: c.thread.Project, Model: c.call.turn.Model, Version: e.Version,
		Guard: c.guard.Kind, GuardName: c.guard.Name, Evidence: c.guard.Evidence(refusalOf(c.evidence)),
		Tool: e.Tool, Path: c.call.Path, Command: words.Clip(c.call.Command, maxText), Refusal: words.Clip(e.Text, maxText),
		Window: w.state, Outcome: w.outcome(), Retries: len(w.steps(w.isRetry)), GrowthTokens: w.growthTokens().value(),
		Reads: []Read{}, Loads: []Read{}, Delegated: []Read{}, JudgedRules: []string{}, FailedRules: []string{}, WarnedRules: []string{},
	}
	if c.thread.AgentID != "" {
		b.AgentID = &c.thread.AgentID
	}
	b.NextAction, b.Doc = directions(e.Text)

	for _, r := range w.touched() {
		if r.exempt {
			b.Loads = append(b.Loads, j.read(r))
		} else {
			b.Reads = append(b.Reads, j.read(r))
		}
	}
	b.FeedbackReads = len(w.reads([]string{"feedback"}))
	reread := w.rereadTokens(w.reads(nil))
	b.RereadTokens, b.TokensEstimated = reread.value(), reread.estimated
	if c.route != nil {
		b.Route = c.route.Name
	}
	if taken := w.steps(w.isRoute); len(taken) > 0 {
		toRoute := w.tokensTo(taken[0].at)
		b.TokensToRoute, b.TokensEstimated = toRoute.value(), b.TokensEstimated || toRoute.estimated
	}
	if c.guard.Kind.IsMiddleware() {
		five := j.window(c, recoveryTurns)
		b.RecoveryCost = &RecoveryCost{
			Agent: words.Clip(cmp.Or(c.call.does().Input("agent"), policy.Fields(e.Text)["caller_role"]), 100),
			Reads: len(five.reads([]string{"feedback", "doctrine"})), Open: five.state == Open,
		}
	}
	if j.Stories {
		b.Steps = j.story(c)
	}
	return b
}

// read gives r its share of its call's tokens.
func (j *judge) read(r reading) Read {
	cost := j.cost(r.call)
	peers := slices.DeleteFunc(slices.Clone(r.touches), func(t touch) bool { return t.exempt != r.exempt })
	i := slices.Index(peers, r.touch)
	cost.n = cost.n*(i+1)/len(peers) - cost.n*i/len(peers)
	path, via := r.path, r.Tool
	if via == "Read" {
		path = r.Path // as the agent spelled it
	} else if strings.HasPrefix(via, "mcp__") {
		via = "MCP"
	}
	return Read{
		Turn: r.at, Set: r.set, Via: via, Path: path, Tokens: cost.value(), Estimated: cost.estimated, Line: r.Line, CallID: r.id(),
	}
}

// story tells turn 0 and the window, call by call.
func (j *judge) story(c *blockCase) (steps []Step) {
	w := c.window
	for at, t := range append([]*turn{c.call.turn}, w.turns...) {
		if t.Turn.Turn == 0 { // the file lacks the refused call
			continue
		}
		growth := j.growth(t)
		s := Step{
			Turn: at, File: j.display(j.threads[t.Thread].Path), Line: t.Line,
			Growth: growth.value(), Estimated: growth.estimated, Compacted: t.compacted, Calls: []StepCall{},
		}
		if t.Context > 0 {
			s.Context = &t.Context
		}
		for _, call := range t.calls {
			sc := StepCall{
				Tool: call.Tool, Target: cmp.Or(call.Path, call.does().Skill, call.does().Input("subagent_type")),
				Command: words.Clip(call.Command, maxText), Line: call.Line, Tokens: j.cost(call).value(), Roles: []Role{},
			}
			mark := func(role Role, has bool) {
				if has && !slices.Contains(sc.Roles, role) {
					sc.Roles = append(sc.Roles, role)
				}
			}
			if at > 0 {
				mark(RoleBypass, w.isBypass(call))
				mark(RoleRetry, w.isRetry(call))
				for _, touch := range j.touches(call) {
					mark(RoleRead, !touch.exempt)
					mark(RoleLoad, touch.exempt)
					sc.Sets = append(sc.Sets, touch.set)
				}
				mark(RoleRoute, w.isRoute(call))
			}
			mark(RoleRefused, j.refused[call.CallKey])
			s.Calls = append(s.Calls, sc)
		}
		steps = append(steps, s)
	}
	return steps
}

// findDelegated adds the reads of the subagents that were spawned in a window.
func (j *judge) findDelegated(ctx context.Context, cases []*blockCase) error {
	type errand struct {
		block  *Block
		at     int
		thread *thread
	}
	var errands []errand
	var spans []queries.Span
	for _, c := range cases {
		for _, s := range c.window.steps(func(c *call) bool { return c.Tool == "Agent" || c.Tool == "Task" }) {
			if t := j.spawned(c.thread, s.call); t != nil {
				errands, spans = append(errands, errand{c.Block, s.at, t}), append(spans, queries.Span{Thread: t.ID, First: 1, Last: t.Turns})
			}
		}
	}
	if err := j.load(ctx, spans); err != nil {
		return err
	}
	for _, e := range errands {
		whole := &window{judge: j}
		for n := 1; n <= e.thread.Turns; n++ {
			if t := j.turns[turnKey{e.thread.ID, n}]; t != nil {
				whole.turns = append(whole.turns, t)
			}
		}
		for _, r := range whole.reads(nil) {
			r.at = e.at
			e.block.Delegated = append(e.block.Delegated, j.read(r))
		}
	}
	return nil
}

// spawned returns the fullest copy of the subagent that a call started, or nil.
func (j *judge) spawned(parent *thread, c *call) (best *thread) {
	for _, t := range j.sessions[parent.SessionID] {
		if (t.SpawnID == c.ToolUseID || c.AgentID != "" && t.AgentID == c.AgentID) &&
			(best == nil || cmp.Or(cmp.Compare(best.Turns, t.Turns), preferFile(t, best)) < 0) {
			best = t
		}
	}
	return best
}
