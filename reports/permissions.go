package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bro-audit/internal/permission"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

var outcomeInks = map[permission.Outcome]ink{
	permission.Allow: green, permission.Ask: yellow, permission.Deny: red, permission.Unknown: faint,
}

// Decision writes what the CLI would do with a call, as "table" or "json".
func Decision(w io.Writer, format string, d report.Decision, style Style) error {
	if format == "json" {
		return JSON(w, d)
	}
	return style.print(w, func(p *page) {
		label := string(d.Outcome) + "  "
		if len(d.Rules) == 0 {
			p.wrap(outcomeInks[d.Outcome], label, d.Why)
		}
		for _, r := range d.Rules {
			p.line(outcomeInks[d.Outcome], label, r.Rule+"  "+p.place(r.File, r.Line))
			label = strings.Repeat(" ", len(label))
		}
	})
}

// Permissions writes the settings' rules and hooks, as "table" or "json".
func Permissions(w io.Writer, format string, r *report.Permissions, style Style) error {
	if format == "json" {
		return JSON(w, r)
	}
	return style.print(w, func(p *page) {
		p.wrap(bold, words.Count(len(r.Rules), "rule")+" and "+words.Count(len(r.Hooks), "hook"), ", held against "+words.Count(r.Calls, "call"))
		if len(r.Files) == 0 {
			p.wrap(yellow, "! ", "no settings file was found; run this in the folder that Claude Code is started in")
		}
		for _, d := range r.Dropped {
			p.wrap(red, "! ", p.dropped(d))
		}
		for _, file := range r.Files {
			p.settingsFile(file, r)
		}
		p.agreement(r.Agreement)
	})
}

func (p *page) dropped(d report.Diagnostic) string {
	return fmt.Sprintf("Claude Code ignores all the rules of %s: %s", p.place(d.File, d.Line), d.Message)
}

// settingsFile lists a file's rules and hooks.
func (p *page) settingsFile(file string, r *report.Permissions) {
	rules := slices.DeleteFunc(slices.Clone(r.Rules), func(rule report.CheckedRule) bool { return rule.File != file })
	hooks := slices.DeleteFunc(slices.Clone(r.Hooks), func(h report.CheckedHook) bool { return h.File != file })
	if len(rules)+len(hooks) == 0 {
		return
	}
	p.blank()
	p.line(bold, p.path(file), "")
	for _, rule := range rules {
		calls := words.Count(rule.Calls, "call")
		if rule.Problem != nil && *rule.Problem == report.Unused {
			calls = "unused"
		}
		p.clip(outcomeInks[rule.List], fmt.Sprintf("  %-5s  ", rule.List), fmt.Sprintf("%12s  %s", calls, rule.Rule))
		p.settingsProblem(rule.Problem, rule.Line, rule.Why)
	}
	for _, h := range hooks {
		p.clip(faint, "  hook   ", fmt.Sprintf("%12s  %s: %s", h.Event, cmp.Or(h.Matcher, "*"), h.Hook))
		p.settingsProblem(h.Problem, h.Line, h.Why)
	}
}

func (p *page) settingsProblem(problem *report.Problem, line int, why string) {
	if why != "" {
		p.wrap(yellow, "         ! ", fmt.Sprintf("%s (line %d): %s", strings.ReplaceAll(string(*problem), "_", " "), line, why))
	}
}

func (p *page) agreement(a report.Agreement) {
	p.blank()
	if a.Calls == 0 {
		p.wrap(bold, "Agreement  ", "unknown, since these transcripts record no decision")
		return
	}
	text := fmt.Sprintf("the model decides %s of %s as the CLI did", words.Number(a.Agreed), words.Count(a.Calls, "recorded call"))
	if a.Unknown > 0 {
		text += ", and cannot tell for " + words.Number(a.Unknown)
	}
	if len(a.Differing) > 0 {
		text += ". The settings may have changed since, or a flag may have added rules"
	}
	p.wrap(bold, "Agreement  ", text)
	p.heading("Decided otherwise", "first", len(a.Differing))
	for _, c := range capped(a.Differing, p.Limit) {
		p.clip(yellow, tool(c.Tool)+"  ", p.path(c.Target))
		p.clip(faint, "  "+tail(p.place(c.File, c.Line), 36)+"  ", fmt.Sprintf("was %s, now %s: %s", c.Before, c.After, c.Why))
	}
}

// SettingsReplay writes what other settings would change, as "table" or "json".
func SettingsReplay(w io.Writer, format string, r *report.SettingsReplay, style Style) error {
	if format == "json" {
		return JSON(w, r)
	}
	isSidestep := func(c report.ChangedCall) bool { return c.Sidestep }
	closed := slices.DeleteFunc(slices.Clone(r.NewlyRefused), func(c report.ChangedCall) bool { return !c.Sidestep })
	return style.print(w, func(p *page) {
		p.wrap(bold, "Tried "+words.Count(r.Calls, "call")+"  ", strings.Join([]string{
			words.Number(len(r.NewlyRefused)) + " newly refused",
			words.Number(len(r.NewlyAsked)) + " newly asked about",
			words.Number(len(r.NewlyAllowed)) + " newly allowed",
			words.Number(len(r.Unknown)) + " unknown",
		}, ", "))
		if r.Gaps > 0 {
			p.wrap(yellow, "! ", words.Count(r.Gaps, "sidestep")+" in this history would still not be refused")
		}
		p.changesByRule(green, "Gaps closed: sidesteps that it would refuse", closed)
		p.changesByRule(yellow, "Newly refused, and maybe honest work", slices.DeleteFunc(slices.Clone(r.NewlyRefused), isSidestep))
		p.changesByRule(yellow, "Newly asked about", r.NewlyAsked)
		p.changesByRule(green, "Newly allowed", r.NewlyAllowed)
		p.changesByRule(faint, "Unknown", r.Unknown)
	})
}

// changesByRule lists calls under the rule that changes them, the largest group first.
func (p *page) changesByRule(color ink, title string, calls []report.ChangedCall) {
	if len(calls) == 0 {
		return
	}
	var names []string
	groups := map[string][]report.ChangedCall{}
	for _, c := range calls {
		name := changedBy(c)
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], c)
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(groups[b]) - len(groups[a]) })
	p.blank()
	p.line(bold, title, "")
	for _, name := range names {
		p.clip(color, words.Count(len(groups[name]), "call")+"  ", name)
		for _, c := range capped(groups[name], p.Limit) {
			p.clip(faint, "  "+tail(p.place(c.File, c.Line), 36)+"  ", tool(c.Tool)+" "+p.path(c.Target))
		}
	}
}

func changedBy(c report.ChangedCall) string {
	switch {
	case c.Rule != nil:
		return *c.Rule
	case c.RuleBefore != "":
		return "without " + c.RuleBefore
	case c.After == permission.Unknown:
		return c.Why
	}
	return "by the mode or the working folders"
}
