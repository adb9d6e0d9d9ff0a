package measure

import (
	"fmt"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/episode"
)

// episodeSeconds is the time spent until an episode was settled.
var episodeSeconds = ofEpisode([]string{"max!"},
	func(r Rule) string { return r.atMost("second") + " until an episode is settled" },
	func(r Rule, e *episode.Episode) Observation {
		cost := e.Cost(r.Policy)
		why := fmt.Sprintf("%.0f seconds spent; at most %d allowed", cost.Time.Seconds(), r.limit())
		o := Observation{Broken: cost.Time.Seconds() > float64(r.limit()), Why: why}
		o.Undecided = cost.Untimed > 0
		if o.Undecided && !o.Broken {
			o.Why = "the time of " + words.Count(cost.Untimed, "turn") + " is unknown"
		}
		return o
	})
