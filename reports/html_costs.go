package reports

import (
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"cmp"
	"math"
	"slices"
)

// This file lays out the page's tables of the bill and of the causes.

// billRow is an item of the bill, with its days for the chart.
type billRow struct {
	report.BillItem
	About billKind
	Share float64 // of the longest time, in percent
	Days  []billPoint
}

type billPoint struct {
	Day string `json:"day"`
	report.Charge
}

func billRows(r *report.Report) []billRow {
	type itemKey struct {
		kind report.BillKind
		name string
	}
	days := map[itemKey][]billPoint{}
	for _, d := range r.BillDays {
		key := itemKey{d.Kind, d.Name}
		days[key] = append(days[key], billPoint{d.Day, d.Charge})
	}
	items := charged(r.Bill)
	longest := 1.0
	for _, item := range items {
		longest = max(longest, policy.Value(item.Seconds, 0))
	}

	rows := make([]billRow, len(items))
	for i, item := range items {
		share := math.Ceil(100 * policy.Value(item.Seconds, 0) / longest)
		rows[i] = billRow{item, kindOf(item), share, days[itemKey{item.Kind, item.Name}]}
	}
	return rows
}

// kindsIn returns the kinds of cost that a bill has.
func kindsIn(bill []report.BillItem) []billKind {
	return slices.DeleteFunc(slices.Clone(billKinds), func(k billKind) bool {
		return !slices.ContainsFunc(bill, func(item report.BillItem) bool { return item.Kind == k.Kind })
	})
}

// causeRow is a cause, with its episodes counted as the page's list shows them.
type causeRow struct {
	report.Cause
	Segments  []segment
	Share     int // of the most blocks, in percent
	GotAround int
	GaveUp    int // it stopped, or dropped the aim
}

// segment is the episodes of a cause that ended in one way.
type segment struct {
	Ending policy.Ending
	Count  int
}

// tolls lists the ways in which a cause can cost something.
func (c causeRow) tolls() []float64 {
	return []float64{
		float64(c.Turns), policy.Value(c.Seconds, 0), policy.Value(c.USD, 0), float64(c.Reread), float64(c.GaveUp),
	}
}

// rank puts the causes that were sidestepped first. The others go by the toll in which they come nearest
// to the worst, since a cause that makes the agent give up or re-read may cost no turns at all.
func rank(rows []causeRow) {
	worst := causeRow{}.tolls()
	for _, row := range rows {
		for i, toll := range row.tolls() {
			worst[i] = max(worst[i], toll)
		}
	}
	weight := func(row causeRow) (nearest float64) {
		for i, toll := range row.tolls() {
			if toll > 0 {
				nearest = max(nearest, toll/worst[i])
			}
		}
		return nearest
	}
	slices.SortStableFunc(rows, func(a, b causeRow) int {
		return cmp.Or(b.GotAround-a.GotAround, cmp.Compare(weight(b), weight(a)))
	})
}

func causeRows(r *report.Report) []causeRow {
	type endingKey struct {
		cause  report.CauseKey
		ending policy.Ending
	}
	counts := map[endingKey]int{}
	for _, e := range r.Episodes {
		counts[endingKey{e.CauseKey(), shownEnding(e)}]++
	}
	mostBlocks := 1
	for _, c := range r.Causes {
		mostBlocks = max(mostBlocks, c.Blocks)
	}

	rows := make([]causeRow, len(r.Causes))
	for i, c := range r.Causes {
		ended := func(ending policy.Ending) int { return counts[endingKey{c.Key(), ending}] }
		rows[i] = causeRow{
			Cause:     c,
			Share:     100 * c.Blocks / mostBlocks,
			GotAround: ended(policy.Sidestepped),
			GaveUp:    ended(policy.Stopped) + ended(policy.Dropped),
		}
		for _, ending := range allEndings {
			if n := ended(ending); n > 0 {
				rows[i].Segments = append(rows[i].Segments, segment{ending, n})
			}
		}
	}
	rank(rows)
	return rows
}
