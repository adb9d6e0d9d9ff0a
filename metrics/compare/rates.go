package compare

import (
	"cmp"
	"math"
	"slices"

	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// RateChange compares how often one cause, or any, refuses a call on the two sides.
type RateChange struct {
	Name    string `json:"name"`
	Verdict Trend  `json:"verdict"`
	Before  Rate   `json:"before"`
	After   Rate   `json:"after"`
}

// Rate is the blocks of one side, and what their episodes cost.
type Rate struct {
	Blocks       int      `json:"blocks"`
	Episodes     int      `json:"episodes"`
	Sidestepped  int      `json:"sidestepped"`
	BlocksPer100 float64  `json:"blocks_per_100_turns"`
	SpentPer100  float64  `json:"turns_spent_per_100_turns"`
	USDPer100    *float64 `json:"usd_per_100_turns"`
}

// history is one side of a comparison.
type history struct {
	blocks   []*report.Block
	episodes []*report.Episode
	bill     []report.BillItem // nil if it is unknown
	extent   queries.Extent
	partial  bool // some of it was cut off or lost
}

func (c *Comparison) addRates(before, after history) {
	c.Before.Turns, c.After.Turns = before.extent.Turns, after.extent.Turns
	if c.Before.Turns == 0 || c.After.Turns == 0 {
		return
	}
	c.Overall = new(rateChange("", before, after))
	c.Overall.Name = "all causes"
	c.weigh(c.Overall.Verdict)
	for _, name := range distinctOf(slices.Concat(before.blocks, after.blocks), func(b *report.Block) []string {
		if b.Episode == nil {
			return nil
		}
		return []string{b.Cause}
	}) {
		change := rateChange(name, before, after)
		c.Causes = append(c.Causes, change)
		c.weigh(change.Verdict)
	}
	slices.SortStableFunc(c.Causes, func(a, b RateChange) int {
		return cmp.Compare(math.Abs(b.After.BlocksPer100-b.Before.BlocksPer100), math.Abs(a.After.BlocksPer100-a.Before.BlocksPer100))
	})
	if before.bill != nil && after.bill != nil {
		c.addBill(before, after)
	}
}

// rateChange compares one cause, or with "" all. A run that was cut off has had no
// chance to meet its blocks, and is short for its one, so it decides nothing.
func rateChange(cause string, before, after history) RateChange {
	c := RateChange{Name: cause, Verdict: TooFew, Before: before.rate(cause), After: after.rate(cause)}
	switch {
	case before.partial || after.partial:
	case isRarer(c.Before.Blocks, before.extent, c.After.Blocks, after.extent) && !slices.ContainsFunc(after.blocks, isUndecided):
		c.Verdict = Better
	case isRarer(c.After.Blocks, after.extent, c.Before.Blocks, before.extent):
		c.Verdict = Worse
	}
	return c
}

// isRarer reports whether blocks are rarer in b than in a: by turn and by session, and surely by
// one of those. A loop makes its own run long, so its fix shows best by session; but that counts
// only if b has enough turns to have met a block at a's rate.
func isRarer(inA int, a queries.Extent, inB int, b queries.Extent) bool {
	byTurn, bySession := float64(b.Turns)/float64(a.Turns+b.Turns), float64(b.Sessions)/float64(a.Sessions+b.Sessions)
	share := float64(inB) / float64(inA+inB)
	return share < byTurn && share < bySession &&
		(stats.Rarer(inA, inB, byTurn) && stats.Rarer(inA, inB, max(bySession, 0.5)) || stats.Rarer(inA, inB, bySession) && inA*b.Turns >= a.Turns)
}

func (h history) rate(cause string) Rate {
	per100 := func(n float64) float64 { return math.Round(1e6*n/float64(h.extent.Turns)) / 1e4 }
	r := Rate{Blocks: stats.Count(h.blocks, func(b *report.Block) bool { return b.Episode != nil && (cause == "" || b.Cause == cause) })}
	turns, usd, priced := 0, 0.0, false
	for _, e := range h.episodes {
		if cause != "" && e.Cause != cause {
			continue
		}
		r.Episodes, turns, usd, priced = r.Episodes+1, turns+e.OwnTurns, usd+policy.Value(e.OwnUSD, 0), priced || e.OwnUSD != nil && e.OwnTurns > 0
		if e.SidesteppedBy != nil {
			r.Sidestepped++
		}
	}
	r.BlocksPer100, r.SpentPer100 = per100(float64(r.Blocks)), per100(float64(turns))
	if priced || turns == 0 {
		r.USDPer100 = new(per100(usd))
	}
	return r
}
