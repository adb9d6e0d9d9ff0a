// Package bill says what guards cost, whether or not they refuse anything. The store's sums and the
// episodes go in, and lines come out, which add up to the report's items and days.
//
// Each kind of cost has a file of its name.
package bill

import (
	"cmp"
	"slices"

	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/report"
)

// Line is what one cause or hook cost in one way on one day, or a part of that.
type Line struct {
	Kind        report.BillKind
	Name, Label string
	facts.When
	report.Charge

	// The rest is for advice on a hook.
	Event     string
	Avoidable report.Charge // the part that a change to this hook alone would save
	InARow    int           // the most objections in a row
}

// Items adds up lines by kind and name, largest first.
func Items(lines []Line) []report.BillItem {
	items := map[report.BillItem]*report.BillItem{}
	for _, l := range lines {
		item := collect.At(items, report.BillItem{Kind: l.Kind, Name: l.Name})
		*item = report.BillItem{Kind: l.Kind, Name: l.Name, Label: cmp.Or(item.Label, l.Label), Charge: item.Plus(l.Charge)}
	}
	return collect.Sorted(items, func(a, b report.BillItem) int {
		return cmp.Or(cmp.Compare(b.Weight(), a.Weight()), b.Count-a.Count, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// Days adds up lines by day, kind and name, oldest first. A line with no time is on no day.
func Days(lines []Line) []report.BillDay {
	days := map[report.BillDay]*report.BillDay{}
	for _, l := range lines {
		if l.Day != "" {
			day := collect.At(days, report.BillDay{Day: l.Day, Kind: l.Kind, Name: l.Name})
			*day = report.BillDay{Day: l.Day, Kind: l.Kind, Name: l.Name, Charge: day.Plus(l.Charge)}
		}
	}
	return collect.Sorted(days, func(a, b report.BillDay) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// Sides returns the items before the time at which the lines were split, and from then on.
func Sides(lines []Line) (before, after []report.BillItem) {
	side := func(late bool) []report.BillItem {
		return Items(slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return l.Day == "" || l.Late != late }))
	}
	return side(false), side(true)
}

// chargeOf returns the charge for count things that led to some turns.
func chargeOf(count int, cost episode.Cost) report.Charge {
	total := cost.Total()
	charge := report.Charge{Count: count, Turns: &total.Turns, USD: total.USD, Estimated: total.Estimated}
	if total.Seconds != nil {
		charge.Seconds = new(cost.Time.Seconds())
	}
	if t := total.Tokens; t != nil {
		charge.Tokens = new(t.Input + t.CacheWrite + t.CacheRead + t.Output)
	}
	return charge
}

func seconds(milliseconds int) *float64 { return new(float64(milliseconds) / 1000) }
