package reports

import (
	"fmt"
	"io"
	"math"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/compare"
)

// Comparison writes c as "table" or "json".
func Comparison(w io.Writer, format string, c *compare.Comparison, style Style) error {
	if format == "json" {
		return JSON(w, c)
	}
	return style.print(w, func(p *page) {
		side := func(s compare.Side) string {
			text := fmt.Sprintf("%s%s%s in %s", p.path(s.Name), dot, words.Count(s.Blocks, "judged block"), words.Count(s.Sessions, "session"))
			if s.Turns > 0 {
				text += dot + words.Count(s.Turns, "turn")
			}
			return text
		}
		p.wrap(faint, "Before  ", side(c.Before))
		p.wrap(faint, "After   ", side(c.After))
		p.blank()
		p.line(trendInk(c.Verdict), "Verdict: "+string(c.Verdict), "")
		if c.Overall != nil && len(c.Causes) > 0 {
			p.blank()
			p.line(bold, "Per 100 turns", ", before → after")
			tabulate(p, append([]compare.RateChange{*c.Overall}, c.Causes...), rateColumns...)
		}
		p.changes("RULE", c.Rules)
		p.changes("GUARD", c.Guards)
		p.tokenChanges(c.Guards)
		p.blank()
		p.wrap(faint, "", "Ranges are 95% intervals that allow for blocks of one session going alike.")
		for _, note := range c.Notes {
			p.wrap(yellow, "! ", note)
		}
	})
}

func trendInk(t compare.Trend) ink {
	switch t {
	case compare.Better:
		return green
	case compare.Worse:
		return red
	default:
		return plain
	}
}

var rateColumns = []column[compare.RateChange]{
	flexible("Cause", func(c compare.RateChange) string { return c.Name }),
	fromTo("Blocks", func(r compare.Rate) string { return fmt.Sprintf("%.3g", r.BlocksPer100) }),
	fromTo("Turns spent", func(r compare.Rate) string { return fmt.Sprintf("%.3g", r.SpentPer100) }),
	fromTo("USD spent", func(r compare.Rate) string { return words.Dollars(r.USDPer100) }),
	{"Verdict", 'l', func(c compare.RateChange) cell {
		return cell{strings.TrimSuffix(string(c.Verdict), " blocks to tell"), trendInk(c.Verdict)}
	}},
}

func fromTo(title string, figure func(compare.Rate) string) column[compare.RateChange] {
	return left(title, func(c compare.RateChange) string { return figure(c.Before) + " → " + figure(c.After) })
}

func (p *page) changes(title string, changes []compare.Change) {
	rate := func(s compare.Sample) string {
		if s.Rate == nil {
			return "no blocks"
		}
		return fmt.Sprintf("%d/%d %s (%.0f–%.0f%%)", s.Failed, s.Judged, words.Percent(s.Rate.Value), 100*s.Rate.Low, 100*s.Rate.High)
	}
	var rows [][]cell
	for _, c := range changes {
		verdict := string(c.Verdict)
		switch {
		case c.Needed != nil:
			verdict = fmt.Sprintf("too few; about %s a side would tell", words.Number(roughly(*c.Needed)))
		case c.Rate != nil && c.Rate.Value == 0:
			verdict = "too few; no difference so far"
		}
		rows = append(rows, append(cells(c.Name, rate(c.Before), rate(c.After)), cell{verdict, trendInk(c.Verdict)}))
	}
	if len(rows) > 0 {
		p.blank()
		p.table("llll", []string{title, "FAILED BEFORE", "FAILED AFTER", "VERDICT"}, rows)
	}
}

// roughly rounds n up to two significant digits.
func roughly(n int) int {
	unit := 1
	for n/unit >= 100 {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}

func (p *page) tokenChanges(changes []compare.Change) {
	round := func(x float64) string { return words.Number(int(math.Round(x))) }
	var rows [][]cell
	for _, c := range changes {
		was, is := c.Before.RereadTokens, c.After.RereadTokens
		if was == nil || is == nil {
			continue
		}
		interval := "one session gives none"
		if c.Tokens != nil {
			interval = round(c.Tokens.Low) + " to " + round(c.Tokens.High)
		}
		rows = append(rows, cells(c.Name, round(*was), round(*is), round(*is-*was), interval))
	}
	if len(rows) > 0 {
		p.blank()
		p.table("lrrrl", []string{"RE-READ TOKENS PER BLOCK", "BEFORE", "AFTER", "CHANGE", "RANGE"}, rows)
	}
}
