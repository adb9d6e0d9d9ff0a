package reports

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/compare"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Comparison writes c as "table" or "json".
func Comparison(w io.Writer, format string, c *compare.Comparison, style Style) error {
	if format == "json" {
		return JSON(w, c)
	}
	return style.print(w, func(p *page) {
		p.wrap(faint, "Before  ", p.side(c.Before))
		p.wrap(faint, "After   ", p.side(c.After))
		p.blank()
		p.line(trendInk(c.Verdict), "Verdict: "+string(c.Verdict), "")
		p.billChanges(c.Bill)
		p.rateChanges(c)
		byRule := p.failureChanges("Rule", c.Rules)
		byGuard := p.failureChanges("Guard", c.Guards)
		byTokens := p.tokenChanges(c.Guards)
		p.blank()
		if byRule || byGuard || byTokens {
			p.wrap(faint, "", "Ranges are 95% intervals that allow for blocks of one session going alike.")
		}
		if text := shortfall(c.Rules); !byRule && text != "" {
			p.wrap(faint, "", text)
		}
		for _, note := range c.Notes {
			p.wrap(yellow, "! ", note)
		}
	})
}

func (s Style) side(side compare.Side) string {
	text := s.path(side.Name) + dot + words.Count(side.Blocks, "judged block")
	if side.Blocks > 0 {
		text += " in " + words.Count(side.Sessions, "session")
	}
	if side.Turns > 0 {
		text += dot + words.Count(side.Turns, "turn")
	}
	return text
}

// billChanges tabulates the items that changed most. If none has a verdict, one line gives the time of all together.
func (p *page) billChanges(changes []compare.BillChange) {
	const most = 10
	var decided, undecided []compare.BillChange
	var before, after float64
	for _, c := range changes {
		if c.Kind == report.BillBlocks { // Those have their own table.
			continue
		}
		before += policy.Value(c.Before.SecondsPer100, 0)
		after += policy.Value(c.After.SecondsPer100, 0)
		if c.Verdict == compare.TooFew {
			undecided = append(undecided, c)
		} else {
			decided = append(decided, c)
		}
	}
	if len(decided) == 0 {
		if before+after > 0 {
			p.blank()
			const format = "Hooks and prompts went from %s to %s per 100 turns, and none shows a clear change."
			p.wrap(plain, "", fmt.Sprintf(format, words.Duration(before), words.Duration(after)))
		}
		return
	}
	all := slices.Concat(decided, undecided)
	shown := capped(all, max(most, len(decided)))
	p.blank()
	p.line(bold, "Hooks and prompts per 100 turns", ", before → after"+part("top", len(shown), len(all)))
	tabulate(p, shown, billChangeColumns...)
}

var billChangeColumns = []column[compare.BillChange]{
	flexible("For", func(c compare.BillChange) string {
		return chargedFor(report.BillItem{Kind: c.Kind, Name: c.Name, Label: c.Label})
	}),
	left("Time", func(c compare.BillChange) string {
		return shift(c.Before.SecondsPer100, c.After.SecondsPer100, words.Duration)
	}),
	left("USD", func(c compare.BillChange) string {
		return shift(c.Before.USDPer100, c.After.USDPer100, func(usd float64) string { return words.Dollars(&usd) })
	}),
	{"Verdict", flushLeft, func(c compare.BillChange) cell { return trendCell(c.Verdict) }},
}

// shift words a figure of both sides, or nothing if it applies to neither.
func shift(before, after *float64, word func(float64) string) string {
	if policy.Value(before, 0)+policy.Value(after, 0) == 0 {
		return ""
	}
	side := func(figure *float64) string {
		if figure == nil {
			return "?"
		}
		return word(*figure)
	}
	return side(before) + " → " + side(after)
}

func trendCell(t compare.Trend) cell {
	return cell{strings.TrimSuffix(string(t), " blocks to tell"), trendInk(t)}
}

