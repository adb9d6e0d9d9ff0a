package metrics

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"bro-audit/internal/cores"
	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
	"bro-audit/metrics/internal/action"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/queries"
)

// About so many turns are asked of the store at once. Each question has a price of its own,
// so a lot is as large as leaves each core the same number of them.
const minLot, maxLot = 2000, 7500

// session is a session that has blocks, with its forks and subagents.
type session struct {
	timeline.Session
	refusals  map[facts.CallKey]*block.Refusal
	wanted    []queries.Span
	reader    block.Reader
	delegated facts.Stretch // of the subagents that were spawned in a window
}

// reach returns the size of the longest window that anything looks at after a block of some kind.
func reach(p *policy.Policy, kind policy.Kind) int {
	n := *p.Window
	if kind.IsMiddleware() {
		n = max(n, tmb.CostTurns)
	}
	for i := range p.Rules {
		n = max(n, policy.Value(p.Rules[i].Within, 0))
	}
	return n
}

// leadIn returns how far back a branch looks into the one that it leaves: a window, and a long episode.
func leadIn(p *policy.Policy) int { return reach(p, policy.MCPRole) + 5*episode.Horizon }

// eachSession loads sessions, a few at a time, and returns what judge makes of each. It lets go of them.
func eachSession(ctx context.Context, store *queries.Store, p *policy.Policy, sessions []session, judge func(session) judgedSession) ([]judgedSession, error) {
	atOnce, judged := runtime.GOMAXPROCS(0), make([]judgedSession, len(sessions))
	total := 0
	for i := range sessions {
		sessions[i].wanted = sessions[i].spans(p)
		total += sessions[i].size()
	}
	rounds := total/(atOnce*maxLot) + 1
	lotSize := max(total/(atOnce*rounds)+1, minLot)

	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(atOnce)
	for next := 0; next < len(sessions); {
		first := next
		for turns := 0; next < len(sessions) && turns < lotSize; next++ {
			turns += sessions[next].size()
		}
		lot := slices.Clone(sessions[first:next])
		clear(sessions[first:next])
		g.Go(func() error {
			if err := load(ctx, store, p, lot); err != nil {
				return err
			}
			return cores.Each(ctx, len(lot), func(_ context.Context, i int) error { // or the last lot would have one core
				judged[first+i] = judge(lot[i])
				return nil
			})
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
func (stock *inventory) withBlocks() (sessions []session) {
	leaders := map[string]string{}
	leader := func(id string) string {
		for leaders[id] != id && leaders[id] != "" {
			id = leaders[id]
		}
		return id
	}
	sessionOf := func(e *facts.Failure) string { return stock.threads[e.Thread].SessionID }
	for _, r := range stock.refusals {
		for _, e := range r.Copies {
			leaders[leader(sessionOf(e))] = leader(sessionOf(r.Copies[0]))
		}
	}
	byLeader := map[string]*session{}
	for _, id := range slices.Sorted(maps.Keys(leaders)) {
		s := entry(byLeader, leader(id))
		s.Copies = append(s.Copies, stock.sessions[id]...)
	}
	for _, r := range stock.refusals {
		s := byLeader[leader(sessionOf(r.Copies[0]))]
		if s.Refusals = append(s.Refusals, r.Copies...); s.refusals == nil {
			s.refusals = map[facts.CallKey]*block.Refusal{}
		}
		for _, e := range r.Copies {
			s.refusals[e.CallKey] = r
		}
	}
	stock.refusals = nil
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
			kind := s.refusals[e.CallKey].Guard.Kind
			after := reach(p, kind)
			if policy.IsOwn(kind) {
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
func load(ctx context.Context, store *queries.Store, p *policy.Policy, lot []session) error {
	var spans, spawned []queries.Span
	for _, s := range lot {
		spans = append(spans, s.wanted...)
	}
	stretch, err := store.Stretch(ctx, spans)
	if err != nil {
		return err
	}
	for i := range lot {
		lot[i].Stretch = stretch.Of(lot[i].Copies)
		spawned = append(spawned, lot[i].spawnedSpans(*p.Window)...)
	}
	stretch, err = store.Stretch(ctx, spawned)
	for i := range lot {
		lot[i].delegated = stretch.Of(lot[i].Copies)
	}
	return err
}

// spawnedSpans covers the subagents that may have been spawned in a window.
func (s session) spawnedSpans(window int) (spans []queries.Span) {
	for i := range s.Calls {
		c := &s.Calls[i]
		if action.Family(c.Tool) != "Agent" {
			continue
		}
		if t := spawnedBy(c, s.Copies); t != nil && slices.ContainsFunc(s.Refusals, func(e *facts.Failure) bool {
			return e.Thread != c.Thread || e.Turn < c.Turn && (c.Turn <= e.Turn+window || slices.ContainsFunc(s.Copies, func(t *facts.Copy) bool { return t.Branched }))
		}) {
			spans = append(spans, queries.Span{Thread: t.ID, First: 1, Last: t.Turns})
		}
	}
	return spans
}

// spawnedBy returns the fullest copy of the subagent that a call started, or nil.
func spawnedBy(c *facts.Exchange, threads []*facts.Copy) (best *facts.Copy) {
	for _, t := range threads {
		if (t.SpawnID == c.ToolUseID || c.AgentID != "" && t.AgentID == c.AgentID) && (best == nil || t.Turns > best.Turns) {
			best = t
		}
	}
	return best
}
