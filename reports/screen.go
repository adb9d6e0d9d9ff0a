package reports

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

const screenLines = 45

// section is a list in the table of a report.
type section struct {
	entries int
	most    int // on one screen
	draw    func(p *page, shown int)
	shown   int
}

// report draws the answer. On one screen, the sections take turns to show one more entry while that fits.
func (p *page) report(r *report.Report) {
	broke := flagged(r)
	sections := p.sections(r, broke)
	draw := func(p *page) {
		p.verdict(r)
		for _, s := range sections {
			if s.entries > 0 {
				p.blank()
				s.draw(p, s.shown)
			}
		}
		p.footer(r, broke)
	}
	fits := func() bool {
		trial := &page{Style: p.Style}
		draw(trial)
		return bytes.Count(trial.out.Bytes(), []byte("\n")) <= screenLines
	}
	for grew := p.OneScreen; grew; {
		grew = false
		for _, s := range sections {
			if s.shown++; s.shown <= min(s.entries, s.most) && fits() {
				grew = true
			} else {
				s.shown--
			}
		}
	}
	if !p.OneScreen {
		for _, s := range sections {
			s.shown = min(s.entries, cmp.Or(p.Limit, s.entries))
		}
	}
	draw(p)
}

// sections returns the lists of a report, in which broke are the blocks that broke a rule.
func (s Style) sections(r *report.Report, broke []*report.Block) []*section {
	around, hooks, findings, notes := sidesteps(r), troubled(r.Hooks), latestFindings(r), s.notes(r)
	episodes := episodesByID(r)
	blocks := slices.DeleteFunc(slices.Clone(broke), func(b *report.Block) bool { // a sidestep has been told
		e := episodes[policy.Value(b.Episode, "")]
		return e != nil && e.SidesteppedBy != nil && slices.Equal(b.FailedRules, []string{"no-bypass"})
	})
	title := "Blocks with warnings"
	if len(blocks) > 0 && len(blocks[0].FailedRules) > 0 {
		title, blocks = "Failing blocks", slices.DeleteFunc(blocks, func(b *report.Block) bool { return len(b.FailedRules) == 0 })
	}
	rules := &section{entries: len(r.Rules), most: len(r.Rules), draw: func(p *page, shown int) { p.rules(r.Rules, shown) }}
	if r.Inputs.Files == 0 && len(r.Findings) == 0 && r.Verdict != report.Pass {
		rules.entries = 0
	}
	return []*section{
		{entries: len(r.Causes), most: 8, draw: func(p *page, shown int) {
			p.line(bold, "Costliest causes", part("top", shown, len(r.Causes)))
			tabulate(p, r.Causes[:shown], causeColumns...)
			p.clip(faint, "", spending(r))
		}},
		list("Sidesteps", "latest", around, (*page).sidestep),
		list(title, "latest", blocks, (*page).block),
		list("Findings", "latest", findings, (*page).found),
		list("Broken or slow hooks", "worst", hooks, func(p *page, h report.Hook) {
			p.clip(yellow, "! "+h.Hook+"  ", strings.TrimSuffix(h.Event+dot+trouble(h)+dot+p.day(h.LastFailed), dot))
		}),
		list("What to change", "top", r.Advice, func(p *page, a report.Advice) {
			text := change(a)
			if a.Change == "" {
				text = a.Evidence
			}
			p.brief(green, "→ ", a.Cause+": "+text)
		}),
		rules,
		{entries: len(notes), most: 3, draw: func(p *page, shown int) {
			p.line(bold, "Notes", part("first", shown, len(notes)))
			for _, note := range notes[:shown] {
				p.brief(yellow, "! ", note)
			}
		}},
	}
}

