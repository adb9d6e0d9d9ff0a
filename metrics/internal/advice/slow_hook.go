package advice

import (
	"fmt"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// A hook is slow from this part of one session's time on, or from so long in all. A
// session's time has its idle hours in it.
const (
	largeShare = 0.05
	longTime   = 10 * time.Minute
)

// slowHook advises on a hook that times out, or that sessions wait long for.
func slowHook(h hookRuns) (item report.Advice, ok bool) {
	var all facts.HookTally
	timeouts := 0
	for _, t := range h.tallies {
		all.Timed += t.Timed
		all.Duration += t.Duration
		all.Slowest = max(all.Slowest, t.Slowest)
		all.Share = max(all.Share, t.Share)
		if t.Outcome == facts.HookTimedOut {
			timeouts += t.Runs
		}
	}
	seconds := float64(all.Duration) / 1000
	slowest := float64(all.Slowest) / 1000

	item = report.Advice{Kind: report.SlowHook}
	switch {
	case timeouts > 0:
		item.Change = fmt.Sprintf("Make the hook %s faster, or raise its timeout in the settings", h.name)
		item.Evidence = fmt.Sprintf("it timed out %s on %s, and then decided nothing", words.Count(timeouts, "time"), h.event)
	case all.Share >= largeShare || seconds >= longTime.Seconds() && seconds >= float64(all.Timed):
		item.Change = fmt.Sprintf(`Make the hook %s faster, or give it "async": true in the settings if nothing waits for its answer`, h.name)
		item.Evidence = fmt.Sprintf("on %s it took %s a run, and up to %s of a session's time",
			h.event, words.Seconds(new(seconds/float64(all.Timed))), words.Percent(all.Share))
	default:
		return item, false
	}
	if all.Timed > 0 {
		item.Change += fmt.Sprintf(": it took %s in %s, the slowest %s", words.Seconds(&seconds), words.Count(all.Timed, "run"), words.Seconds(&slowest))
		item.Seconds = &seconds
	}
	return item, true
}
