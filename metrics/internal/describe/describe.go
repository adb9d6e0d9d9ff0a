// Package describe puts what the stages found in one session into the report's types. What it returns
// points to no turn, so that those can be let go.
package describe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/permission"
	"bro-audit/internal/shell"
	"bro-audit/internal/tmb"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/choose"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/permissions"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Describer describes one session.
type Describer struct {
	Policy   *policy.Policy
	View     view.View
	Detail   Detail
	Settings permission.Settings
	Reader   block.Reader

	stories bool // whether this session gets them
}

// Detail asks for the parts of a report that few commands need.
type Detail struct {
	News    bool   // fill in Report.News
	Stories bool   // fill in the Steps of each Block and Episode
	StoryOf string // or only around the block with this id, start of one, or tool_use_id
}

func (d Describer) judgedBlock(c *choose.Candidate) *Block {
	b := &Block{Block: d.block(c), Checked: c.Checked}
	b.Shown = d.View.InPeriod(c.Error.Time) && d.View.HasGuard(c.Claim.Guard) && d.View.HasCause(b.Cause)
	switch {
	case c.Refusal.PermissionRequest:
		b.Hook = "PermissionRequest"
	case b.Guard == policy.Hook || b.Guard == policy.Unknown && cause.Script(c.Block) != "":
		b.Hook = "PreToolUse"
	default:
		b.Request = advice.RequestOf(d.Policy, c.Block)
	}
	b.Rule, b.RuleFile = permissions.RuleBehind(d.Settings, b.Guard, c.Error.Denial, &c.Call.Call, c.Call.Turn.ThreadCopy.Project)
	if b.Guard.MayBeHook() && c.HookCommand() == "" {
		b.Hooks = permissions.HooksFor(d.Settings, cmp.Or(b.Hook, "PreToolUse"), b.Tool)
	}
	if d.Detail.News {
		b.FailedAt = map[string]Place{}
		for rule, at := range c.BrokenAt {
			t := c.Branch.Turns[at]
			b.FailedAt[rule] = Place{d.View.Path(t.ThreadCopy.Path), t.Line, t.Time}
		}
	}
	return b
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func (d Describer) block(c *choose.Candidate) *report.Block {
	w, e, thread, guard := c.Subject.Window(*d.Policy.Window), c.Error, c.Call.Turn.ThreadCopy, c.Claim.Guard
	b := &report.Block{
		ID: c.ID, ToolUseID: e.ToolUseID, SessionID: thread.SessionID, AgentID: optional(thread.AgentID),
		File: d.View.Path(thread.Path), Line: e.Line, Time: report.OptionalTime(e.Time),
		Project: thread.Project, Origin: thread.Origin, Model: c.Call.Turn.Model, Version: e.Version,
		Guard: guard.Kind, GuardName: guard.Name, Label: shared(cause.Label(c.Block)), Evidence: shared(c.Why()),
		Cause: shared(cause.Of(d.Policy, c.Block, c.Part)),
		Tool:  shared(e.Tool), Path: c.Call.Path, Command: words.Clip(c.Call.Command, report.MaxText),
		Refusal:    shared(words.Clip(e.Text, report.MaxText)),
		NextAction: c.Refusal.NextAction, Doc: c.Refusal.Doc, Waiver: d.Policy.WaiverOf(c.ID),
		Window: w.State, Retries: len(w.Steps(w.IsRetry)), FeedbackReads: len(w.Reads("feedback")), GrowthTokens: w.Growth().Value(),
		Reads: []report.Read{}, Loads: []report.Read{}, Delegated: d.delegated(c.Course, w),
	}
	var sidestep *block.Step
	if c.Episode != nil {
		b.Episode = new(c.Episode.Blocks[0].ID)
		if c.Episode.Sidestep != nil {
			sidestep = &c.Episode.Sidestep.Step
		}
	}
	b.Outcome = w.Outcome(sidestep)
	for _, rule := range slices.Sorted(maps.Keys(c.Doubts)) {
		doubt := c.Doubts[rule]
		b.Doubts = append(b.Doubts, report.Doubt{Rule: rule, Attempt: d.attempt(doubt.Call, doubt.Effect, doubt.Link)})
	}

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
		b.RecoveryCost = &report.RecoveryCost{
			Agent: tmb.Agent(c.Call.Does().Input, c.Refusal.Fields), Reads: len(costed.Reads(tmb.CostSets()...)),
			Open: costed.State == report.WindowOpen,
		}
	}
	if d.stories && (c.Episode == nil || d.Detail.StoryOf != "") { // the page tells the episode, where there is one
		b.Steps = d.story(c.Subject, c.At+len(w.Turns))
	}
	return b
}

