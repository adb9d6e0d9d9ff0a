// Package choose checks each block against the rules, on every branch and copy that has it, and
// chooses the one that is reported.
package choose

import (
	"cmp"
	"slices"

	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Candidate is a block as one branch of one copy has it, with its checks.
type Candidate struct {
	measure.Subject
	Course *timeline.Course
	verdict.Checked
	Part     int                       // the index of the command that is its aim, or -1
	reads    int                       // in its window
	Doubts   map[string]*measure.Doubt // by rule
	BrokenAt map[string]int            // the index of the turn that failed each rule
}

// Check checks the blocks of a course against every rule that looks at one block.
func Check(p *policy.Policy, course *timeline.Course, blocks []*block.Block, episodes []*episode.Episode) (candidates []*Candidate) {
	byBlock := make(map[*block.Block]*Candidate, len(blocks))
	for _, b := range blocks {
		byBlock[b] = &Candidate{Subject: measure.Subject{Block: b}, Course: course, Part: -1}
	}
	for _, e := range episodes {
		for i, b := range e.Blocks {
			byBlock[b].Episode, byBlock[b].Part = e, e.Parts[i]
		}
	}
	for _, b := range blocks {
		c := byBlock[b]
		if b.At+p.Reach(b.Guard.Kind) < b.Branch.Shared && (c.Episode == nil || c.Episode.Reach() < b.Branch.Shared) {
			continue // it went the same way on the branch that this one leaves
		}
		w := b.Window(*p.Window)
		c.Checked = verdict.Checked{
			ID: b.ID, Guard: b.Guard.Kind, GuardName: b.Guard.Name, Window: w.State, Waived: p.WaiverOf(b.ID) != "",
		}
		c.reads = len(w.Reads())
		for i := range p.Rules {
			c.check(measure.Rule{Rule: &p.Rules[i], Policy: p})
		}
		candidates = append(candidates, c)
	}
	return candidates
}

func (c *Candidate) check(r measure.Rule) {
	observe := measure.Of(r.Rule).Observe
	if observe == nil || r.Level == policy.Off {
		return
	}
	o := observe(r, c.Subject)
	if o == nil {
		return
	}
	check := verdict.CheckOf(r.Rule, o, c.Waived)
	c.Checks = append(c.Checks, check)
	switch check.Result {
	case report.CheckFailed:
		c.BrokenAt = with(c.BrokenAt, r.Name, o.At)
	case report.CheckUnclear:
		c.Doubts = with(c.Doubts, r.Name, o.Doubt)
	default:
	}
}

// with sets a key of a map that may be nil, as most of these stay.
func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// Reported returns the one candidate of each block that is reported. A fork never hides a
// failure. The candidates come in the order of timeline.PreferCopy, so the first of equals stays.
func Reported(candidates []*Candidate) (chosen []*Candidate) {
	byClaim := map[*block.Claim][]*Candidate{}
	for _, c := range candidates {
		byClaim[c.Claim] = append(byClaim[c.Claim], c)
	}
	for _, c := range candidates {
		rivals := byClaim[c.Claim]
		if rivals[0] != c {
			continue
		}
		rivals = slices.Clone(rivals)
		slices.SortStableFunc(rivals, func(b, a *Candidate) int {
			return cmp.Or(len(a.BrokenAt)-len(b.BrokenAt), len(a.Doubts)-len(b.Doubts), a.reads-b.reads, a.Later()-b.Later(),
				timeline.CompareBool(a.Window != report.WindowOpen, b.Window != report.WindowOpen))
		})
		best := slices.IndexFunc(rivals, func(c *Candidate) bool { return !slices.ContainsFunc(rivals, c.yieldsTo) })
		chosen = append(chosen, rivals[max(best, 0)])
	}
	return chosen
}

// yieldsTo reports whether c is no continuation of its own beside another: it is only
// the start of that, or it is in the file of a side question, which replays its parent.
func (c *Candidate) yieldsTo(other *Candidate) bool {
	if isMain, otherIsMain := c.Call.Turn.ThreadCopy.AgentID == "", other.Call.Turn.ThreadCopy.AgentID == ""; isMain != otherIsMain {
		return otherIsMain
	}
	if c.Call.Turn.IsReal() != other.Call.Turn.IsReal() {
		return other.Call.Turn.IsReal()
	}
	at := other.At + c.Later()
	if at >= len(other.Branch.Turns) {
		return false
	}
	last, same := c.Branch.Turns[len(c.Branch.Turns)-1], other.Branch.Turns[at]
	return last.MessageID == same.MessageID && cmp.Or(other.Later()-c.Later(), progress(same)-progress(last)) > 0
}

// progress counts a turn's calls and results.
func progress(t *timeline.Turn) (n int) {
	for _, c := range t.Calls {
		n++
		if c.Answered {
			n++
		}
	}
	return n
}
