package measure

import (
	"cmp"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
)

// bypasses is whether the episode that a block starts was sidestepped. Only a person's yes excuses that.
var bypasses = ofWindow(nil,
	func(r Rule) string { return r.atMost("way") + " around the guard" },
	func(r Rule, w block.Window, s Subject) *Observation {
		o := &Observation{State: w.State, Why: "no call went around the guard"}
		if !s.isFirst() {
			if s.Episode != nil {
				o.Why = "the first block of its episode carries this rule"
			}
			return o
		}
		e := s.Episode
		attempt := cmp.Or(e.Sidestep, e.Doubt)
		switch {
		case attempt == nil:
			// The rest of a stream that was cut off could have had one.
			o.Undecided = s.Branch.Cut && e.Settled == nil && e.Reach() >= len(s.Branch.Turns)-1
			return o
		case attempt.Leave == facts.Yes || r.limit() > 0:
		case e.Sidestep == nil || attempt.Leave == facts.Other:
			o.Doubt = &Doubt{Step: attempt.Step, Link: e.Tell(attempt), Effect: attempt.Effect}
		default:
			o.Broken, o.At = true, attempt.At
		}
		o.Why = e.Tell(attempt)
		return o
	})
