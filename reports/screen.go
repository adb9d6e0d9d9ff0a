package reports

import (
	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file lays a report out for a terminal. sections.go has its lists.

const screenLines = 45

// section is a list in the table of a report.
type section struct {
	entries int
	most    int // on one screen
	draw    func(p *page, shown int)
	shown   int
}

func (p *page) report(r *report.Report) {
	sections := p.sections(r)
	draw := func(p *page) {
		if r.Informal {
			p.summary(r)
		} else {
			p.verdict(r)
		}
		for _, s := range sections {
			if s.entries > 0 {
				p.blank()
				s.draw(p, s.shown)
			}
		}
		p.footer(r)
	}
	if p.OneScreen {
		p.shareScreen(sections, draw)
	} else {
		for _, s := range sections {
			s.shown = min(s.entries, cmp.Or(p.Limit, s.entries))
		}
	}
	draw(p)
}

// shareScreen lets the sections take turns to show one more entry, for as long as all of it fits a screen.
func (s Style) shareScreen(sections []*section, draw func(*page)) {
	fits := func() bool {
		trial := &page{Style: s}
		draw(trial)
		return bytes.Count(trial.out.Bytes(), []byte("\n")) <= screenLines
	}
	for grew := true; grew; {
		grew = false
		for _, s := range sections {
			s.shown++
			if s.shown <= min(s.entries, s.most) && fits() {
				grew = true
			} else {
				s.shown--
			}
		}
	}
}

// brief is wrap, but on one screen it cuts a text that would take many lines.
func (p *page) brief(color ink, label, text string) {
	if p.OneScreen {
		text = shorten(text, 5*width/2)
	}
	p.wrap(color, label, text)
}

// entry is wrap for an entry of a list, which gets some lines on one screen.
func (p *page) entry(lines int, color ink, label, text string) {
	const lostToWrapping = 20 // at the end of each line but the last
	if p.OneScreen {
		text = shorten(text, lines*(width-twwidth.Width(label))-(lines-1)*lostToWrapping)
	}
	p.wrap(color, label, text)
}

// summary opens a report for which nobody asked a verdict.
func (p *page) summary(r *report.Report) {
	for _, text := range summary(r) {
		p.wrap(plain, "", text)
	}
}

// verdict opens an acceptance report.
func (p *page) verdict(r *report.Report) {
	label := strings.ToUpper(string(r.Verdict)) + "  "
	reasons := r.Reasons
	if r.Verdict == report.Fail && slices.Contains(r.Policy.Presets, "unattended") && len(reasons) > 1 {
		p.line(red, label, reasons[0]) // It ends in the rule to copy, so it stays on one line.
		label = "      "
		reasons = reasons[1:]
	}
	p.brief(inkOf(r.Verdict), label, strings.Join(reasons, "; "))
	if r.Strength != nil {
		p.wrap(plain, "      ", strength(r.Strength))
	}
	p.coverage(r)
}

func (p *page) coverage(r *report.Report) {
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
		counts := words.Count(s.Turns, "turn") + ", " + words.Count(s.Blocks, "block")
		if !r.Informal || s.Failed > 0 {
			counts += fmt.Sprintf(", %d failed", s.Failed)
		}
		p.clip(faint, "Latest  ", "session "+words.Clip(s.ID, 14)+dot+p.time(s.End)+dot+counts)
	}
}

func (p *page) footer(r *report.Report) {
	hasLists := len(r.Blocks)+len(r.Hooks)+len(r.Bill) > 0
	if hasLists || r.Informal {
		p.blank()
	}
	if r.Informal {
		p.coverage(r)
	}
	if r.Informal && r.Inputs.Files == 0 {
		p.line(faint, "Try     ", "a PATH that has transcripts, or bro-audit report --demo")
	}
	if !hasLists {
		return
	}
	if id := mostTelling(r); id != "" {
		p.offerStory(id)
	}
	p.line(faint, "More:         ", "add --limit 0 or --output html=FILE, or run advise, hooks, episodes or blocks")
}

// mostTelling returns the id of the block whose story is most worth reading, or "" if there is none.
func mostTelling(r *report.Report) string {
	if around := sidesteps(r); r.Informal && len(around) > 0 {
		return around[0].ID
	}
	if notable := slices.Concat(r.Failing(), doubted(r), flagged(r)); len(notable) > 0 {
		return notable[0].ID
	}
	if len(r.Episodes) == 0 {
		return ""
	}
	return slices.MaxFunc(r.Episodes, func(a, b *report.Episode) int { return a.Turns - b.Turns }).ID
}

// lines draws one line for each rule, as TMB's scorers do. The whole can be inconclusive
// although no rule is, so that gets a line of its own.
func (p *page) lines(r *report.Report) {
	for _, rule := range r.Rules {
		text := fmt.Sprintf(" %s: %s (%s)", rule.ID, tally(rule), rule.Criterion)
		p.line(inkOf(rule.Standing), gateMark(rule.Standing), text)
	}
	if r.Verdict == report.Inconclusive {
		p.line(red, gateMark(r.Verdict), " verdict: inconclusive: "+strings.Join(r.Reasons, "; "))
	}
}