// rateChanges tabulates the causes. If none has a verdict, one line gives the figures of all together.
func (p *page) rateChanges(c *compare.Comparison) {
	if c.Overall == nil || len(c.Causes) == 0 {
		return
	}
	changes := append([]compare.RateChange{*c.Overall}, c.Causes...)
	if !slices.ContainsFunc(changes, func(c compare.RateChange) bool { return c.Verdict != compare.TooFew }) {
		p.blank()
		p.wrap(plain, "", fmt.Sprintf("Blocks went from %.3g to %.3g per 100 turns, which is not enough to tell.",
			c.Overall.Before.BlocksPer100, c.Overall.After.BlocksPer100))
		return
	}
	p.blank()
	for i, change := range changes {
		isCause := func(item compare.BillChange) bool { return item.Name == change.Name }
		if at := slices.IndexFunc(c.Bill, isCause); at >= 0 {
			changes[i].Name = named(change.Name, c.Bill[at].Label)
		}
	}
	p.line(bold, "Per 100 turns", ", before → after")
	tabulate(p, changes, rateColumns...)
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
	{"Verdict", flushLeft, func(c compare.RateChange) cell { return trendCell(c.Verdict) }},
}

func fromTo(title string, figure func(compare.Rate) string) column[compare.RateChange] {
	return left(title, func(c compare.RateChange) string { return figure(c.Before) + " → " + figure(c.After) })
}

// failureChanges tabulates failure rates if any of them has a verdict, and reports whether it did.
func (p *page) failureChanges(title string, changes []compare.Change) bool {
	if !slices.ContainsFunc(changes, func(c compare.Change) bool { return c.Verdict != compare.TooFew }) {
		return false
	}
	p.blank()
	tabulate(p, changes,
		left(title, func(c compare.Change) string { return c.Name }),
		left("Failed before", func(c compare.Change) string { return failureRate(c.Before) }),
		left("Failed after", func(c compare.Change) string { return failureRate(c.After) }),
		column[compare.Change]{"Verdict", flushLeft, changeVerdict})
	return true
}

func failureRate(s compare.Sample) string {
	if s.Rate == nil {
		return "no blocks"
	}
	return fmt.Sprintf("%d/%d %s (%.0f–%.0f%%)",
		s.Failed, s.Judged, words.Percent(s.Rate.Value), 100*s.Rate.Low, 100*s.Rate.High)
}

func changeVerdict(c compare.Change) cell {
	switch {
	case c.Needed != nil:
		return cell{text: fmt.Sprintf("too few; about %s a side would tell", words.Number(roughly(*c.Needed)))}
	case c.Rate != nil && c.Rate.Value == 0:
		return cell{text: "too few; no difference so far"}
	}
	return cell{string(c.Verdict), trendInk(c.Verdict)}
}

// shortfall stands in for a table of rules in which every row has too few blocks.
func shortfall(rules []compare.Change) string {
	if len(rules) == 0 {
		return ""
	}
	const text = "No rule has enough blocks to tell a change"
	differing := slices.DeleteFunc(slices.Clone(rules), func(c compare.Change) bool { return c.Needed == nil })
	if len(differing) == 0 {
		return text + "."
	}
	nearest := slices.MinFunc(differing, func(a, b compare.Change) int { return *a.Needed - *b.Needed })
	return fmt.Sprintf("%s; for %s, about %s a side would.", text, nearest.Name, words.Number(roughly(*nearest.Needed)))
}

// roughly rounds n up to two significant digits.
func roughly(n int) int {
	unit := 1
	for n/unit >= 100 {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}

// tokenChanges tabulates the re-read tokens of the guards that had any, and reports whether it did.
// It leaves the table out if chance could explain every row.
func (p *page) tokenChanges(guards []compare.Change) bool {
	guards = slices.DeleteFunc(slices.Clone(guards), func(c compare.Change) bool {
		was, is := c.Before.RereadTokens, c.After.RereadTokens
		return was == nil || is == nil || *was+*is == 0
	})
	standsOut := func(c compare.Change) bool { return c.Tokens == nil || c.Tokens.Low > 0 || c.Tokens.High < 0 }
	if !slices.ContainsFunc(guards, standsOut) {
		return false
	}
	round := func(x float64) string { return words.Number(int(math.Round(x))) }
	p.blank()
	tabulate(p, guards,
		left("Re-read tokens per block", func(c compare.Change) string { return c.Name }),
		right("Before", func(c compare.Change) string { return round(*c.Before.RereadTokens) }),
		right("After", func(c compare.Change) string { return round(*c.After.RereadTokens) }),
		right("Change", func(c compare.Change) string { return round(*c.After.RereadTokens - *c.Before.RereadTokens) }),
		left("Range", func(c compare.Change) string {
			if c.Tokens == nil {
				return "needs 2 sessions a side"
			}
			return round(c.Tokens.Low) + " to " + round(c.Tokens.High)
		}))
	return true
}
