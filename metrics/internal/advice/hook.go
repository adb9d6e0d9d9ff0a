package advice

import (
	"time"

	"bro-audit/internal/facts"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// hookRuns is what one hook did on one event.
type hookRuns struct {
	name, event string
	tallies     []facts.HookTally // in time order
	zone        *time.Location
}

// OnHook returns the advice that one hook's runs for one event give. The tallies are in time order.
func OnHook(name, event string, tallies []facts.HookTally, zone *time.Location) (items []report.Advice) {
	for _, kind := range []func(hookRuns) (report.Advice, bool){exitCode, brokenHook, slowHook} {
		if item, ok := kind(hookRuns{name, event, tallies, zone}); ok {
			item.Cause = name
			item.Guard = policy.Hook
			item.Where = "the hook " + name
			item.Public = item.Change
			items = append(items, item)
		}
	}
	return items
}

// oneOfEachKind joins the items that one hook has for several events. The first gives the change.
func oneOfEachKind(onHooks []report.Advice) []report.Advice {
	type key struct {
		hook string
		kind report.AdviceKind
	}
	items := []report.Advice{}
	index := map[key]int{}
	for _, item := range onHooks {
		i, seen := index[key{item.Cause, item.Kind}]
		if !seen {
			index[key{item.Cause, item.Kind}] = len(items)
			items = append(items, item)
			continue
		}
		items[i].Evidence += "; " + item.Evidence
		if item.Seconds != nil {
			items[i].Seconds = new(policy.Value(items[i].Seconds, 0) + *item.Seconds)
		}
	}
	return items
}
