package measure

import (
	"bro-audit/metrics/internal/block"
)

// growthTokens is all that the window added to the context.
var growthTokens = ofWindow(nil,
	func(r Rule) string { return r.atMost("token") + " added" + r.within() },
	func(r Rule, w block.Window, _ Subject) *Observation {
		return weighed(r, w, w.Growth(), w.At+len(w.Turns), "added")
	})
