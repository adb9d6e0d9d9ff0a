package metrics

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/queries"
)

// About so many turns are asked of the store at once. Each question has a price of its own, and each answer takes memory.
const groupTurns = 10000

// session is a session that has blocks, with its forks and subagents.
type session struct {
	timeline.Session
	claims map[facts.CallKey]*block.Claim
}

// eachSession loads sessions, a group at a time, and returns what judge makes of each. It lets go of them.
func eachSession(ctx context.Context, store *queries.Store, sessions []session, judge func(session) describe.Session) ([]describe.Session, error) {
	judged := make([]describe.Session, len(sessions))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for next := 0; next < len(sessions); {
		first := next
		var threads []facts.ThreadID
		for turns := 0; next < len(sessions) && turns < groupTurns; next++ {
			for _, t := range sessions[next].Copies {
				threads = append(threads, t.ID)
				turns += t.Turns
			}
		}
		group := slices.Clone(sessions[first:next])
		clear(sessions[first:next])
		g.Go(func() error {
			activity, err := store.ThreadActivity(ctx, threads)
			if err != nil {
				return err
			}
			for i, s := range group {
				s.Activity = activity.Of(s.Copies)
				judged[first+i] = judge(s)
			}
			return nil
		})
	}
	return judged, g.Wait()
}

// withBlocks hands over the sessions that have blocks, not yet loaded. Those that share a block,
// as forks do, come as one. They are in the order of the store's rows.
func (index *scopeIndex) withBlocks() (sessions []session) {
	sessionOf := func(e *facts.Failure) string { return index.threads[e.Thread].SessionID }
	related := families{}
	for _, claim := range index.claims {
		for _, e := range claim.Copies {
			related.join(sessionOf(claim.Copies[0]), sessionOf(e))
		}
	}
	byFamily := map[string]*session{}
	for _, id := range slices.Sorted(maps.Keys(related)) {
		s := collect.At(byFamily, related.head(id))
		s.Copies = append(s.Copies, index.sessions[id]...)
		s.claims = map[facts.CallKey]*block.Claim{}
	}
	for _, claim := range index.claims {
		s := byFamily[related.head(sessionOf(claim.Copies[0]))]
		s.Refusals = append(s.Refusals, claim.Copies...)
		for _, e := range claim.Copies {
			s.claims[e.CallKey] = claim
		}
	}
	index.claims = nil
	for _, s := range byFamily {
		slices.SortFunc(s.Copies, timeline.PreferCopy)
	}
	return collect.Sorted(byFamily, func(a, b session) int { return cmp.Compare(a.Refusals[0].Thread, b.Refusals[0].Thread) })
}

// families groups session ids. Each maps to another of its family, and one of each family to itself.
type families map[string]string

// head returns the id that stands for the family of another.
func (f families) head(id string) string {
	if _, known := f[id]; !known {
		f[id] = id
	}
	for f[id] != id {
		f[id] = f[f[id]] // which keeps the chains short
		id = f[id]
	}
	return id
}

func (f families) join(a, b string) {
	head := f.head(a)
	f[f.head(b)] = head
}
