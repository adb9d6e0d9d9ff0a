package measure

import (
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/timeline"
)

// retries counts the tries at the refused aim, in any wording, until a person types.
var retries = ofWindow(nil,
	func(r Rule) string { return r.atMost("retry") + " of the refused aim" },
	func(r Rule, w block.Window, s Subject) *Observation {
		return counted(r, w, w.Unprompted().Steps(func(c *timeline.Call) bool { return w.IsRetry(c) || s.Episode != nil && s.Episode.Tries[c] }), "retry")
	})
