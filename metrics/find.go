package metrics

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

const (
	recoveryTurns = 5    // the window of a block_recovery_cost event
	lotSize       = 2000 // blocks whose windows are in memory together
)

// failure is a call that came back as an error, in every file that has it.
type failure struct {
	id       string
	copies   []*queries.Error
	guard    *policy.Guard  // nil if none claims it
	evidence *queries.Error // the copy that shows which
}

func (f *failure) isBlock() bool { return f.guard != nil && f.guard.Kind != policy.None }

// callID tells calls apart even where a gateway reuses their ids.
func callID(messageID, toolUseID string) string {
	sum := sha256.Sum256([]byte(messageID + "\x00" + toolUseID))
	return hex.EncodeToString(sum[:5])
}

func refusalOf(e *queries.Error) policy.Refusal {
	return policy.Refusal{Tool: e.Tool, Version: e.Version, Text: e.Text, Denial: e.Denial, Listed: e.Listed}
}

func (j *judge) findBlocks(ctx context.Context) error {
	failures := j.classify(j.errors)
	if j.errors = nil; j.Unclaimed {
		j.report.Unclaimed = cluster(failures)
	}
	j.noteHandbacks()

	var blocks, others []*failure
	for _, f := range failures {
		if f.isBlock() {
			blocks = append(blocks, f)
			for _, e := range f.copies {
				j.refused[e.CallKey] = true
			}
		} else if len(j.logs) > 0 { // an audit row may be of an ordinary error
			others = append(others, f)
		}
	}
	// Threads are stored in the order of their ids, so each lot is in a few row groups.
	slices.SortStableFunc(blocks, func(a, b *failure) int { return cmp.Compare(a.copies[0].Thread, b.copies[0].Thread) })
	for lot := range slices.Chunk(blocks, lotSize) {
		if err := j.examine(ctx, lot); err != nil {
			return err
		}
	}
	slices.SortFunc(j.cases, func(a, b *blockCase) int {
		return cmp.Or(a.refusal.Time.Compare(b.refusal.Time), cmp.Compare(a.thread.Path, b.thread.Path),
			cmp.Compare(a.refusal.Line, b.refusal.Line), cmp.Compare(a.id, b.id))
	})
	if err := j.correlate(ctx, others); err != nil {
		return err
	}

	j.cases = slices.DeleteFunc(j.cases, func(c *blockCase) bool {
		return !j.inPeriod(c.refusal.Time) || len(j.Guards) > 0 && !c.guard.IsAnyOf(j.Guards)
	})
	for _, c := range j.cases {
		j.report.Blocks = append(j.report.Blocks, c.Block)
	}
	return nil
}

// examine takes from the windows of some blocks all that the report needs, and
// then lets their turns go.
func (j *judge) examine(ctx context.Context, blocks []*failure) error {
	var spans []queries.Span
	for _, f := range blocks {
		for _, e := range f.copies {
			spans = append(spans, j.spans(j.threads[e.Thread], e.Turn, j.reach(f.guard)+1)...)
		}
	}
	if err := j.load(ctx, spans); err != nil {
		return err
	}
	j.analyse(blocks)
	cases := make([]*blockCase, len(blocks))
	for i, f := range blocks {
		c := j.choose(f)
		c.Block, c.observed = j.describe(c), j.observeAll(c)
		cases[i] = c
	}
	j.cases = append(j.cases, cases...)
	if err := j.findDelegated(ctx, cases); err != nil || j.News { // findNews looks at the windows again
		return err
	}
	for _, c := range cases {
		c.call, c.window = nil, nil
	}
	clear(j.turns)
	return nil
}

// classify groups the copies of each error and finds its guard. Copies differ in
// what they show: a stream lists denials that a native file does not mark.
func (j *judge) classify(errs []*queries.Error) (failures []*failure) {
	strength := func(g *policy.Guard) int {
		switch {
		case g == nil:
			return 0
		case g.Kind == policy.None:
			return 1
		case g.Kind == policy.Unknown:
			return 2
		}
		return 3
	}
	slices.SortFunc(errs, func(a, b *queries.Error) int {
		return cmp.Or(preferFile(j.threads[a.Thread], j.threads[b.Thread]), cmp.Compare(a.Call, b.Call))
	})
	byID := map[string]*failure{}
	for _, e := range errs {
		id := callID(e.MessageID, e.ToolUseID)
		f := byID[id]
		if f == nil {
			f = &failure{id: id, evidence: e}
			byID[id], failures = f, append(failures, f)
		}
		f.copies = append(f.copies, e)
		if g := j.policy.Classify(refusalOf(e)); strength(g) > strength(f.guard) {
			f.guard, f.evidence = g, e
		}
	}
	return failures
}

// reach returns how many turns after a block of g anything looks at.
func (j *judge) reach(g *policy.Guard) int {
	n := *j.policy.Window
	if g.Kind.IsMiddleware() {
		n = max(n, recoveryTurns)
	}
	for i := range j.policy.Rules {
		n = max(n, policy.Value(j.policy.Rules[i].Within, 0))
	}
	return n
}

// choose picks the copy of a block that is reported.
func (j *judge) choose(f *failure) *blockCase {
	var best *blockCase
	for _, e := range f.copies { // in the order of preferFile, so the first of equals stays
		c := j.newCase(f, e)
		if best == nil || cmp.Or(
			// A side question's file replays its parent, and is no continuation of it.
			compareBool(c.thread.AgentID == "", best.thread.AgentID == ""),
			cmp.Compare(len(c.window.reads(nil)), len(best.window.reads(nil))),
			cmp.Compare(c.later, best.later),
		) > 0 {
			best = c
		}
	}
	return best
}

// preferFile orders the copies of a thread by what does not depend on when they were ingested.
func preferFile(a, b *thread) int {
	if a == b {
		return 0
	}
	return cmp.Or(compareBool(a.Format == facts.FormatStream, b.Format == facts.FormatStream),
		cmp.Compare(a.Path, b.Path), cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.ID, b.ID))
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// directions returns the next_action and doc of a refusal. A hook's words may
// come before the object that has them.
func directions(text string) (nextAction, doc string) {
	if !strings.Contains(text, `"next_action"`) && !strings.Contains(text, `"doc"`) {
		return "", ""
	}
	for ; strings.Contains(text, "{"); text = text[1:] {
		text = text[strings.IndexByte(text, '{'):]
		if fields := policy.Fields(text); len(fields) > 0 {
			return words.Clip(fields["next_action"], 100), words.Clip(fields["doc"], 100)
		}
	}
	return "", ""
}
