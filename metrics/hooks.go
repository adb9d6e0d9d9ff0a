package metrics

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
)

// Hook sums up what one hook did on one event. Transcripts leave out most quiet
// successes, so there is no rate.
type Hook struct {
	Hook       string      `json:"hook"`
	Event      string      `json:"event"`
	Blocks     int         `json:"blocks"`
	Objections int         `json:"objections"`
	Failures   int         `json:"failures"`
	ExitCodes  []ExitCount `json:"exit_codes"` // of the failures
	Timeouts   int         `json:"timeouts"`
	TimedRuns  int         `json:"timed_runs"`
	Seconds    *float64    `json:"seconds"` // of the timed runs
	Slowest    *float64    `json:"slowest_seconds"`
	LastFailed *time.Time  `json:"last_failed"`
	Slow       bool        `json:"slow"`              // it timed out, or took a large share of a session
	Command    string      `json:"command,omitempty"` // text
	Message    string      `json:"message,omitempty"` // text: of its last failure

	tallies []facts.HookTally
}

// ExitCount is how often a hook failed with an exit code, which may be unknown.
type ExitCount struct {
	Code  *int `json:"code"`
	Count int  `json:"count"`
}

// sumUpHooks returns the hooks, those in most trouble first, and the advice on them. The tallies are in time order.
func sumUpHooks(tallies []facts.HookTally, blocks []*judgedBlock, opts Options) (list []Hook, items []advice.Item) {
	hooks := map[[2]string]*Hook{}
	for _, t := range tallies {
		if name := cause.Hook(t.Command, t.Message); len(opts.Causes) == 0 || slices.Contains(opts.Causes, name) {
			entry(hooks, [2]string{name, t.Event}).add(t)
		}
	}
	for _, b := range blocks {
		if b.hook != "" {
			entry(hooks, [2]string{b.Cause, b.hook}).Blocks++
		}
	}
	for key, h := range hooks {
		h.Hook, h.Event, h.ExitCodes = key[0], key[1], append([]ExitCount{}, h.ExitCodes...)
	}
	list = sorted(hooks, func(a, b Hook) int {
		return cmp.Or(b.Failures+b.Timeouts-a.Failures-a.Timeouts, b.Blocks+b.Objections-a.Blocks-a.Objections,
			cmp.Compare(policy.Value(b.Seconds, 0), policy.Value(a.Seconds, 0)), cmp.Compare(a.Hook, b.Hook), cmp.Compare(a.Event, b.Event))
	})
	for i, h := range list {
		own := advice.OnHook(h.Hook, h.Event, h.tallies, opts.Zone)
		items, list[i].tallies = append(items, own...), nil
		list[i].Slow = slices.ContainsFunc(own, func(item advice.Item) bool { return item.Kind == advice.SlowHook })
	}
	return list, items
}

func (h *Hook) add(t facts.HookTally) {
	h.tallies, h.Command = append(h.tallies, t), cmp.Or(t.Command, h.Command)
	if h.TimedRuns += t.Timed; t.Timed > 0 {
		h.Seconds = new((math.Round(1000*policy.Value(h.Seconds, 0)) + float64(t.Duration)) / 1000)
		h.Slowest = new(max(policy.Value(h.Slowest, 0), float64(t.Slowest)/1000))
	}
	switch t.Outcome {
	case facts.HookObjected:
		h.Objections += t.Runs
	case facts.HookTimedOut:
		h.Timeouts, h.LastFailed = h.Timeouts+t.Runs, cmp.Or(optionalTime(t.Last), h.LastFailed)
	case facts.HookFailed:
		h.Failures, h.Message, h.LastFailed = h.Failures+t.Runs, t.Message, cmp.Or(optionalTime(t.Last), h.LastFailed)
		i := slices.IndexFunc(h.ExitCodes, func(c ExitCount) bool { return policy.Value(c.Code, -1) == policy.Value(t.ExitCode, -1) })
		if i < 0 {
			i, h.ExitCodes = len(h.ExitCodes), append(h.ExitCodes, ExitCount{Code: t.ExitCode})
		}
		h.ExitCodes[i].Count += t.Runs
	default:
	}
}
