package measure

import (
	"strings"

	"bro-audit/metrics/internal/block"
)

// reads counts the reads of some sets.
var reads = ofWindow([]string{"sets"},
	func(r Rule) string { return r.atMost(readOf(r)) + r.within() },
	func(r Rule, w block.Window, _ Subject) *Observation {
		var steps []block.Step
		for _, read := range w.Reads(r.Sets...) {
			steps = append(steps, read.Step)
		}
		return doubted(r, counted(r, w, steps, readOf(r)), len(steps), readDoubts(r, w))
	})

func readOf(r Rule) string { return strings.TrimSpace(strings.Join(r.Sets, " or ") + " read") }
