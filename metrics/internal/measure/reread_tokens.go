package measure

import (
	"bro-audit/metrics/internal/block"
)

// rereadTokens is what the reads of some sets added to the context.
var rereadTokens = ofWindow([]string{"sets"},
	func(r Rule) string { return r.atMost("token") + " re-read" + r.within() },
	func(r Rule, w block.Window, _ Subject) *Observation {
		reads, at := w.Reads(r.Sets...), w.At
		for i, sum := 0, 0; i < len(reads) && sum <= r.limit(); i++ {
			sum, at = sum+reads[i].Tokens.N, reads[i].At
		}
		return weighed(r, w, w.TokensOf(reads), at, "re-read")
	})
