package metrics

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"bro-audit/metrics/policy"
)

// sumUp fills in the totals. Windows overlap, so each read is counted once, for
// the nearest block before it.
func (r *Report) sumUp(zone *time.Location) {
	guards, days, files := map[string]*Total{}, map[string]*Total{}, map[[2]string]*FileTotal{}
	counted := map[[2]string]bool{}
	for _, b := range slices.Backward(r.Blocks) {
		own := Total{Blocks: 1, Judged: min(1, len(b.JudgedRules)), Failed: min(1, len(b.FailedRules)), Retried: min(1, b.Retries)}
		for _, read := range b.Reads {
			if counted[[2]string{read.CallID, read.Set}] {
				continue
			}
			counted[[2]string{read.CallID, read.Set}] = true
			n := policy.Value(read.Tokens, 0)
			own.Reads, own.RereadTokens, own.Estimated = own.Reads+1, own.RereadTokens+n, own.Estimated || read.Estimated
			f := entry(files, [2]string{read.Path, read.Set})
			*f = FileTotal{Path: read.Path, Set: read.Set, Reads: f.Reads + 1, Tokens: f.Tokens + n, Estimated: f.Estimated || read.Estimated}
		}
		b.OwnRereadTokens = own.RereadTokens

		entry(guards, string(b.Guard)).add(string(b.Guard), own)
		if b.Time != nil {
			day := b.Time.In(zone).Format(time.DateOnly)
			entry(days, day).add(day, own)
		}
		if s := r.Latest; s != nil && s.ID == b.SessionID {
			s.Blocks, s.Failed, s.RereadTokens = s.Blocks+1, s.Failed+own.Failed, s.RereadTokens+own.RereadTokens
		}
	}
	r.Guards = sorted(guards, func(a, b Total) int {
		return cmp.Or(cmp.Compare(b.RereadTokens, a.RereadTokens), cmp.Compare(b.Blocks, a.Blocks), cmp.Compare(a.Name, b.Name))
	})
	r.Days = sorted(days, func(a, b Total) int { return cmp.Compare(a.Name, b.Name) })
	r.Files = sorted(files, func(a, b FileTotal) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Set, b.Set))
	})
}

// rateEpisodes gives each episode the worst standing of its blocks.
func (r *Report) rateEpisodes() {
	order := []Verdict{"", Pass, NotExercised, Warn, Fail}
	worst := map[string]Verdict{}
	for _, b := range r.Blocks {
		if b.Episode != nil && slices.Index(order, b.Standing) > slices.Index(order, worst[*b.Episode]) {
			worst[*b.Episode] = b.Standing
		}
	}
	for _, e := range r.Episodes {
		e.Standing = worst[e.ID]
	}
}

func (t *Total) add(name string, more Total) {
	*t = Total{
		Name: name, Blocks: t.Blocks + more.Blocks, Judged: t.Judged + more.Judged, Failed: t.Failed + more.Failed,
		Retried: t.Retried + more.Retried, Reads: t.Reads + more.Reads,
		RereadTokens: t.RereadTokens + more.RereadTokens, Estimated: t.Estimated || more.Estimated,
	}
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func sorted[K comparable, V any](m map[K]*V, order func(a, b V) int) []V {
	list := make([]V, 0, len(m))
	for v := range maps.Values(m) {
		list = append(list, *v)
	}
	slices.SortFunc(list, order)
	return list
}
