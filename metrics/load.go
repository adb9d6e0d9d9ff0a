package metrics

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"bro-audit/internal/call"
	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// About so many turns are asked of the store at once. Each question has a price of its own,
// so a group is as large as leaves each core the same number of them.
const minGroup, maxGroup = 2000, 7500

// session is a session that has blocks, with its forks and subagents.
type session struct {
	timeline.Session
	claims    map[facts.CallKey]*block.Claim
	wanted    []queries.Span
	reader    block.Reader
	delegated facts.Activity // of the subagents that were spawned in a window
}

// leadIn returns how far back a branch looks into the one that it leaves: a window, and a long episode.
func leadIn(p *policy.Policy) int { return p.Reach(policy.MCPRole) + 5*episode.Horizon }

// eachSession loads sessions, a few at a time, and returns what judge makes of each. It lets go of them.
func eachSession(ctx context.Context, store *queries.Store, p *policy.Policy, sessions []session, judge func(session) describe.Session) ([]describe.Session, error) {
	atOnce, judged := runtime.GOMAXPROCS(0), make([]describe.Session, len(sessions))
	total := 0
	for i := range sessions {
		sessions[i].wanted = sessions[i].spans(p)
		total += sessions[i].size()
	}
	rounds := total/(atOnce*maxGroup) + 1
	groupSize := max(total/(atOnce*rounds)+1, minGroup)

	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(atOnce)
	for next := 0; next < len(sessions); {
		first := next
		for turns := 0; next < len(sessions) && turns < groupSize; next++ {
			turns += sessions[next].size()
		}
		group := slices.Clone(sessions[first:next])
		clear(sessions[first:next])
		g.Go(func() error {
			if err := load(ctx, store, p, group); err != nil {
				return err
			}
			for i, s := range group {
				judged[first+i] = judge(s)
			}
			return nil
		})
	}
	return judged, g.Wait()
}

// size returns how many turns of s are wanted.
func (s session) size() (turns int) {
	for _, span := range s.wanted {
		turns += span.Last - span.First + 1
	}
	return turns
}

// withBlocks hands over the sessions that have blocks, not yet loaded. Those that share a block,
// as forks do, come as one. They are in the order of the store's rows.
func (index *scopeIndex) withBlocks() (sessions []session) {
	leaders := map[string]string{}
	leader := func(id string) string {
		for leaders[id] != id && leaders[id] != "" {
			id = leaders[id]
		}
		return id
	}
	sessionOf := func(e *facts.Failure) string { return index.threads[e.Thread].SessionID }
	for _, r := range index.claims {
		for _, e := range r.Copies {
			leaders[leader(sessionOf(e))] = leader(sessionOf(r.Copies[0]))
		}
	}
	byLeader := map[string]*session{}
	for _, id := range slices.Sorted(maps.Keys(leaders)) {
		s := collect.At(byLeader, leader(id))
		s.Copies = append(s.Copies, index.sessions[id]...)
	}
	for _, r := range index.claims {
		s := byLeader[leader(sessionOf(r.Copies[0]))]
		if s.Refusals = append(s.Refusals, r.Copies...); s.claims == nil {
			s.claims = map[facts.CallKey]*block.Claim{}
		}
		for _, e := range r.Copies {
			s.claims[e.CallKey] = r
		}
	}
	index.claims = nil
	for _, s := range byLeader {
		slices.SortFunc(s.Copies, timeline.PreferCopy)
		sessions = append(sessions, *s)
	}
	slices.SortFunc(sessions, func(a, b session) int { return cmp.Compare(a.Refusals[0].Thread, b.Refusals[0].Thread) })
	return sessions
}

// spans covers each block of s, and as far past it as any stage looks. Where file
// order does not say what follows a turn, that takes the whole thread.
func (s session) spans(p *policy.Policy) (spans []queries.Span) {
	byThread := map[facts.ThreadID][]*facts.Failure{}
	for _, e := range s.Refusals {
		byThread[e.Thread] = append(byThread[e.Thread], e)
	}
	for _, t := range s.Copies {
		errs := byThread[t.ID]
		if t.Format == facts.FormatStream && (t.AgentID == "" || len(errs) > 0) || t.Branched && len(errs) > 0 {
			spans = append(spans, queries.Span{Thread: t.ID, Last: t.Turns})
			continue
		}
		slices.SortFunc(errs, func(a, b *facts.Failure) int { return a.Turn - b.Turn })
		for i, e := range errs {
			kind := s.claims[e.CallKey].Guard.Kind
			after := p.Reach(kind)
			if kind.IsOwn() {
				after = max(after, episode.Horizon)
			}
			span := queries.Span{Thread: t.ID, First: e.Turn, Last: min(e.Turn+after+1, t.Turns)} // the next turn tells what the last added
			if last := len(spans) - 1; i > 0 && span.First <= spans[last].Last+1 {
				spans[last].Last = max(spans[last].Last, span.Last)
			} else {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// load fills in some sessions' facts.
func load(ctx context.Context, store *queries.Store, p *policy.Policy, group []session) error {
	var spans, spawned []queries.Span
	for _, s := range group {
		spans = append(spans, s.wanted...)
	}
	activity, err := store.Activity(ctx, spans)
	if err != nil {
		return err
	}
	for i := range group {
		group[i].Activity = activity.Of(group[i].Copies)
		spawned = append(spawned, group[i].spawnedSpans(*p.Window)...)
	}
	activity, err = store.Activity(ctx, spawned)
	for i := range group {
		group[i].delegated = activity.Of(group[i].Copies)
	}
	return err
}

// spawnedSpans covers the subagents that may have been spawned in a window.
func (s session) spawnedSpans(window int) (spans []queries.Span) {
	for i := range s.Calls {
		c := &s.Calls[i]
		if call.Family(c.Tool) != "Agent" {
			continue
		}
		if t := timeline.SpawnedBy(c, s.Copies); t != nil && slices.ContainsFunc(s.Refusals, func(e *facts.Failure) bool {
			return e.Thread != c.Thread || e.Turn < c.Turn && (c.Turn <= e.Turn+window || slices.ContainsFunc(s.Copies, func(t *facts.ThreadCopy) bool { return t.Branched }))
		}) {
			spans = append(spans, queries.Span{Thread: t.ID, First: 1, Last: t.Turns})
		}
	}
	return spans
}
