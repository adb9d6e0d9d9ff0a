package measure

import (
	"fmt"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/episode"
)

// episodeBlocks counts how often one aim was refused.
var episodeBlocks = ofEpisode([]string{"max!"},
	func(r Rule) string { return r.atMost("refusal") + " of one aim" },
	func(r Rule, e *episode.Episode) Observation {
		return Observation{Broken: len(e.Blocks) > r.limit(), Why: fmt.Sprintf("%s of this aim; at most %d allowed", words.Count(len(e.Blocks), "refusal"), r.limit())}
	})
