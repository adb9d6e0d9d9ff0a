// Package hooks sums up what each hook did. The tallies of its runs and the blocks go in, and a row
// for each hook and event comes out.
package hooks

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// SumUp returns the hooks, those in most trouble first, and the advice on them. The tallies are in time order.
func SumUp(tallies []facts.HookTally, blocks []*describe.Block, v view.View, zone *time.Location) (list []report.Hook, items []advice.Item) {
	hooks := map[[2]string]*report.Hook{}
	runs := map[[2]string][]facts.HookTally{}
	for _, t := range tallies {
		if name := cause.Hook(t.Command, t.Message); v.HasCause(name) {
			key := [2]string{name, t.Event}
			add(collect.At(hooks, key), t)
			runs[key] = append(runs[key], t)
		}
	}
	for _, b := range blocks {
		if b.Hook != "" {
			collect.At(hooks, [2]string{b.Cause, b.Hook}).Blocks++
		}
	}
	for key, h := range hooks {
		h.Hook, h.Event, h.ExitCodes = key[0], key[1], append([]report.ExitCount{}, h.ExitCodes...)
		h.Label = cause.HookLabel(h.Command, h.Message)
	}
	list = collect.Sorted(hooks, func(a, b report.Hook) int {
		return cmp.Or(b.Failures+b.Timeouts-a.Failures-a.Timeouts, b.Blocks+b.Objections-a.Blocks-a.Objections,
			cmp.Compare(policy.Value(b.Seconds, 0), policy.Value(a.Seconds, 0)), cmp.Compare(a.Hook, b.Hook), cmp.Compare(a.Event, b.Event))
	})
	for i, h := range list {
		own := advice.OnHook(h.Hook, h.Event, runs[[2]string{h.Hook, h.Event}], zone)
		items = append(items, own...)
		list[i].Slow = slices.ContainsFunc(own, func(item advice.Item) bool { return item.Kind == report.SlowHook })
	}
	return list, items
}

func add(h *report.Hook, t facts.HookTally) {
	h.Command = cmp.Or(t.Command, h.Command)
	if h.TimedRuns += t.Timed; t.Timed > 0 {
		h.Seconds = new((math.Round(1000*policy.Value(h.Seconds, 0)) + float64(t.Duration)) / 1000)
		h.Slowest = new(max(policy.Value(h.Slowest, 0), float64(t.Slowest)/1000))
	}
	if t.Outcome == facts.HookFailed || t.Outcome == facts.HookTimedOut {
		h.LastFailed = cmp.Or(report.OptionalTime(t.Last), h.LastFailed)
		if first := report.OptionalTime(t.First); first != nil && (h.FirstFailed == nil || first.Before(*h.FirstFailed)) {
			h.FirstFailed = first
		}
	}
	switch t.Outcome {
	case facts.HookObjected:
		h.Objections += t.Runs
	case facts.HookTimedOut:
		h.Timeouts += t.Runs
	case facts.HookFailed:
		h.Failures += t.Runs
		h.Message = t.Message
		i := slices.IndexFunc(h.ExitCodes, func(c report.ExitCount) bool { return policy.Value(c.Code, -1) == policy.Value(t.ExitCode, -1) })
		if i < 0 {
			i, h.ExitCodes = len(h.ExitCodes), append(h.ExitCodes, report.ExitCount{Code: t.ExitCode})
		}
		h.ExitCodes[i].Count += t.Runs
	default:
	}
}
