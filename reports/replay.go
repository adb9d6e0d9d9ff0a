package reports

import (
	"fmt"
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
	closed := slices.DeleteFunc(slices.Clone(r.NewlyRefused), func(c report.ReplayedCall) bool { return !c.Sidestep })
	others := slices.DeleteFunc(slices.Clone(r.NewlyRefused), func(c report.ReplayedCall) bool { return c.Sidestep })
	return style.print(w, func(p *page) {
		p.wrap(bold, "Tried "+words.Count(r.Calls, "call")+"  ", fmt.Sprintf("%s newly refused, %s newly allowed, %s still refused, %s",
			words.Number(len(r.NewlyRefused)), words.Number(len(r.NewlyAllowed)), words.Number(len(r.StillRefused)), words.Count(len(r.Failures), "failure")))
		if r.Gaps > 0 {
			p.wrap(yellow, "! ", words.Count(r.Gaps, "sidestep")+" in this history would still get through")
		}
		p.calls(green, "Gaps closed: sidesteps that it would refuse", closed)
		p.calls(yellow, "Newly refused, and maybe honest work", others)
		p.calls(yellow, "Newly allowed: a hook refused these, and this one does not", r.NewlyAllowed)
		p.calls(red, "Failures: the CLI would run these", r.Failures)
	})
}

func (p *page) calls(color ink, title string, calls []report.ReplayedCall) {
	p.heading(title, "first", len(calls))
	for _, c := range capped(calls, p.Limit) {
		p.clip(color, tool(c.Tool)+"  ", p.path(c.Target))
		p.clip(faint, "  "+tail(p.place(c.File, c.Line), 44)+"  ", strings.Join(slices.DeleteFunc([]string{c.Cause, c.Reason}, func(s string) bool { return s == "" }), dot))
	}
}
