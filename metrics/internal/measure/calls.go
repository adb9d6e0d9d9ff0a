package measure

import (
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// calls counts the calls that fit the rule's patterns.
var calls = ofWindow([]string{"calls!"},
	func(r Rule) string { return r.atMost("listed call") + r.within() },
	func(r Rule, w block.Window, _ Subject) *Observation {
		return counted(r, w, w.Steps(func(c *timeline.Call) bool { return policy.Matches(r.Calls, c.Does()) }), "such call")
	})
