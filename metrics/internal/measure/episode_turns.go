package measure

import (
	"fmt"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/episode"
)

// episodeTurns counts the turns spent until an episode was settled.
var episodeTurns = ofEpisode([]string{"max!"},
	func(r Rule) string { return r.atMost("turn") + " until an episode is settled" },
	func(r Rule, e *episode.Episode) Observation {
		turns := e.End() - e.Blocks[0].At
		why := fmt.Sprintf("%s spent; at most %d allowed", words.Count(turns, "turn"), r.limit())
		return Observation{Broken: turns > r.limit(), Why: why}
	})
