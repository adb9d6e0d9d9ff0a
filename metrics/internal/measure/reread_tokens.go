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
		tokens := w.TokensOf(reads)
		o := weighed(r, w, tokens, at, "re-read")
		if doubts := readDoubts(r, w); !o.Broken && len(doubts) > 0 && tokens.N+w.TokensOf(w.Doubts(r.Sets...)).N > r.limit() {
			o.Doubt, o.Why = &doubts[0], doubts[0].Link
		}
		return o
	})
