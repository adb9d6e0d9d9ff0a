package bill

import (
	"time"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/report"
)

// Blocks charges the cause of an episode with own, the turns of its span that no earlier episode of that cause had.
// They fall on the day of its first block.
func Blocks(e *report.Episode, own episode.Cost, zone *time.Location, split time.Time) Line {
	l := Line{Kind: report.BillBlocks, Name: e.Cause, Label: e.Label, Charge: chargeOf(len(e.Blocks), own)}
	if e.Time != nil {
		l.When = facts.When{Day: e.Time.In(zone).Format(time.DateOnly), Late: !split.IsZero() && !e.Time.Before(split)}
	}
	return l
}
