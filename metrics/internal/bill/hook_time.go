package bill

import (
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/report"
)

// HookTime charges each hook with the firings in which it was the slowest. Without it, a session
// would still wait for the next slowest, so only the rest is avoidable.
func HookTime(waits []facts.HookWait, names cause.HookNames) (lines []Line) {
	for _, w := range waits {
		name, label := names.Of(w.Command)
		lines = append(lines, Line{
			Kind: report.BillHookTime, Name: name, Label: label, When: w.When, Event: w.Event,
			Charge:    report.Charge{Count: w.Firings, Seconds: seconds(w.Waited)},
			Avoidable: report.Charge{Count: w.Firings, Seconds: seconds(w.Alone)},
		})
	}
	return lines
}