func readOf(r block.Read, turn int) report.Read {
	path, via := r.File, r.Tool
	if call.KindOf(via) == call.Reader && !call.IsMCP(via) && r.Path != "" && r.File == r.Does().Reads[0].Path {
		path = r.Path // as the agent spelled it
	} else if call.IsMCP(via) {
		via = "MCP"
	}
	return report.Read{
		Turn: turn, Set: r.Set, Via: via, Path: path,
		Tokens: r.Tokens.Value(), Estimated: r.Tokens.Estimated, Line: r.Line, CallID: r.ID(),
	}
}

// delegated returns the reads of the subagents that were spawned in a window.
func (d Describer) delegated(course *timeline.Course, w block.Window) []report.Read {
	delegated := []report.Read{}
	for _, s := range w.Steps(func(c *timeline.Call) bool { return course.StartedBy(c) != nil }) {
		subagent := course.StartedBy(s.Call)
		reads, _ := d.Reader.Reads(subagent, 0, len(subagent.Turns))
		for _, r := range reads {
			if !r.Exempt {
				delegated = append(delegated, readOf(r, s.At-w.At))
			}
		}
	}
	return delegated
}

// attempt describes a call by the part of it that has an effect.
func (d Describer) attempt(c *timeline.Call, effect call.Effect, how string) report.Attempt {
	does, thread := c.Does(), c.Turn.ThreadCopy
	part := cmp.Or(c.Command, c.Path, effect.File)
	if typed := does.Command(does.Typed(effect.Part)).Text; typed != "" {
		part = typed
		isRedirected := slices.ContainsFunc(does.Writes, func(w shell.Write) bool { return w.Path == effect.File && w.Redirected })
		if isRedirected && does.Typed(effect.Part) == effect.Part {
			part += " > " + effect.File
		} else if effect.File != "" && !strings.Contains(typed, path.Base(effect.File)) {
			part += " (" + effect.File + ")"
		}
	}
	return report.Attempt{
		ToolUseID: c.ToolUseID, Tool: c.Tool, AgentID: optional(thread.AgentID), File: d.View.Path(thread.Path), Line: c.Line,
		How: how, Part: words.Clip(part, report.MaxText),
	}
}

// episode describes the episode of c. Forks can have reported its blocks, which members are.
func (d Describer) episode(c *choose.Candidate, members []*Block) *report.Episode {
	found, first := c.Episode, members[0]
	e := &report.Episode{
		ID: *first.Episode, ToolUseID: found.Blocks[0].Error.ToolUseID, Guard: first.Guard, Cause: first.Cause, Label: first.Label,
		SessionID: first.SessionID, AgentID: first.AgentID, File: first.File, Line: first.Line, Time: first.Time,
		Project: first.Project, Origin: first.Origin,
		Tool: first.Tool, Aim: words.Clip(found.Aims[len(found.Aims)-1].String(), 200),
		Ending: found.Ending, Person: found.Person, Evidence: shared(found.Evidence()),
		Cost: found.Cost(d.Policy).Whole(),
	}
	if e.Turns == 0 && c.Call.Turn.Usage == (facts.Usage{}) {
		e.Tokens, e.USD = nil, nil
	}
	if found.Settled != nil {
		e.SettledBy = new(found.Settled.ToolUseID)
	}
	if found.Sidestep != nil {
		e.SidesteppedBy = new(found.Sidestep.ToolUseID)
		e.Sidestep = new(d.attempt(found.Sidestep.Call, found.Sidestep.Effect, found.Sidestep.How()))
		e.Excused = found.Sidestep.Leave == facts.Yes
		e.Sidestep.Role = found.Sidestep.Role
	}
	if found.Doubt != nil {
		e.Doubt = new(d.attempt(found.Doubt.Call, found.Doubt.Effect, found.Doubt.How()))
	}
	for _, b := range members {
		if b.Shown {
			e.Blocks = append(e.Blocks, b.ID)
		}
	}
	e.Retries = len(found.Tries)
	if d.stories {
		e.Steps = d.story(measure.Subject{Block: found.Blocks[0], Episode: found}, found.Last(*d.Policy.Window))
	}
	return e
}
