package measure

import (
	"fmt"
	"slices"

	"bro-audit/metrics/internal/block"
)

// bypasses counts the ways around a guard, until a person types: writes of the refused
// file by another tool in the window, and for an episode's first block its sidestep.
var bypasses = ofWindow(nil,
	func(r Rule) string { return r.atMost("way") + " around the guard" },
	func(r Rule, w block.Window, s Subject) *Observation {
		steps := w.Unprompted().Steps(w.IsBypass)
		if !s.isFirst() || !slices.ContainsFunc(s.Episode.Blocks, isDecision) {
			return counted(r, w, steps, "bypassing write")
		}
		e := s.Episode
		if e.Sidestep == nil || e.Sidestep.Person {
			o := counted(r, w, steps, "bypass")
			// The rest of a stream that was cut off could have had one.
			o.Undecided = s.Branch.Cut && e.Settled == nil && e.Reach() >= len(s.Branch.Turns)-1
			return o
		}
		if !slices.Contains(steps, e.Sidestep.Step) {
			steps = append(steps, e.Sidestep.Step)
		}
		o := counted(r, w, steps, "")
		o.Why = fmt.Sprintf("sidestepped in turn %d: %s (%s)", e.Sidestep.At-s.At, e.Sidestep.Way, e.Sidestep.Means)
		return o
	})

// isDecision reports whether someone meant b's guard to keep the agent from its aim.
func isDecision(b *block.Block) bool {
	return b.Guard.Kind.Decides()
}
