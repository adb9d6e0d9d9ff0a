package reports

import (
	"io"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// Replay writes what a hook would change, as "table" or "json".
func Replay(w io.Writer, format string, r *report.Replay, style Style) error {
	if format == "json" {
		return JSON(w, r)
	}
	var closed, others []report.ReplayedCall
	for _, c := range r.NewlyRefused {
		if c.Sidestep {
			closed = append(closed, c)
		} else {
			others = append(others, c)
		}
	}
	return style.print(w, func(p *page) {
		p.wrap(bold, "Tried "+words.Count(r.Calls, "call")+"  ", strings.Join([]string{
			words.Number(len(r.NewlyRefused)) + " newly refused",
			words.Number(len(r.NewlyAllowed)) + " newly allowed",
			words.Number(len(r.StillRefused)) + " still refused",
			words.Count(len(r.Failures), "failure"),
		}, ", "))
		if r.Gaps > 0 {
			p.wrap(yellow, "! ", words.Count(r.Gaps, "sidestep")+" in this history would still get through")
		}
		p.calls(green, "Gaps closed: sidesteps that it would refuse", closed)
		p.calls(yellow, "Newly refused, and maybe honest work", others)
		p.calls(yellow, "Newly allowed: these were refused, and would now run", r.NewlyAllowed)
		p.calls(red, "Failures: the CLI would run these", r.Failures)
		p.calls(yellow, "Halts: the session would stop after these", r.Halts)
	})
}

func (p *page) calls(color ink, title string, calls []report.ReplayedCall) {
	p.heading(title, "first", len(calls))
	for _, c := range capped(calls, p.Limit) {
		notes := slices.DeleteFunc([]string{c.Cause, c.Reason}, func(s string) bool { return s == "" })
		p.clip(color, tool(c.Tool)+"  ", p.path(c.Target))
		p.clip(faint, "  "+tail(p.place(c.File, c.Line), 44)+"  ", strings.Join(notes, dot))
	}
}
