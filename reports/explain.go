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

// Explain tells one block's story, as "table" or "json".
func Explain(w io.Writer, format string, b *report.Block, style Style) error {
	return ExplainEpisode(w, format, &report.Report{Blocks: []*report.Block{b}}, b, style)
}

// ExplainEpisode is Explain with the whole of the block's episode, if r has that.
func ExplainEpisode(w io.Writer, format string, r *report.Report, b *report.Block, style Style) error {
	e := episodesByID(r)[policy.Value(b.Episode, "")]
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
	p.wrap(inkOf(b.Standing), mark(b.Standing)+" "+b.ID+"  ", strings.Join([]string{refused(b), p.time(b.Time), outcome(b)}, dot))
	p.blank()
	field := func(label, text string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			p.wrap(faint, fmt.Sprintf("%-10s", label), strings.TrimRight(line, "\r\n"))
			label = ""
		}
	}
	p.line(faint, "Where     ", p.place(b.File, b.Line))
	field("Session", b.SessionID+dot+cmp.Or(b.Model, "model unknown")+dot+"CLI "+cmp.Or(b.Version, "version unknown"))
	field("Call", b.Tool+dot+b.ToolUseID+"\n"+cmp.Or(b.Command, b.Path))
	field("Refusal", b.Refusal)
	field("Cause", b.Cause+dot+b.Evidence)
	field("Names", directions(b))
	field("Route", b.Route)
	field("Window", string(b.Window)+dot+cost(b)+dot+words.Tokens(b.GrowthTokens, false)+" added in all")
	field("Waiver", b.Waiver)
	for _, m := range b.Audit {
		field("Audit", auditMatch(m)+dot+p.time(m.Time)+dot+p.path(m.Source))
	}

	steps := b.Steps
	if e != nil {
		p.blank()
		field("Episode", fmt.Sprintf("%s%s%s%s%s", e.ID, dot, p.aim(e), dot, place(b, e)))
		field("Ending", string(e.Ending)+": "+e.Evidence)
		field("Spent", spent(e.Cost)+" until it was settled"+usage(e.Cost))
		steps = e.Steps
	}
	for _, step := range steps {
		p.step(step)
	}
	for _, r := range b.Delegated {
		p.wrap(faint, "  delegated      ", p.read(r)+", by a subagent, so not counted")
	}
	p.checks(b.Checks)
	if e != nil && e.ID != b.ID {
		p.wrap(faint, "", "Rules on the episode are carried by its first block: "+p.suggest("explain "+e.ID, 40))
	}
}

// place says which of an episode's blocks b is.
func place(b *report.Block, e *report.Episode) string {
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
	p.line(bold, fmt.Sprintf("Turn %d", step.Turn), fmt.Sprintf("  context %s, then +%s%s%s", words.Tokens(step.Context, false),
		words.Tokens(step.Growth, step.Estimated), dot, tail(p.place(step.File, step.Line), 60)))
	for _, c := range step.Calls {
		p.wrap(roleInk(c.Roles), fmt.Sprintf("  %-15s", roles(c)), fmt.Sprintf("%s%s%s tokens%sline %d",
			strings.TrimSpace(c.Tool+" "+words.Clip(cmp.Or(c.Command, p.path(c.Target)), 200)), dot, words.Tokens(c.Tokens, step.Estimated), dot, c.Line))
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
		v, why := checkVerdict(c.Result), c.Why
		if v == report.NotExercised || c.Result == report.CheckWaived {
			why = strings.ReplaceAll(string(c.Result), "_", " ") + ": " + why
		}
		p.wrap(inkOf(v), fmt.Sprintf("%s %-15s ", mark(v), c.Rule), why)
	}
}

func checkVerdict(result report.CheckResult) report.Verdict {
	switch result {
	case report.CheckPassed:
		return report.Pass
	case report.CheckFailed:
		return report.Fail
	case report.CheckWarned, report.CheckWaived:
		return report.Warn
	default:
		return report.NotExercised
	}
}

// roles words the parts that a call plays.
func roles(c report.StepCall) string {
	var parts []string
	for _, role := range c.Roles {
		if role == report.RoleRead {
			role = report.Role(strings.Join(c.Sets, "+")) + " " + role
		}
		parts = append(parts, string(role))
	}
	return strings.Join(parts, ", ") + " "
}

func roleInk(roles []report.Role) ink {
	switch {
	case len(roles) == 0 || roles[0] == report.RoleLoad:
		return plain
	case roles[0] == report.RoleRoute || roles[0] == report.RoleSettles:
		return green
	case roles[0] == report.RoleRefused:
		return yellow
	}
	return red
}
