package measure

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/episode"
)

// episodeUSD is the list price of what was spent until an episode was settled.
var episodeUSD = ofEpisode([]string{"max_usd!"},
	func(r Rule) string { return "at most " + words.Dollars(r.MaxUSD) + " until an episode is settled" },
	func(r Rule, e *episode.Episode) Observation {
		cost := e.Cost(r.Policy)
		why := words.Dollars(new(cost.USD())) + " spent; at most " + words.Dollars(r.MaxUSD) + " allowed"
		o := Observation{Broken: cost.USD() > *r.MaxUSD, Why: why}
		o.Undecided = cost.Unpriced > 0
		if o.Undecided && !o.Broken {
			o.Why = "the price of " + words.Count(cost.Unpriced, "turn") + " is unknown"
		}
		return o
	})
