package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file has the lists of a report in a terminal.

// sections returns the lists of a report in their order.
func (s Style) sections(r *report.Report) []*section {
	blocksTitle, untold := untoldBlocks(r)
	var (
		bill     = billSection(r)
		causes   = causeSection(r)
		taken    = list("Ways around a guard", "latest", s.detoursTaken(r), detourCause, (*page).detour)
		inDoubt  = list("In doubt", "latest", s.detoursInDoubt(r), detourCause, (*page).detour)
		blocks   = list(blocksTitle, "latest", untold, causeOf, (*page).block)
		findings = list("Findings", "latest", latestFindings(r), nil, (*page).found)
		hooks    = list("Broken or slow hooks", "worst", troubled(r.Hooks), hookName, (*page).hook)
		advice   = list("What to change", "top", r.Advice, adviceName, (*page).change)
		notes    = list("Notes", "first", s.notes(r), nil, func(p *page, note string) { p.brief(yellow, "! ", note) })
	)
	switch {
	case !r.Informal:
		return []*section{causes, taken, inDoubt, blocks, findings, advice, hooks, bill, ruleSection(r), notes}
	case s.OneScreen:
		bill.shown = min(3, bill.most) // The other lists take turns with it only after that.
		return []*section{bill, taken, inDoubt, problemSection(r), hooks, advice, notes}
	}
	return []*section{bill, taken, inDoubt, problemSection(r), blocks, findings, hooks, advice, causes, notes}
}

func billSection(r *report.Report) *section {
	items := charged(r.Bill)
	few := varied(items, func(item report.BillItem) string { return item.Name })
	t := billTrend(r.BillDays)
	prices := ""
	if policy.Value(billTotal(r).USD, 0) > 0 {
		prices = dot + "dollars at API list prices"
	}
	return &section{entries: len(items), most: min(6, len(few)), draw: func(p *page, shown int) {
		if shown == 0 {
			p.entry(1, bold, "The bill  ", totalCost(r)+"; largest: "+chargedFor(items[0]))
			return
		}
		p.line(bold, "The bill", part("top", shown, len(items))+prices)
		if p.OneScreen {
			tabulate(p, few[:shown], billColumns...)
		} else {
			tabulate(p, items[:shown], billColumns...)
		}
		if line := t.sparkline(); line != "" {
			p.line(faint, "Time by "+t.unit+"  ", line)
		}
		if !p.OneScreen {
			p.wrap(faint, "", billNote(r))
		}
	}}
}

func causeSection(r *report.Report) *section {
	return &section{entries: len(r.Causes), most: 8, draw: func(p *page, shown int) {
		p.line(bold, "Costliest causes", part("top", shown, len(r.Causes)))
		tabulate(p, r.Causes[:shown], causeColumns...)
		p.clip(faint, "", spending(r))
	}}
}

func ruleSection(r *report.Report) *section {
	if r.Inputs.Files == 0 && len(r.Findings) == 0 && r.Verdict != report.Pass {
		return &section{}
	}
	draw := func(p *page, shown int) { p.rules(r.Rules, shown) }
	return &section{entries: len(r.Rules), most: len(r.Rules), draw: draw, shown: min(1, len(r.Rules))}
}

// problemSection shows all of its entries, however little room there is, since no failure may go untold.
func problemSection(r *report.Report) *section {
	all := problems(r)
	return &section{entries: len(all), draw: func(p *page, _ int) {
		p.line(bold, "Problems", "")
		for _, problem := range all {
			label := mark(problem.Level) + " "
			if problem.Block != "" {
				label += problem.Block + "  "
			}
			text := problem.Text
			if problem.Rule != "" {
				text += " (" + problem.Rule + ")"
			}
			p.brief(inkOf(problem.Level), label, text)
		}
	}}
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
	few := entries
	if name != nil {
		few = varied(entries, name)
	}
	return &section{entries: len(entries), most: min(4, len(few)), draw: func(p *page, shown int) {
		p.line(bold, title, part(which, shown, len(entries)))
		from := entries
		if p.OneScreen {
			from = few
		}
		for _, entry := range from[:shown] {
			draw(p, entry)
		}
	}}
}

// varied returns the first two entries of each name.
func varied[T any](entries []T, name func(T) string) []T {
	seen := map[string]int{}
	return slices.DeleteFunc(slices.Clone(entries), func(entry T) bool {
		seen[name(entry)]++
		return seen[name(entry)] > 2
	})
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

func (p *page) detour(d detour) {
	label := mark(d.Standing) + " " + d.ID + "  "
	indent := strings.Repeat(" ", twwidth.Width(label))
	const verb = " refused: "
	guard := d.Refuser
	if p.OneScreen { // The guard and the aim share a line.
		room := width - len(indent) - len(verb)
		guard = shorten(guard, max(2*room/3, room-twwidth.Width(d.Aim)))
	}
	p.entry(1, inkOf(d.Standing), label, guard+verb+d.Aim)
	p.entry(2, plain, indent, sentence(d.How)+".")
	if d.Call != "" {
		p.entry(1, plain, indent, d.Call)
	}
}

func (p *page) hook(h report.Hook) {
	facts := dot + h.Event + dot + trouble(h)
	p.brief(yellow, "! ", shorten(hookName(h), max(width/3, width-2-twwidth.Width(facts)))+facts)

	var details []string
	if since := p.failingSince(h); since != "" {
		details = append(details, sentence(since)+".")
	}
	if h.Message != "" {
		details = append(details, "It said: "+strings.Join(strings.Fields(h.Message), " "))
	}
	if len(details) > 0 {
		p.entry(2, plain, "  ", strings.Join(details, " "))
	}
}

func (p *page) change(a report.Advice) {
	if p.OneScreen {
		p.wrap(green, "→ ", briefRequest(a, 5*width/2))
	} else {
		p.wrap(green, "→ ", request(a))
	}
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
