package measure

import (
	"fmt"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file has what the measures of a window share, and what those of an episode do.

// ofWindow makes a measure of the window of each block that a rule applies to.
func ofWindow(keys []string, criterion func(Rule) string, observe func(Rule, block.Window, Subject) *Observation) Measure {
	return Measure{
		Unit: Blocks, Keys: append(keys, "after", "within", "max"), Criterion: criterion,
		Observe: func(r Rule, s Subject) *Observation {
			if !r.Judges(s.Guard) {
				return nil
			}
			return observe(r, s.Window(r.Size()), s)
		},
	}
}

// counted holds some calls against the rule's limit.
func counted(r Rule, w block.Window, steps []block.Step, thing string) *Observation {
	why := fmt.Sprintf("%s in %s; at most %d allowed", words.Count(len(steps), thing), words.Count(len(w.Turns), "turn"), r.limit())
	o := &Observation{State: w.State, Why: why}
	if len(steps) > r.limit() {
		o.Broken, o.At = true, steps[r.limit()].At
	}
	return o
}

// doubted puts an observation of some sure calls in doubt, if the others that may count would break the rule.
func doubted(r Rule, o *Observation, sure int, doubts []Doubt) *Observation {
	if !o.Broken && sure+len(doubts) > r.limit() {
		o.Doubt = &doubts[0]
		o.Why = doubts[0].Link
	}
	return o
}

// readDoubts returns the calls in a window that may have read the rule's sets.
func readDoubts(r Rule, w block.Window) (doubts []Doubt) {
	for _, read := range w.Doubts(r.Sets...) {
		link := fmt.Sprintf("the call in turn %d may be a read: %s", read.At-w.At, read.Link)
		doubts = append(doubts, Doubt{Step: read.Step, Link: link, Effect: call.Effect{File: read.File, Part: -1}})
	}
	return doubts
}

// weighed holds some tokens, the last of which came with the turn at an index, against the rule's limit.
func weighed(r Rule, w block.Window, t timeline.Tokens, at int, what string) *Observation {
	return &Observation{
		Broken: t.N > r.limit(), At: at, Undecided: t.Partial, State: w.State,
		Why: fmt.Sprintf("%s tokens %s; at most %s allowed", words.Tokens(t.Value(), t.Estimated), what, words.Number(r.limit())),
	}
}

// ofEpisode makes a measure of each episode that has a block which a rule applies to.
func ofEpisode(keys []string, criterion func(Rule) string, observe func(Rule, *episode.Episode) Observation) Measure {
	return Measure{
		Unit: Episodes, Keys: append(keys, "after"), Criterion: criterion,
		Observe: func(r Rule, s Subject) *Observation {
			if !s.isFirst() || !slices.ContainsFunc(s.Episode.Blocks, func(b *block.Block) bool { return r.Judges(b.Guard) }) {
				return nil
			}
			o := observe(r, s.Episode)
			o.At, o.State = s.Episode.End(), report.WindowComplete
			switch {
			case s.Episode.Ending != policy.Open:
			case s.Branch.Interrupted:
				o.State = report.WindowInterrupted
			default:
				o.State = report.WindowOpen
			}
			return &o
		},
	}
}
