package reports

import (
	"fmt"
	"io"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// History sums up, in a line, what had happened before a watch began.
func History(w io.Writer, r *report.Report, style Style) error {
	return style.print(w, func(p *page) {
		p.line(faint, "Watching  ", p.scope(r)+dot+p.policy(r))
		p.line(faint, "So far    ", fmt.Sprintf("%s in %s, %d failed", words.Count(len(r.Blocks), "block"),
			words.Count(r.Inputs.Sessions, "session"), len(r.Failing())))
	})
}

// BlockEvent writes a line on a block that is new or has changed, as "table" or "json".
func BlockEvent(w io.Writer, format string, b *report.Block, style Style) error {
	if format == "json" {
		return JSONLine(w, struct {
			Event string `json:"event"`
			*report.Block
		}{"block", b})
	}
	return style.print(w, func(p *page) {
		v := b.Standing
		word := strings.ToUpper(string(v))
		if v == report.NotExercised {
			word = "SEEN"
		}
		parts := []string{p.story(b), "window " + string(b.Window), p.place(b.File, b.Line)}
		if rules := broken(b); rules != "" {
			parts = append([]string{rules}, parts...)
		}
		p.line(inkOf(v), mark(v)+" "+word+"  ", strings.Join(parts, dot))
	})
}

// EpisodeEvent writes a line on an episode that has become a "loop" or a "sidestep", as "table" or "json".
func EpisodeEvent(w io.Writer, format, event string, e *report.Episode, style Style) error {
	if format == "json" {
		return JSONLine(w, struct {
			Event string `json:"event"`
			*report.Episode
		}{event, e})
	}
	return style.print(w, func(p *page) {
		text := fmt.Sprintf("episode %s: %s refused %s %s",
			e.ID, named(e.Cause, e.Label), p.aim(e), words.Times(len(e.Blocks)))
		if event == "sidestep" {
			text += "; " + e.Evidence
		}
		p.line(red, "! "+strings.ToUpper(event)+"  ", text+dot+spent(e.Cost)+dot+p.place(e.File, e.Line))
	})
}

// FindingEvent writes a line on a new finding.
func FindingEvent(w io.Writer, f report.Finding, style Style) error {
	return style.print(w, func(p *page) {
		label := mark(f.Level) + " " + strings.ToUpper(string(f.Level)) + "  "
		p.line(inkOf(f.Level), label, f.Rule+dot+p.finding(finding{f, 1})+dot+p.place(f.File, f.Line))
	})
}
