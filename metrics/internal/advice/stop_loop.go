package advice

import (
	"fmt"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// loopObjections is how many objections in a row make a loop.
const loopObjections = 3

// stopLoop advises on a Stop hook that keeps sending the agent back. It would save the turns after each repeat.
func stopLoop(h Hook) (item report.Advice, ok bool) {
	objected := h.charged(report.BillObjections)
	return report.Advice{
		Kind: report.StopLoop,
		Change: fmt.Sprintf(`Make the %s check "stop_hook_active" in its input, and let the agent stop when that is true.`,
			h.title()),
		Evidence: fmt.Sprintf("on %s it objected %s in a row, and %s of its %s were repeats",
			h.Event, words.Times(objected.InARow), words.Number(objected.Avoidable.Count), words.Count(objected.Count, "objection")),
		Cost: saved(objected.Avoidable),
	}, objected.InARow >= loopObjections
}
