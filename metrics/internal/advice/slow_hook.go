package advice

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// longWait is a way in which a wait is long: so much each time on average, and so much in all.
type longWait struct{ each, all time.Duration }

var longWaits = []longWait{
	{5 * time.Second, 30 * time.Second},
	{time.Second, 2 * time.Minute},
	{0, 10 * time.Minute},
}

// decidingEvents are those whose hooks are there to answer, though most answers leave no record.
var decidingEvents = []string{"PreToolUse", "PermissionRequest", "Elicitation", "ElicitationResult", "WorktreeCreate"}

// slowHook advises on a hook that times out, or that sessions wait long for.
func slowHook(h Hook) (item report.Advice, ok bool) {
	wait := h.charged(report.BillHookTime)
	waited := policy.Value(wait.Seconds, 0)
	isLong := slices.ContainsFunc(longWaits, func(long longWait) bool {
		return waited >= long.all.Seconds() && waited >= long.each.Seconds()*float64(wait.Count)
	})
	if !isLong && h.Timeouts == 0 {
		return item, false
	}

	item = report.Advice{Kind: report.SlowHook, Change: h.speedUp()}
	var seen []string
	if h.Timeouts > 0 {
		seen = append(seen, fmt.Sprintf("it timed out %s, and then decided nothing", words.Times(h.Timeouts)))
	}
	if wait.Count > 0 {
		seen = append(seen, fmt.Sprintf("sessions waited for it %s, for %s in all and %s at most",
			words.Times(wait.Count), words.Seconds(wait.Seconds), words.Seconds(h.Slowest)))
		item.Cost = saved(wait.Avoidable)
		item.Change += fmt.Sprintf(" That would save up to %s", words.Seconds(item.Seconds))
		if *item.Seconds < 0.9*waited {
			item.Change += fmt.Sprintf(" of its %s, since other hooks run beside it", words.Seconds(wait.Seconds))
		}
		item.Change += "."
	}
	item.Evidence = "on " + h.Event + " " + strings.Join(seen, "; ")
	return item, true
}

// speedUp says how to end the wait. The CLI does not heed the answer of an asynchronous hook.
func (h Hook) speedUp() string {
	hook := fmt.Sprintf("the %s hook %s", h.Event, h.Hook.Hook)
	needed := h.whyAwaited()
	switch {
	case needed == "":
		return fmt.Sprintf(`Give %s "async": true in the settings, unless the next step needs its work done; or else make it faster.`, hook)
	case h.Timeouts > 0:
		return fmt.Sprintf("Make %s faster, or else raise its timeout. The session must wait, since %s.", hook, needed)
	}
	return fmt.Sprintf("Make %s faster, or run it less often. The session must wait, since %s.", hook, needed)
}

// whyAwaited says why the session needs the hook's answer, or is "" if nothing shows that it does.
func (h Hook) whyAwaited() string {
	switch {
	case h.Blocks > 0:
		return "it refuses calls"
	case h.Objections > 0:
		return "it objects at times"
	case h.charged(report.BillInjected).Count > 0:
		return "it adds context"
	case slices.Contains(decidingEvents, h.Event):
		return "its answer decides what happens next"
	case h.MayAnswer:
		return "it may be the hook that objects or adds context on this event"
	case !cause.IsCommand(h.Command):
		return "only a command can run in the background"
	}
	return ""
}
