package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// This file has the lists of a report in a terminal.

func (s Style) sections(r *report.Report) []*section {
	bill := billSection(r)
	causes := &section{entries: len(r.Causes), most: 8, draw: func(p *page, shown int) {
		p.line(bold, "Costliest causes", part("top", shown, len(r.Causes)))
		tabulate(p, r.Causes[:shown], causeColumns...)
		p.clip(faint, "", spending(r))
	}}
	trouble := s.troubleSections(r)
	notes := list("Notes", "first", s.notes(r), nil, func(p *page, note string) { p.brief(yellow, "! ", note) })
	if r.Informal {
		if len(r.Bill) > 0 && s.OneScreen {
			causes.entries = 0 // The bill has those that cost anything.
		}
		return slices.Concat([]*section{bill}, trouble, []*section{causes, notes})
	}

	rules := &section{entries: len(r.Rules), most: len(r.Rules), draw: func(p *page, shown int) { p.rules(r.Rules, shown) }}
	if r.Inputs.Files == 0 && len(r.Findings) == 0 && r.Verdict != report.Pass {
		rules.entries = 0
	}
	return slices.Concat([]*section{causes}, trouble, []*section{bill, rules, notes})
}

func billSection(r *report.Report) *section {
	t := billTrend(r.BillDays)
	return &section{entries: len(r.Bill), most: 6, draw: func(p *page, shown int) {
		p.line(bold, "The bill", part("top", shown, len(r.Bill)))
		tabulate(p, r.Bill[:shown], billColumns...)
		if line := t.sparkline(); line != "" && shown > 0 {
			p.line(faint, "Time by "+t.unit+"  ", line)
		}
	}}
}

// troubleSections lists what went wrong, and what to change.
func (s Style) troubleSections(r *report.Report) []*section {
	blocksTitle, blocks := untoldBlocks(r)
	return []*section{
		list("Ways around a guard", "latest", sidesteps(r), func(e *report.Episode) string { return e.Cause },
			func(p *page, e *report.Episode) {
				p.entry(inkOf(e.Standing), mark(e.Standing)+" "+e.ID+"  ", p.sidestep(e))
			}),
		list("In doubt", "latest", doubted(r), causeOf,
			func(p *page, b *report.Block) { p.entry(yellow, "? "+b.ID+"  ", p.doubt(b)) }),
		list(blocksTitle, "latest", blocks, causeOf, (*page).block),
		list("Findings", "latest", latestFindings(r), nil, (*page).found),
		list("Broken or slow hooks", "worst", troubled(r.Hooks), hookName, (*page).hook),
		list("What to change", "top", r.Advice, adviceName, (*page).change),
	}
}

func causeOf(b *report.Block) string { return b.Cause }

// untoldBlocks returns the blocks that failed a rule or, if none did, those with warnings.
// It leaves out a block whose only failure is a sidestep, since those have their own list.
func untoldBlocks(r *report.Report) (title string, blocks []*report.Block) {
	episodes := indexEpisodes(r)
	failing := slices.DeleteFunc(r.Failing(), func(b *report.Block) bool {
		e := episodes.of(b)
		return e != nil && e.SidesteppedBy != nil && slices.Equal(b.FailedRules, []string{"no-bypass"})
	})
	if len(failing) > 0 {
		return "Failing blocks", failing
	}
	return "Blocks with warnings", slices.DeleteFunc(flagged(r), func(b *report.Block) bool { return len(b.FailedRules) > 0 })
}

// list returns a section that draws its entries one by one. which says how the first were chosen.
// On one screen it shows at most two entries of the same name, if they have names.
func list[T any](title, which string, entries []T, name func(T) string, draw func(*page, T)) *section {
	varied := entries
	if name != nil {
		seen := map[string]int{}
		varied = slices.DeleteFunc(slices.Clone(entries), func(entry T) bool {
			seen[name(entry)]++
			return seen[name(entry)] > 2
		})
	}
	return &section{entries: len(entries), most: min(3, len(varied)), draw: func(p *page, shown int) {
		p.line(bold, title, part(which, shown, len(entries)))
		from := entries
		if p.OneScreen {
			from = varied
		}
		for _, entry := range from[:shown] {
			draw(p, entry)
		}
	}}
}

// part says which of a list's entries are shown, unless all are.
func part(which string, shown, of int) string {
	switch shown {
	case of:
		return ""
	case 0:
		return ": " + words.Number(of)
	}
	return fmt.Sprintf(" (%s %d of %s)", which, shown, words.Number(of))
}

func (p *page) block(b *report.Block) {
	p.clip(inkOf(b.Standing), mark(b.Standing)+" "+b.ID+"  ", refused(b)+dot+p.time(b.Time)+dot+named(b.Cause, b.Label))
	if !p.OneScreen {
		p.line(faint, "  "+tail(p.place(b.File, b.Line), width-2), "")
		for _, text := range []string{directions(b), p.inSettings(b)} {
			if text != "" {
				p.wrap(plain, "  ", text)
			}
		}
	}
	reads := capped(b.Reads, p.Limit)
	for _, r := range reads {
		lead := fmt.Sprintf("  turn %d  %-5s  %-8s  %6s tokens  ", r.Turn, r.Via, r.Set, words.Tokens(r.Tokens, r.Estimated))
		p.line(plain, lead, tail(p.path(r.Path), width-len(lead)))
	}
	if more := len(b.Reads) - len(reads); more > 0 {
		p.line(plain, "  ", "and "+words.Count(more, "more read"))
	}
	for _, m := range capped(b.Audit, p.Limit) {
		p.wrap(plain, "  audit   ", auditMatch(m))
	}
	p.brief(plain, "  ", broken(b)+": "+aftermath(b))
}

func (p *page) found(f finding) {
	label := mark(f.Level) + " " + f.Rule + "  "
	p.line(inkOf(f.Level), label, tail(p.place(f.File, f.Line), width-twwidth.Width(label)))
	p.brief(plain, "  ", p.finding(f))
}

func (p *page) hook(h report.Hook) {
	text := strings.TrimSuffix(h.Event+dot+trouble(h)+dot+p.failingSince(h), dot)
	p.brief(yellow, "! ", shorten(hookName(h), width/2)+"  "+text)
}

func (p *page) change(a report.Advice) {
	text := change(a)
	if a.Change == "" {
		text = a.Evidence
	}
	p.brief(green, "→ ", shorten(adviceName(a), width/2)+": "+text)
}

// rules tabulates the gravest rules, and names the others.
func (p *page) rules(rules []report.RuleResult, shown int) {
	rules = slices.SortedStableFunc(slices.Values(rules), byGravity)
	idle := slices.IndexFunc(rules, func(r report.RuleResult) bool { return r.Verdict == report.NotExercised })
	switch {
	case !p.OneScreen:
		shown = len(rules)
	case idle >= 0:
		shown = min(shown, idle)
	}
	tabulate(p, rules[:shown], ruleColumns...)
	for i, label := range []string{"failed", "unclear", "warned", "passed", "not exercised"} {
		var names []string
		for _, r := range rules[shown:] {
			if r.Standing == gravity[i] {
				names = append(names, r.ID)
			}
		}
		if len(names) > 0 {
			p.clip(inkOf(gravity[i]), mark(gravity[i])+" ", label+": "+words.Some(names, 5))
		}
	}
}
