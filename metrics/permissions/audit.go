package permissions

import (
	"context"
	"fmt"
	"slices"

	"bro-audit/internal/permission"
	"bro-audit/metrics/report"
)

// Audit says what each rule decided in a history, and what is wrong with the rules and the hooks.
func (h History) Audit(ctx context.Context, settings permission.Settings) (*report.Permissions, error) {
	out := &report.Permissions{
		Schema: 1, Files: append([]string{}, settings.Files...), Dropped: Dropped(settings),
		Rules: []report.CheckedRule{}, Hooks: []report.CheckedHook{},
		Agreement: report.Agreement{Differing: []report.ChangedCall{}},
	}
	decided := map[*permission.Entry]int{}
	tools := permission.Tools()
	err := h.each(ctx, func(c pastCall) {
		out.Calls++
		if !slices.Contains(tools, c.Tool) {
			tools = append(tools, c.Tool)
		}
		d := c.under(settings)
		for _, e := range d.Rules {
			decided[e]++
		}
		h.compare(&out.Agreement, c, d)
	})
	for _, e := range settings.Rules {
		out.Rules = append(out.Rules, checkRule(settings, e, decided[e], tools))
	}
	for _, configured := range settings.Hooks {
		out.Hooks = append(out.Hooks, checkHook(configured, tools))
	}
	return out, err
}

// compare counts whether the model's decision is the one that the CLI recorded.
func (h History) compare(a *report.Agreement, c pastCall, d permission.Decision) {
	recorded := c.recorded()
	if recorded == permission.Unknown {
		return
	}
	a.Calls++
	switch d.Outcome {
	case recorded:
		a.Agreed++
	case permission.Unknown:
		a.Unknown++
	default:
		a.Differing = append(a.Differing, h.changed(c, recorded, d))
	}
}

// checkRule takes the tools that are known to exist.
func checkRule(settings permission.Settings, e *permission.Entry, calls int, tools []string) report.CheckedRule {
	rule := report.CheckedRule{SettingsRule: ruleOf(e), Calls: calls}
	stronger := settings.Shadowing(e)
	switch {
	case e.Never != "":
		rule.Problem, rule.Why = new(report.NeverMatches), shown(e.Never)
	case e.IsAboutOwnTool() && !slices.Contains(tools, e.Tool):
		rule.Problem, rule.Why = new(report.NeverMatches), "no known tool is called "+shown(e.Tool)
	case stronger != nil:
		rule.Problem, rule.Why = new(report.Shadowed), fmt.Sprintf("the %s rule %s always wins", stronger.List, shown(stronger.Text))
	case e.RunsAnyCode():
		rule.Problem, rule.Why = new(report.TooWide), "it lets the agent run any code"
	case calls == 0:
		rule.Problem = new(report.Unused)
	}
	return rule
}

// Dropped lists the settings files that the CLI ignores, each with its mistake.
func Dropped(settings permission.Settings) []report.Diagnostic {
	dropped := []report.Diagnostic{}
	for _, flaw := range settings.Dropped {
		dropped = append(dropped, report.Diagnostic{File: flaw.File, Line: flaw.Line, Message: shown(flaw.Message)})
	}
	return dropped
}

// IdleDenies lists the deny rules that can match no call, whatever the history.
func IdleDenies(settings permission.Settings) []report.CheckedRule {
	idle := []report.CheckedRule{}
	for _, e := range settings.Rules {
		if e.List != permission.Deny {
			continue
		}
		if rule := checkRule(settings, e, 0, permission.Tools()); *rule.Problem == report.NeverMatches {
			idle = append(idle, rule)
		}
	}
	return idle
}
