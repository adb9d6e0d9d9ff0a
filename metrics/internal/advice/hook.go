package advice

import (
	"cmp"
	"slices"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Hook is what one hook did on one event.
type Hook struct {
	report.Hook
	Tallies []facts.HookTally // in time order
	Lines   []bill.Line       // of the bill
	// MayAnswer says that an objection or added context which names no hook may have been this one's.
	MayAnswer bool
}

// OnHook returns the advice that one hook's runs on one event give.
func OnHook(h Hook, zone *time.Location) (items []report.Advice) {
	h.Event = call.PublicName(h.Event) // Advice goes into public logs.
	add := func(item report.Advice, ok bool) {
		if ok {
			item.Cause = h.Hook.Hook
			item.Label = h.Label
			item.Guard = policy.Hook
			item.Where = "the " + h.title()
			item.Public = item.Change
			items = append(items, item)
		}
	}
	add(exitCode(h))
	add(brokenHook(h, zone))
	add(slowHook(h))
	add(stopLoop(h))
	return items
}

// title names the hook after "the".
func (h Hook) title() string {
	if h.Hook.Hook == cause.Unnamed {
		return "unnamed " + h.Event + " hook"
	}
	return "hook " + h.Hook.Hook
}

// charged sums up the hook's lines of one kind.
func (h Hook) charged(kind report.BillKind) (sum bill.Line) {
	for _, l := range h.Lines {
		if l.Kind == kind {
			sum.Charge = sum.Plus(l.Charge)
			sum.Avoidable = sum.Avoidable.Plus(l.Avoidable)
			sum.InARow = max(sum.InARow, l.InARow)
		}
	}
	return sum
}

// oneOfEachKind joins the items that one hook has for several events. The one that saves most leads.
func oneOfEachKind(onHooks []report.Advice) []report.Advice {
	type key struct {
		hook string
		kind report.AdviceKind
	}
	items := []report.Advice{}
	index := map[key]int{}
	mostFirst := func(a, b report.Advice) int { return cmp.Compare(saving(b), saving(a)) }
	for _, item := range slices.SortedStableFunc(slices.Values(onHooks), mostFirst) {
		i, seen := index[key{item.Cause, item.Kind}]
		if !seen {
			index[key{item.Cause, item.Kind}] = len(items)
			items = append(items, item)
			continue
		}
		first := &items[i]
		first.Evidence += "; " + item.Evidence
		first.Cost = saved(savingOf(*first).Plus(savingOf(item)))
		if item.Kind == report.SlowHook { // The change is not the same for every event.
			first.Change += " " + item.Change
			first.Public = first.Change
		}
	}
	return items
}
