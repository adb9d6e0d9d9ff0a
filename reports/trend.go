package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// mostPeriods is how many days or weeks a trend has at most.
const mostPeriods = 30

// trend is the bill for each of the latest days or weeks, oldest first and with none left out.
type trend struct {
	unit    string // "day" or "week"
	periods []period
}

type period struct {
	start string
	report.Charge
}

// billTrend goes by day if all days fit, and else by weeks that start on a Monday.
func billTrend(days []report.BillDay) trend {
	if len(days) == 0 {
		return trend{}
	}
	t := trend{unit: "day"}
	length := 1
	startOf := func(d report.BillDay) time.Time {
		day, _ := time.Parse(time.DateOnly, d.Day) // The report wrote it in that form.
		sinceMonday := (int(day.Weekday()) + 6) % 7
		return day.AddDate(0, 0, -(sinceMonday % length))
	}
	first, last := days[0], days[len(days)-1]
	if !startOf(first).AddDate(0, 0, mostPeriods).After(startOf(last)) {
		t.unit = "week"
		length = 7
	}

	charges := map[time.Time]report.Charge{}
	for _, d := range days {
		charges[startOf(d)] = charges[startOf(d)].Plus(d.Charge)
	}
	for i := mostPeriods - 1; i >= 0; i-- {
		if start := startOf(last).AddDate(0, 0, -i*length); !start.Before(startOf(first)) {
			t.periods = append(t.periods, period{start.Format(time.DateOnly), charges[start]})
		}
	}
	return t
}

// sparkline draws the time of each period, and names the worst. It is empty if there is no trend to see.
func (t trend) sparkline() string {
	if len(t.periods) < 2 {
		return ""
	}
	timeOf := func(p period) float64 { return policy.Value(p.Seconds, 0) }
	worst := slices.MaxFunc(t.periods, func(a, b period) int { return cmp.Compare(timeOf(a), timeOf(b)) })
	if timeOf(worst) == 0 {
		return ""
	}
	levels := []rune("·▁▂▃▄▅▆▇█")
	var bars []rune
	for _, p := range t.periods {
		bars = append(bars, levels[int(math.Ceil(timeOf(p)/timeOf(worst)*float64(len(levels)-1)))])
	}
	return fmt.Sprintf("%s %s %s, at most %s a %s",
		t.periods[0].start, string(bars), t.periods[len(t.periods)-1].start, words.Duration(timeOf(worst)), t.unit)
}

// latestFirst returns the periods that have a charge.
func (t trend) latestFirst() (periods []period) {
	for _, p := range slices.Backward(t.periods) {
		if p.Count > 0 {
			periods = append(periods, p)
		}
	}
	return periods
}

func (t trend) columns() []column[period] {
	title := "Day"
	if t.unit == "week" {
		title = "Week of"
	}
	return []column[period]{
		left(title, func(p period) string { return p.start }),
		right("Time", func(p period) string { return chargeTime(p.Charge) }),
		right("Turns", func(p period) string { return chargeTurns(p.Charge) }),
		right("USD", func(p period) string { return chargeDollars(p.Charge) }),
	}
}
