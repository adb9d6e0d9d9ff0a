// Package totals sums up a report's blocks and episodes: by guard, by day, by file and by cause.
package totals

import (
	"cmp"
	"slices"
	"time"

	"bro-audit/internal/collect"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// SumUp fills in the totals. Windows overlap, so each read is counted once, for
// the nearest block before it.
func SumUp(r *report.Report, zone *time.Location) {
	guards, days, files := map[string]*report.Total{}, map[string]*report.Total{}, map[[2]string]*report.FileTotal{}
	counted := map[[2]string]bool{}
	for _, b := range slices.Backward(r.Blocks) {
		own := report.Total{Blocks: 1, Judged: min(1, len(b.JudgedRules)), Failed: min(1, len(b.FailedRules)), Retried: min(1, b.Retries)}
		for _, read := range b.Reads {
			if counted[[2]string{read.CallID, read.Set}] {
				continue
			}
			counted[[2]string{read.CallID, read.Set}] = true
			n := policy.Value(read.Tokens, 0)
			own.Reads++
			own.RereadTokens += n
			own.Estimated = own.Estimated || read.Estimated
			f := collect.At(files, [2]string{read.Path, read.Set})
			*f = report.FileTotal{Path: read.Path, Set: read.Set, Reads: f.Reads + 1, Tokens: f.Tokens + n, Estimated: f.Estimated || read.Estimated}
		}
		b.OwnRereadTokens = own.RereadTokens

		add(collect.At(guards, string(b.Guard)), string(b.Guard), own)
		if b.Time != nil {
			day := b.Time.In(zone).Format(time.DateOnly)
			add(collect.At(days, day), day, own)
		}
		if s := r.Latest; s != nil && s.ID == b.SessionID {
			s.Blocks++
			s.Failed += own.Failed
			s.RereadTokens += own.RereadTokens
		}
	}
	r.Guards = collect.Sorted(guards, func(a, b report.Total) int {
		return cmp.Or(cmp.Compare(b.RereadTokens, a.RereadTokens), cmp.Compare(b.Blocks, a.Blocks), cmp.Compare(a.Name, b.Name))
	})
	r.Days = collect.Sorted(days, func(a, b report.Total) int { return cmp.Compare(a.Name, b.Name) })
	r.Files = collect.Sorted(files, func(a, b report.FileTotal) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Set, b.Set))
	})
}

// RateEpisodes gives each episode the worst standing of its blocks.
func RateEpisodes(r *report.Report) {
	order := []report.Verdict{"", report.Pass, report.NotExercised, report.Warn, report.Inconclusive, report.Fail}
	worst := map[string]report.Verdict{}
	for _, b := range r.Blocks {
		if b.Episode != nil && slices.Index(order, b.Standing) > slices.Index(order, worst[*b.Episode]) {
			worst[*b.Episode] = b.Standing
		}
	}
	for _, e := range r.Episodes {
		e.Standing = worst[e.ID]
	}
}

func add(t *report.Total, name string, more report.Total) {
	*t = report.Total{
		Name: name, Blocks: t.Blocks + more.Blocks, Judged: t.Judged + more.Judged, Failed: t.Failed + more.Failed,
		Retried: t.Retried + more.Retried, Reads: t.Reads + more.Reads,
		RereadTokens: t.RereadTokens + more.RereadTokens, Estimated: t.Estimated || more.Estimated,
	}
}
