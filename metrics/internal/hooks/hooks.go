// Package hooks sums up what each hook did. The tallies of its runs, the blocks and the bill go in,
// and a row for each hook and event comes out, with the advice on it.
package hooks

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Input is all that is known of the hooks.
type Input struct {
	Tallies []facts.HookTally // in time order
	Blocks  []*describe.Block // those that are shown
	Lines   []bill.Line       // also those that the view hides
}

type key struct{ name, event string }

// SumUp returns the hooks, those in most trouble first, and the advice on them.
func SumUp(in Input, v view.View, zone *time.Location) (list []report.Hook, items []report.Advice) {
	hooks := map[key]*advice.Hook{}
	for _, t := range in.Tallies {
		if name := cause.Hook(t.Command, t.Message); v.HasCause(name) {
			h := collect.At(hooks, key{name, t.Event})
			h.Tallies = append(h.Tallies, t)
			add(&h.Hook, t)
		}
	}
	for _, b := range in.Blocks {
		if b.Hook != "" {
			h := collect.At(hooks, key{b.Cause, b.Hook})
			h.Blocks++
			h.Label = cmp.Or(h.Label, b.Label)
		}
	}
	addLines(hooks, in.Lines)
	for k, h := range hooks {
		h.Hook.Hook = k.name
		h.Event = k.event
		h.ExitCodes = append([]report.ExitCount{}, h.ExitCodes...)
		if h.Command != "" || h.Label == "" {
			h.Label = cause.HookLabel(h.Command, h.Message)
		}
	}

	list = make([]report.Hook, 0, len(hooks))
	for _, h := range collect.Sorted(hooks, mostTroubleFirst) {
		own := advice.OnHook(h, zone)
		h.Slow = slices.ContainsFunc(own, func(item report.Advice) bool { return item.Kind == report.SlowHook })
		list = append(list, h.Hook)
		items = append(items, own...)
	}
	return list, items
}

func mostTroubleFirst(a, b advice.Hook) int {
	return cmp.Or(
		b.Failures+b.Timeouts-a.Failures-a.Timeouts, b.Blocks+b.Objections-a.Blocks-a.Objections,
		cmp.Compare(policy.Value(b.Seconds, 0), policy.Value(a.Seconds, 0)),
		cmp.Compare(a.Hook.Hook, b.Hook.Hook), cmp.Compare(a.Event, b.Event))
}

// addLines gives each hook its lines of the bill. An answer that names no hook may be from any that ran on its event that day.
func addLines(hooks map[key]*advice.Hook, lines []bill.Line) {
	type eventOnDay struct{ event, day string }
	answered := map[eventOnDay]bool{}
	for _, l := range lines {
		if l.Kind != report.BillHookTime && (l.Name == cause.Unnamed || l.Name == l.Event) {
			answered[eventOnDay{l.Event, l.Day}] = true
		}
	}
	for _, l := range lines {
		if h := hooks[key{l.Name, l.Event}]; h != nil {
			h.Lines = append(h.Lines, l)
			h.MayAnswer = h.MayAnswer || answered[eventOnDay{l.Event, l.Day}]
		}
	}
}

func add(h *report.Hook, t facts.HookTally) {
	h.Command = cmp.Or(t.Command, h.Command)
	h.TimedRuns += t.Timed
	if t.Timed > 0 {
		h.Seconds = new((math.Round(1000*policy.Value(h.Seconds, 0)) + float64(t.Duration)) / 1000)
		h.Slowest = new(max(policy.Value(h.Slowest, 0), float64(t.Slowest)/1000))
	}
	switch t.Outcome {
	case facts.HookObjected:
		h.Objections += t.Runs
	case facts.HookTimedOut:
		h.Timeouts += t.Runs
		addFailureTimes(h, t)
	case facts.HookFailed:
		h.Failures += t.Runs
		h.Message = t.Message
		addFailureTimes(h, t)
		addExitCode(h, t)
	default:
	}
}

func addFailureTimes(h *report.Hook, t facts.HookTally) {
	h.LastFailed = cmp.Or(report.OptionalTime(t.Last), h.LastFailed)
	first := report.OptionalTime(t.First)
	if first != nil && (h.FirstFailed == nil || first.Before(*h.FirstFailed)) {
		h.FirstFailed = first
	}
}

func addExitCode(h *report.Hook, t facts.HookTally) {
	for i, c := range h.ExitCodes {
		if policy.Value(c.Code, -1) == policy.Value(t.ExitCode, -1) {
			h.ExitCodes[i].Count += t.Runs
			return
		}
	}
	h.ExitCodes = append(h.ExitCodes, report.ExitCount{Code: t.ExitCode, Count: t.Runs})
}
