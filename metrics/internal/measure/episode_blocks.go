package measure

import (
	"fmt"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/episode"
)

// episodeBlocks counts the responses in which one aim was refused, with no person speaking between.
var episodeBlocks = ofEpisode([]string{"max!"},
	func(r Rule) string { return r.atMost("refusal") + " of one aim" },
	func(r Rule, e *episode.Episode) Observation {
		refusals := e.Refusals()
		why := fmt.Sprintf("%s of this aim; at most %d allowed", words.Count(refusals, "refusal"), r.limit())
		return Observation{Broken: refusals > r.limit(), Why: why}
	})
