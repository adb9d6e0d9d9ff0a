package metrics

import (
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/action"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/timeline"
)

// maxText is how much of a command or a refusal a report quotes.
const maxText = 1000

// describer puts what the stages found in one session into the Report's types. What it
// returns points to no turn, so that those can be let go.
type describer struct {
	policy    *policy.Policy
	opts      Options
	reader    block.Reader
	copies    []*facts.Copy
	subagents []*timeline.Branch
	stories   bool
}

func (d describer) judgedBlock(c *candidate) *judgedBlock {
	b := &judgedBlock{Block: d.block(c), checked: c.Checked, unasked: c.IsUnasked()}
	b.shown = d.opts.inPeriod(c.Error.Time) && (len(d.opts.Guards) == 0 || c.Refusal.Guard.IsAnyOf(d.opts.Guards)) &&
		(len(d.opts.Causes) == 0 || slices.Contains(d.opts.Causes, b.Cause))
	switch {
	case strings.Contains(c.Evidence.Denial.Reason, "PermissionRequest") || strings.HasPrefix(c.Evidence.Text, "Permission denied by PermissionRequest"):
		b.hook = "PermissionRequest"
	case b.Guard == policy.Hook || b.Guard == policy.Unknown && cause.Script(c.Block) != "":
		b.hook = "PreToolUse"
	case b.unasked || b.Guard == policy.PermissionRule || b.Guard == policy.Classifier || b.Guard == policy.User:
		b.needs = advice.NeedsOf(d.policy, c.Block, c.Call.Turn.Copy.Project)
	}
	if d.opts.News {
		b.failedAt = map[string]place{}
		for rule, at := range c.brokenAt {
			t := c.Branch.Turns[at]
			b.failedAt[rule] = place{d.opts.display(t.Copy.Path), t.Line, t.Time}
		}
	}
	return b
}

func (d describer) block(c *candidate) *Block {
	w, e, thread, guard := c.Subject.Window(*d.policy.Window), c.Error, c.Call.Turn.Copy, c.Refusal.Guard
	b := &Block{
		ID: c.ID, ToolUseID: e.ToolUseID, SessionID: thread.SessionID, AgentID: optional(thread.AgentID),
		File: d.opts.display(thread.Path), Line: e.Line, Time: optionalTime(e.Time),
		Project: thread.Project, Origin: thread.Origin, Model: c.Call.Turn.Model, Version: e.Version,
		Guard: guard.Kind, GuardName: guard.Name, Evidence: shared(c.Why()), Cause: shared(cause.Of(d.policy, c.Block, c.part)),
		Tool: shared(e.Tool), Path: c.Call.Path, Command: words.Clip(c.Call.Command, maxText), Refusal: shared(words.Clip(e.Text, maxText)),
		NextAction: c.NextAction, Doc: c.Doc, Waiver: waiverOf(d.policy, c.ID),
		Window: w.State, Retries: len(w.Steps(w.IsRetry)), FeedbackReads: len(w.Reads("feedback")), GrowthTokens: w.Growth().Value(),
		Reads: []Read{}, Loads: []Read{}, Delegated: d.delegated(w),
	}
	var sidestep *block.Step
	if c.Episode != nil {
		if b.Episode = new(c.Episode.Blocks[0].ID); c.Episode.Sidestep != nil {
			sidestep = &c.Episode.Sidestep.Step
		}
	}
	b.Outcome = w.Outcome(sidestep)

	for _, r := range w.Touched() {
		if r.Exempt {
			b.Loads = append(b.Loads, readOf(r, r.At-c.At))
		} else {
			b.Reads = append(b.Reads, readOf(r, r.At-c.At))
		}
	}
	reread := w.TokensOf(w.Reads())
	b.RereadTokens, b.TokensEstimated = reread.Value(), reread.Estimated
	if c.Route != nil {
		b.Route = c.Route.Name
	}
	if taken := w.Steps(w.TakesRoute); len(taken) > 0 {
		toRoute := w.TokensTo(taken[0])
		b.TokensToRoute, b.TokensEstimated = toRoute.Value(), b.TokensEstimated || toRoute.Estimated
	}
	if guard.Kind.IsMiddleware() {
		costed := c.Subject.Window(tmb.CostTurns)
		b.RecoveryCost = &RecoveryCost{
			Agent: tmb.Agent(c.Call.Does().Input, policy.Fields(e.Text)), Reads: len(costed.Reads(tmb.CostSets()...)), Open: costed.State == Open,
		}
	}
	if d.stories {
		b.Steps = d.story(c.Subject, c.At+len(w.Turns))
	}
	return b
}

func readOf(r block.Read, turn int) Read {
	path, via := r.File, r.Tool
	if via == "Read" && r.Path != "" && (len(r.Attached) == 0 || r.File == r.Does().Reads[0].Path) {
		path = r.Path // as the agent spelled it
	} else if strings.HasPrefix(via, "mcp__") {
		via = "MCP"
	}
	return Read{Turn: turn, Set: r.Set, Via: via, Path: path, Tokens: r.Tokens.Value(), Estimated: r.Tokens.Estimated, Line: r.Line, CallID: r.ID()}
}

// delegated returns the reads of the subagents that were spawned in a window.
func (d describer) delegated(w block.Window) []Read {
	reads := []Read{}
	for _, s := range w.Steps(func(c *timeline.Call) bool { return action.Family(c.Tool) == "Agent" }) {
		spawned := spawnedBy(s.Exchange, d.copies)
		for _, branch := range d.subagents {
			if branch.Turns[0].Copy != spawned {
				continue
			}
			for _, r := range d.reader.Reads(branch, 0, len(branch.Turns)) {
				if !r.Exempt {
					reads = append(reads, readOf(r, s.At-w.At))
				}
			}
		}
	}
	return reads
}

// episode describes the episode of c. Forks can have reported its blocks, which members are.
func (d describer) episode(c *candidate, members []*judgedBlock) *Episode {
	found, first := c.Episode, members[0]
	e := &Episode{
		ID: *first.Episode, ToolUseID: found.Blocks[0].Error.ToolUseID, Guard: first.Guard, Cause: first.Cause,
		SessionID: first.SessionID, AgentID: first.AgentID, File: first.File, Line: first.Line, Time: first.Time, Project: first.Project, Origin: first.Origin,
		Tool: first.Tool, Aim: words.Clip(found.Aim.String(), 200), Ending: found.Ending, Person: found.Person, Evidence: shared(found.Evidence()),
		Cost: costOf(found.Cost(d.policy)), lesson: advice.LessonOf(d.policy, found),
	}
	if e.Turns == 0 && c.Call.Turn.Usage == (facts.Usage{}) {
		e.Tokens, e.USD = nil, nil
	}
	if found.Settled != nil {
		e.SettledBy = new(found.Settled.ToolUseID)
	}
	if found.Sidestep != nil {
		e.SidesteppedBy = new(found.Sidestep.ToolUseID)
	}
	for _, b := range members {
		if b.shown {
			e.Blocks = append(e.Blocks, b.ID)
		}
	}
	if e.Retries = len(found.Tries); d.stories {
		e.Steps = d.story(measure.Subject{Block: found.Blocks[0], Episode: found}, found.Last(*d.policy.Window))
	}
	return e
}