func list[T any](title, which string, entries []T, draw func(*page, T)) *section {
	return &section{entries: len(entries), most: 3, draw: func(p *page, shown int) {
		p.line(bold, title, part(which, shown, len(entries)))
		for _, entry := range entries[:shown] {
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

// brief is wrap, but on one screen it cuts a text that would take many lines.
func (p *page) brief(color ink, label, text string) {
	if p.OneScreen {
		text = runewidth.Truncate(Safe(text), 5*width/2, "…")
	}
	p.wrap(color, label, text)
}

func (p *page) verdict(r *report.Report) {
	label, reasons := strings.ToUpper(string(r.Verdict))+"  ", r.Reasons
	if r.Verdict == report.Fail && slices.Contains(r.Policy.Presets, "unattended") && len(reasons) > 1 {
		p.line(red, label, reasons[0]) // which ends in the rule to copy, so it stays whole
		label, reasons = "      ", reasons[1:]
	}
	p.brief(inkOf(r.Verdict), label, strings.Join(reasons, "; "))
	if r.Strength != nil {
		p.wrap(plain, "      ", strength(r.Strength))
	}
	if scope := p.scope(r) + dot + inputs(r); len(scope) <= width-8 {
		p.line(faint, "Scope   ", scope)
	} else {
		p.brief(faint, "Scope   ", p.scope(r))
		p.brief(faint, "        ", inputs(r))
	}
	p.brief(faint, "Policy  ", p.policy(r))
	if r.Audit != nil {
		p.brief(faint, "Audit   ", p.audit(r))
	}
	if s := r.Latest; s != nil && (r.Inputs.Sessions > 1 || r.Scope.Store != "") {
		p.clip(faint, "Latest  ", fmt.Sprintf("session %s%s%s%s%s, %s, %d failed", words.Clip(s.ID, 14), dot, p.time(s.End), dot,
			words.Count(s.Turns, "turn"), words.Count(s.Blocks, "block"), s.Failed))
	}
}

func (p *page) sidestep(e *report.Episode) {
	p.brief(inkOf(e.Standing), mark(e.Standing)+" "+e.ID+"  ", e.Cause+": "+e.Evidence)
}

// rules tabulates the gravest rules, and names the others.
func (p *page) rules(rules []report.RuleResult, shown int) {
	gravity := []report.Verdict{report.Fail, report.Warn, report.Pass, report.NotExercised}
	rules = slices.SortedStableFunc(slices.Values(rules), func(a, b report.RuleResult) int {
		return slices.Index(gravity, a.Standing) - slices.Index(gravity, b.Standing)
	})
	if !p.OneScreen {
		shown = len(rules)
	} else if i := slices.IndexFunc(rules, func(r report.RuleResult) bool { return r.Verdict == report.NotExercised }); i >= 0 {
		shown = min(shown, i)
	}
	tabulate(p, rules[:shown], ruleColumns...)
	for i, label := range []string{"failed", "warned", "passed", "not exercised"} {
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

func (p *page) block(b *report.Block) {
	p.clip(inkOf(b.Standing), mark(b.Standing)+" "+b.ID+"  ", strings.Join([]string{refused(b), b.Cause, p.time(b.Time)}, dot))
	reads := capped(b.Reads, p.Limit)
	if !p.OneScreen {
		p.line(faint, "  "+tail(p.place(b.File, b.Line), width-2), "")
		if text := directions(b); text != "" {
			p.wrap(plain, "  ", text)
		}
	}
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
	p.line(inkOf(f.Level), label, tail(p.place(f.File, f.Line), width-len(label)))
	p.brief(plain, "  ", p.finding(f))
}

func (p *page) footer(r *report.Report, broke []*report.Block) {
	if len(r.Blocks) == 0 && len(r.Hooks) == 0 {
		return
	}
	p.blank()
	if len(broke) > 0 {
		p.offerStory(broke[0].ID)
	} else if len(r.Blocks) > 0 {
		p.offerStory(r.Blocks[0].ID)
	}
	p.line(faint, "More:         ", "bro-audit episodes | blocks | hooks | advise, or --limit 0")
}

// lines draws one line for each rule, as TMB's scorers do. No rule says that
// the whole is inconclusive, so that gets a line of its own.
func (p *page) lines(r *report.Report) {
	for _, rule := range r.Rules {
		p.line(inkOf(rule.Standing), mark(rule.Standing), fmt.Sprintf(" %s: %s (%s)", rule.ID, tally(rule), rule.Criterion))
	}
	if r.Verdict == report.Inconclusive {
		p.line(red, mark(r.Verdict), " verdict: inconclusive: "+strings.Join(r.Reasons, "; "))
	}
}
