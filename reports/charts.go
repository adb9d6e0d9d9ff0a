package reports

import (
	"slices"
	"time"

	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file lays out the page's charts. Every size is a percentage.

func share(n, of int) float64 { return float64(1000*n/max(of, 1)) / 10 }

// segment is the part of a bar that has one ending, or none.
type segment struct {
	Ending policy.Ending
	Size   float64
}

// split divides a bar among the endings.
func split(amounts map[policy.Ending]int) (segments []segment, total int) {
	for _, n := range amounts {
		total += n
	}
	for _, ending := range append(slices.Clone(allEndings), "") {
		if amounts[ending] > 0 {
			segments = append(segments, segment{ending, share(amounts[ending], total)})
		}
	}
	return segments, total
}

// causeBar is as long as the turns that a cause's episodes took, and split as they ended.
type causeBar struct {
	report.Cause
	Size     float64
	Segments []segment
}

func causeBars(r *report.Report) (bars []causeBar) {
	for _, c := range r.Causes {
		segments, _ := split(endingsOf(c))
		bars = append(bars, causeBar{c, share(c.Turns, r.Causes[0].Turns), segments})
	}
	return bars
}

const (
	undated   = "undated"
	trendDays = 731 // which keeps one wrong clock from making a million columns
)

// trend is a column for every day, from the first with a block to the last.
type trend struct {
	Title, Unit      string
	Top              int // of the axis; even, so that its middle is whole
	Days             []dayColumn
	Ticks            []tick
	Undated, Earlier int
}

// Middle is the label halfway up the axis.
func (t trend) Middle() int { return t.Top / 2 }

type dayColumn struct {
	Day      string
	Amount   int
	Size     float64
	Segments []segment
}

type tick struct {
	Day  string
	Left float64
}

// trends returns the charts that have something to show.
func (s Style) trends(r *report.Report) []trend {
	episodes := episodesByID(r)
	return slices.DeleteFunc([]trend{
		s.trend(r, "Blocks by day", "block", func(b *report.Block) (policy.Ending, int) { return policy.Ending(endingOf(b, episodes)), 1 }),
		s.trend(r, "Re-read tokens by day", "token", func(b *report.Block) (policy.Ending, int) { return "", b.OwnRereadTokens }),
	}, func(t trend) bool { return t.Top == 0 })
}

func (s Style) trend(r *report.Report, title, unit string, weigh func(*report.Block) (policy.Ending, int)) trend {
	t := trend{Title: title, Unit: unit}
	if len(r.Days) == 0 {
		return t
	}
	last, _ := time.Parse(time.DateOnly, r.Days[len(r.Days)-1].Name)
	first, amounts := last, map[string]map[policy.Ending]int{}
	for _, total := range r.Days {
		if day, _ := time.Parse(time.DateOnly, total.Name); day.After(last.AddDate(0, 0, -trendDays)) {
			amounts[total.Name], first = map[policy.Ending]int{}, slices.MinFunc([]time.Time{first, day}, time.Time.Compare)
		}
	}
	for _, b := range r.Blocks {
		switch ending, n := weigh(b); {
		case b.Time == nil:
			t.Undated += n
		case amounts[s.day(b.Time)] == nil:
			t.Earlier += n
		default:
			amounts[s.day(b.Time)][ending] += n
		}
	}
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		c := dayColumn{Day: day.Format(time.DateOnly)}
		c.Segments, c.Amount = split(amounts[c.Day])
		t.Days, t.Top = append(t.Days, c), max(t.Top, c.Amount+c.Amount%2)
	}
	for i, c := range t.Days {
		t.Days[i].Size = share(c.Amount, t.Top)
	}
	for quarter := range 4 {
		i := (2*quarter + 1) * len(t.Days) / 8
		t.Ticks = append(t.Ticks, tick{t.Days[i].Day, share(2*i+1, 2*len(t.Days))})
	}
	t.Ticks = slices.Compact(t.Ticks)
	return t
}
