package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// ExplainEpisode tells the story of a block of r, with the whole of its episode, as "table" or "json".
func ExplainEpisode(w io.Writer, format string, r *report.Report, b *report.Block, style Style) error {
	e := indexEpisodes(r).of(b)
	if format != "json" {
		return style.print(w, func(p *page) { p.explain(b, e) })
	}
	type story struct {
		*report.Episode
		Steps []report.Step `json:"steps"`
	}
	var whole *story
	if e != nil {
		whole = &story{e, append([]report.Step{}, e.Steps...)}
	}
	return JSON(w, struct {
		*report.Block
		Turns  []report.Step  `json:"turns"`
		Checks []report.Check `json:"checks"`
		Story  *story         `json:"episode_story"`
	}{b, append([]report.Step{}, b.Steps...), append([]report.Check{}, b.Checks...), whole})
}

func (p *page) explain(b *report.Block, e *report.Episode) {
	p.wrap(inkOf(b.Standing), mark(b.Standing)+" "+b.ID+"  ", refused(b)+dot+p.time(b.Time)+dot+outcome(b))
	p.blank()
	p.blockFields(b)
	steps := b.Steps
	if e != nil {
		p.blank()
		p.episodeFields(b, e)
		steps = e.Steps
	}
	for _, step := range steps {
		p.step(step)
	}
	for _, r := range b.Delegated {
		p.wrap(faint, "  delegated      ", p.read(r)+", by a subagent, so not counted")
	}
	p.checks(b.Checks)
	p.doubts(b)
	if e != nil && e.ID != b.ID {
		p.wrap(faint, "", "Rules on the episode are carried by its first block: "+p.suggest("explain "+e.ID, 40))
	}
}

// field writes a text of any number of lines beside its label, or nothing if it is empty.
func (p *page) field(label, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.wrap(faint, fmt.Sprintf("%-10s", label), strings.TrimRight(line, "\r\n"))
		label = ""
	}
}

func (p *page) blockFields(b *report.Block) {
	p.line(faint, "Where     ", p.place(b.File, b.Line))
	p.field("Session", b.SessionID+dot+cmp.Or(b.Model, "model unknown")+dot+"CLI "+cmp.Or(b.Version, "version unknown"))
	p.field("Call", b.Tool+dot+b.ToolUseID+"\n"+cmp.Or(b.Command, b.Path))
	p.field("Refusal", b.Refusal)
	p.field("Cause", b.Cause+dot+b.Evidence)
	p.field("Settings", p.inSettings(b))
	p.field("Names", directions(b))
	p.field("Route", b.Route)
	p.field("Window", string(b.Window)+dot+cost(b)+dot+words.Tokens(b.GrowthTokens, false)+" added in all")
	p.field("Waiver", b.Waiver)
	for _, m := range b.Audit {
		p.field("Audit", auditMatch(m)+dot+p.time(m.Time)+dot+p.path(m.Source))
	}
}

func (p *page) episodeFields(b *report.Block, e *report.Episode) {
	p.field("Episode", e.ID+dot+p.aim(e)+dot+position(b, e))
	p.field("Ending", string(e.Ending)+": "+e.Evidence)
	if e.Sidestep != nil {
		p.attemptFields("Sidestep", e.Sidestep)
	}
	if e.Doubt != nil && len(b.Doubts) == 0 {
		p.attemptFields("In doubt", e.Doubt)
	}
	p.field("Spent", spent(e.Cost)+" until it was settled"+usage(e.Cost))
}

func (p *page) attemptFields(label string, a *report.Attempt) {
	p.field(label, p.attempt(a)+"\n"+a.How)
	p.line(plain, "          ", a.ToolUseID+dot+p.place(a.File, a.Line))
}

// doubts shows each call that leaves a rule in doubt, and the waiver that would settle that.
func (p *page) doubts(b *report.Block) {
	if len(b.UnclearRules) == 0 {
		return
	}
	for _, d := range b.Doubts {
		p.blank()
		p.field("In doubt", d.Rule)
		p.attemptFields("Because", &d.Attempt)
	}
	p.blank()
	p.line(bold, "If the agent did nothing wrong, paste this into "+policy.FileName+":", "")
	p.blank()
	for line := range strings.SplitSeq(waiver(b), "\n") {
		p.line(plain, "", line)
	}
}

// position says which of an episode's blocks b is.
func position(b *report.Block, e *report.Episode) string {
	if len(e.Blocks) == 1 {
		return "1 block"
	}
	return fmt.Sprintf("block %d of %d; turns count from the first", 1+slices.Index(e.Blocks, b.ID), len(e.Blocks))
}

func (p *page) step(step report.Step) {
	p.blank()
	if step.Prompted {
		p.line(yellow, "A person typed a prompt.", "")
	}
	context := "  context " + words.Tokens(step.Context, false) + ", then +" + words.Tokens(step.Growth, step.Estimated)
	p.line(bold, fmt.Sprintf("Turn %d", step.Turn), context+dot+tail(p.place(step.File, step.Line), 60))
	for _, c := range step.Calls {
		call := strings.TrimSpace(c.Tool + " " + shorten(cmp.Or(c.Command, p.path(c.Target)), 200))
		size := words.Tokens(c.Tokens, step.Estimated) + " tokens"
		p.wrap(roleInk(c.Roles), fmt.Sprintf("  %-14s ", roles(c)), fmt.Sprint(call, dot, size, dot, "line ", c.Line))
	}
	if len(step.Calls) == 0 {
		p.line(faint, "  no call", "")
	}
	if step.Compacted {
		p.line(faint, "  the context was compacted after this turn", "")
	}
}

func (p *page) checks(checks []report.Check) {
	p.blank()
	if len(checks) == 0 {
		p.line(faint, "No rule applies to this block.", "")
	}
	for _, c := range checks {
		v := checkVerdict(c.Result)
		why := c.Why
		if v == report.NotExercised || v == report.Inconclusive || c.Result == report.CheckWaived {
			why = strings.ReplaceAll(string(c.Result), "_", " ") + ": " + why
		}
		p.wrap(inkOf(v), fmt.Sprintf("%s %-15s ", mark(v), c.Rule), why)
	}
}

func roleInk(roles []report.Role) ink {
	switch {
	case len(roles) == 0 || roles[0] == report.RoleLoad:
		return plain
	case roles[0] == report.RoleRoute || roles[0] == report.RoleSettles:
		return green
	case roles[0] == report.RoleRefused || roles[0] == report.RoleDoubt:
		return yellow
	}
	return red
}
