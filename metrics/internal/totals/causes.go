package totals

import (
	"cmp"

	"bro-audit/internal/collect"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

func countOf(c *report.Cause, ending policy.Ending) *int {
	switch ending {
	case policy.Passed:
		return &c.Passed
	case policy.Sidestepped:
		return &c.Sidestepped
	case policy.Unclear:
		return &c.Unclear
	case policy.Stopped:
		return &c.Stopped
	case policy.Dropped:
		return &c.Dropped
	default:
		return &c.Open
	}
}

// Causes returns the causes, costliest first.
func Causes(blocks []*report.Block, episodes []*report.Episode, spentOn map[report.CauseKey]episode.Cost) []report.Cause {
	causes := map[report.CauseKey]*report.Cause{}
	for _, b := range blocks {
		if b.Episode != nil {
			c := collect.At(causes, b.CauseKey())
			c.Blocks++
			c.Reread += b.OwnRereadTokens
			c.Label = cmp.Or(c.Label, b.Label)
		}
	}
	for _, e := range episodes {
		c := collect.At(causes, e.CauseKey())
		c.Episodes++
		c.Retries += e.Retries
		*countOf(c, e.Ending)++
	}
	for key, c := range causes {
		c.Cause, c.Guard, c.Cost = key.Name, key.Guard, spentOn[key].Total()
	}
	return collect.Sorted(causes, func(a, b report.Cause) int {
		return cmp.Or(b.Turns-a.Turns, cmp.Compare(policy.Value(b.USD, 0), policy.Value(a.USD, 0)), b.Blocks-a.Blocks, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Guard, b.Guard))
	})
}
