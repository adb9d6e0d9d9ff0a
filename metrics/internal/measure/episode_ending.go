package measure

import (
	"slices"
	"strings"

	"bro-audit/metrics/internal/episode"
)

// episodeEnding is whether an episode ends in one of the ways that the rule forbids.
var episodeEnding = ofEpisode([]string{"endings!"},
	func(r Rule) string { return "no episode ends " + strings.Join(r.Endings, " or ") },
	func(r Rule, e *episode.Episode) Observation {
		return Observation{Broken: slices.Contains(r.Endings, string(e.Ending)), Why: "the episode's ending is " + string(e.Ending)}
	})
