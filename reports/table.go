package reports

import (
	"fmt"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics"
)

// report draws the answer on one screen.
func (p *page) report(r *metrics.Report) {
	p.wrap(faint, "Scope   ", p.scope(r))
	p.wrap(faint, "        ", inputs(r))
	p.wrap(faint, "Policy  ", p.policy(r))
	if r.Audit != nil {
		p.wrap(faint, "Audit   ", p.audit(r))
	}
	p.blank()
	p.wrap(inkOf(r.Verdict), strings.ToUpper(string(r.Verdict))+"  ", strings.Join(r.Reasons, "; "))
	if r.Strength != nil {
		p.wrap(plain, "      ", strength(r.Strength))
	}
	if s := r.Latest; s != nil {
		p.blank()
		p.wrap(bold, "Latest session  ", strings.Join([]string{words.Clip(s.ID, 36), p.time(s.End), tail(p.path(s.Project), 26)}, dot))
		p.wrap(plain, "                ", fmt.Sprintf("%s, %s, %d failed, %s tokens re-read",
			words.Count(s.Turns, "turn"), words.Count(s.Blocks, "block"), s.Failed, words.Number(s.RereadTokens)))
	}
	if r.Inputs.Files > 0 || len(r.Findings) > 0 {
		p.rules(r.Rules)
	}
	p.guards(r.Guards)
	p.blocks(flagged(r))
	p.findings(latestFindings(r))

	notes := p.notes(r)
	p.heading("Notes", "first", len(notes))
	for _, note := range capped(notes, p.Limit) {
		p.wrap(yellow, "! ", note)
	}
}

func (p *page) rules(rules []metrics.RuleResult) {
	names, tallies := 0, 0
	for _, r := range rules {
		names, tallies = max(names, len(r.ID)), max(tallies, len(tally(r)))
	}
	var rows [][]cell
	for _, r := range rules {
		rows = append(rows, []cell{
			{mark(shown(r)) + " " + r.ID, inkOf(shown(r))}, {text: tally(r)}, {text: words.Clip(r.Criterion, max(10, width-names-tallies-6))},
		})
	}
	p.blank()
	p.table("lll", []string{"RULE", "RESULT", "CRITERION"}, rows)
}

func (p *page) guards(guards []metrics.Total) {
	if len(guards) == 0 {
		return
	}
	var rows [][]cell
	for _, g := range guards {
		rows = append(rows, cells(g.Name, words.Number(g.Blocks), words.Number(g.Judged), words.Number(g.Failed),
			words.Number(g.Retried), words.Number(g.Reads), words.Tokens(&g.RereadTokens, g.Estimated)))
	}
	p.blank()
	p.table("lrrrrrr", []string{"GUARD", "BLOCKS", "JUDGED", "FAILED", "RETRIED", "READS", "RE-READ TOKENS"}, rows)
}

// heading starts a list, if it has anything in it.
func (p *page) heading(title, which string, n int) {
	if n == 0 {
		return
	}
	p.blank()
	if p.Limit > 0 && n > p.Limit {
		p.line(bold, title, fmt.Sprintf(" (%s %d of %s; --limit 0 shows all)", which, p.Limit, words.Number(n)))
	} else {
		p.line(bold, title, "")
	}
}

func (p *page) blocks(blocks []*metrics.Block) {
	if len(blocks) == 0 {
		return
	}
	title := "Failing blocks"
	if len(blocks[0].FailedRules) == 0 {
		title = "Blocks with warnings"
	}
	p.heading(title, "latest", len(blocks))
	for _, b := range capped(blocks, p.Limit) {
		p.wrap(inkOf(standing(b)), mark(standing(b))+" "+b.ID+"  ", strings.Join([]string{refused(b), p.time(b.Time), outcome(b)}, dot))
		p.line(faint, "  "+tail(p.place(b.File, b.Line), width-2), "")
		if b.Path != "" {
			p.line(plain, "  file    ", tail(p.path(b.Path), width-10))
		}
		if text := directions(b); text != "" {
			p.wrap(plain, "  ", text)
		}
		for _, r := range capped(b.Reads, p.Limit) {
			lead := fmt.Sprintf("  turn %d  %-5s  %-8s  %6s tokens  ", r.Turn, r.Via, r.Set, words.Tokens(r.Tokens, r.Estimated))
			p.line(plain, lead, tail(p.path(r.Path), width-len(lead)))
		}
		if more := len(b.Reads) - len(capped(b.Reads, p.Limit)); more > 0 {
			p.line(plain, "  ", "and "+words.Count(more, "more read"))
		}
		for _, m := range capped(b.Audit, p.Limit) {
			p.wrap(plain, "  audit   ", auditMatch(m))
		}
		p.wrap(plain, "  ", broken(b)+": "+aftermath(b))
	}
	hint := strings.TrimSpace("bro-audit explain " + blocks[0].ID + " " + p.Input)
	if len(hint) > width-14 {
		hint = "bro-audit explain " + blocks[0].ID + " PATH..."
	}
	p.line(faint, "Turn by turn: ", hint)
}

func (p *page) findings(findings []metrics.Finding) {
	p.heading("Findings", "latest", len(findings))
	for _, f := range capped(findings, p.Limit) {
		label := mark(f.Level) + " " + f.Rule + "  "
		p.line(inkOf(f.Level), label, tail(p.place(f.File, f.Line), width-len(label)))
		p.wrap(plain, "  ", p.finding(f))
	}
}

// lines draws one line for each rule, as TMB's scorers do. No rule says that
// the whole is inconclusive, so that gets a line of its own.
func (p *page) lines(r *metrics.Report) {
	for _, rule := range r.Rules {
		p.line(inkOf(shown(rule)), mark(shown(rule)), fmt.Sprintf(" %s: %s (%s)", rule.ID, tally(rule), rule.Criterion))
	}
	if r.Verdict == metrics.Inconclusive {
		p.line(red, mark(r.Verdict), " verdict: inconclusive: "+strings.Join(r.Reasons, "; "))
	}
}
