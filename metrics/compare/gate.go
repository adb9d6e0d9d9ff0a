package compare

import (
	"slices"

	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/report"
)

// Gate is the verdict of a build that must not get worse. before and after are the reports that c
// compares, or the same one twice where c splits it at a time.
//
// A comparison of blocks needs some on both sides. But where the runs are whole and the later ones met
// no guard, they pass, whatever their bill. A smaller bill alone passes nothing.
func (c *Comparison) Gate(before, after *report.Report) report.Verdict {
	switch {
	case c.ofBlocks == Worse:
		return report.Fail
	case c.Overall != nil && c.Overall.After.Blocks == 0 && isWhole(before) && isWhole(after) && !fellShort(after):
		return report.Pass
	case c.Verdict == Worse:
		return report.Fail
	case c.ofBlocks == Better, c.Before.Blocks > 0 && c.After.Blocks > 0:
		return report.Pass
	}
	return report.Inconclusive
}

// isWhole reports whether the runs of r made some call, and were read to their end.
func isWhole(r *report.Report) bool {
	isCut := func(b *report.Block) bool { return b.Window == report.WindowOpen }
	return r.Inputs.Calls > 0 && r.Inputs.CutRuns+r.Inputs.LostRecords == 0 && !slices.ContainsFunc(r.Blocks, isCut)
}

// fellShort reports whether a run died or left its work undone, which may be why it met no guard.
func fellShort(r *report.Report) bool {
	return slices.ContainsFunc(r.Rules, func(rule report.RuleResult) bool {
		return rule.Unit == string(measure.Sessions) && (rule.Verdict == report.Fail || rule.Verdict == report.Inconclusive)
	})
}
