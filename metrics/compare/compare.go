// Package compare says whether things went better after a change than before it. Two reports go in,
// or one and a time, and a Comparison comes out.
package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/collect"
	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// Comparison says whether blocks went better after a change than before it.
type Comparison struct {
	Schema  int          `json:"schema"`
	Verdict Trend        `json:"verdict"`
	Before  Side         `json:"before"`
	After   Side         `json:"after"`
	Rules   []Change     `json:"rules"`
	Guards  []Change     `json:"guards"`  // a block fails if it breaks any rule
	Overall *RateChange  `json:"overall"` // nil where the turns of a side are unknown
	Causes  []RateChange `json:"causes"`
	Bill    []BillChange `json:"bill"`
	Notes   []string     `json:"notes"` // what else changed

	ofBlocks Trend // the verdict without the bill
}

// Trend is the answer of a comparison.
type Trend string

// The trends.
const (
	Better Trend = "better"
	Worse  Trend = "worse"
	TooFew Trend = "too few blocks to tell"
)

// Side is one of the two things compared.
type Side struct {
	Name     string `json:"name"`
	Sessions int    `json:"sessions"` // with a judged block
	Blocks   int    `json:"blocks"`   // judged
	Turns    int    `json:"turns"`
}

// Interval is an estimate with its 95% interval.
type Interval = stats.Interval

// Sample is the blocks of one side that a rule judged, or that a guard made.
type Sample struct {
	Judged       int       `json:"judged"`
	Failed       int       `json:"failed"`
	Rate         *Interval `json:"rate"`
	RereadTokens *float64  `json:"reread_tokens_per_block"`

	worth  float64 // in independent blocks
	tokens *Interval
}

// Change compares the two sides for one rule or guard.
type Change struct {
	Name    string    `json:"name"`
	Verdict Trend     `json:"verdict"`
	Before  Sample    `json:"before"`
	After   Sample    `json:"after"`
	Rate    *Interval `json:"rate_change"`
	Tokens  *Interval `json:"reread_tokens_change"` // per block; nil with fewer than two sessions a side
	Needed  *int      `json:"blocks_needed"`        // a side, to confirm the difference seen
}

// Blocks compares two sets of judged blocks.
func Blocks(beforeName string, before []*report.Block, afterName string, after []*report.Block) *Comparison {
	c := &Comparison{
		Schema: 1, Verdict: TooFew, ofBlocks: TooFew,
		Rules: []Change{}, Guards: []Change{}, Causes: []RateChange{}, Bill: []BillChange{}, Notes: []string{},
	}
	if open := stats.Count(before, isUndecided) + stats.Count(after, isUndecided); open > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("blocks whose run was cut off before they were decided are left out: %d", open))
	}
	unjudged := func(b *report.Block) bool { return len(b.JudgedRules) == 0 || isUndecided(b) }
	before, after = slices.DeleteFunc(slices.Clone(before), unjudged), slices.DeleteFunc(slices.Clone(after), unjudged)
	sessionOf := func(b *report.Block) []string { return []string{b.SessionID} }
	c.Before = Side{Name: beforeName, Sessions: len(distinctOf(before, sessionOf)), Blocks: len(before)}
	c.After = Side{Name: afterName, Sessions: len(distinctOf(after, sessionOf)), Blocks: len(after)}

	both := slices.Concat(before, after)
	for _, rule := range distinctOf(both, func(b *report.Block) []string { return b.JudgedRules }) {
		c.Rules = append(c.Rules, change(rule, before, after, func(b *report.Block) (bool, bool) {
			failed := slices.Contains(b.FailedRules, rule) || slices.Contains(b.WarnedRules, rule)
			return failed || slices.Contains(b.JudgedRules, rule) && b.Window != report.WindowOpen && !slices.Contains(b.OpenRules, rule), failed
		}))
	}
	for _, guard := range distinctOf(both, func(b *report.Block) []string { return []string{string(b.Guard)} }) {
		c.Guards = append(c.Guards, change(guard, before, after, func(b *report.Block) (bool, bool) {
			return string(b.Guard) == guard, len(b.FailedRules) > 0
		}))
	}
	for _, row := range slices.Concat(c.Rules, c.Guards) {
		c.weigh(row.Verdict)
	}

	note := func(what string, order func(a, b string) int, of func(*report.Block) []string) {
		was, is := distinctOf(before, of), distinctOf(after, of)
		slices.SortStableFunc(was, order)
		slices.SortStableFunc(is, order)
		if len(was) > 0 && len(is) > 0 && !slices.Equal(was, is) {
			c.Notes = append(c.Notes, fmt.Sprintf("the %s changed too, from %s to %s", what, strings.Join(was, ", "), strings.Join(is, ", ")))
		}
	}
	note("model", strings.Compare, func(b *report.Block) []string { return []string{b.Model} })
	note("CLI version", policy.CompareVersions, func(b *report.Block) []string { return []string{b.Version} })
	return c
}

// isUndecided reports whether b has not failed, and still could.
func isUndecided(b *report.Block) bool {
	return len(b.FailedRules) == 0 && len(b.JudgedRules) > 0 && (b.Window == report.WindowOpen || len(b.OpenRules) > 0 && b.Standing == report.NotExercised)
}

// weigh takes the verdict of one row on blocks into that of the whole.
func (c *Comparison) weigh(row Trend) {
	c.ofBlocks = c.ofBlocks.with(row)
	c.Verdict = c.Verdict.with(row)
}

// with returns the trend of two things together. Worse anywhere is worse.
func (t Trend) with(other Trend) Trend {
	if other == TooFew || t == Worse {
		return t
	}
	return other
}

// Reports is Blocks, and also compares how often each cause refuses, and what that costs.
func Reports(beforeName string, before *report.Report, afterName string, after *report.Report) *Comparison {
	c := Blocks(beforeName, before.Blocks, afterName, after.Blocks)
	if before.Episodes == nil || after.Episodes == nil {
		c.Notes = append(c.Notes, "a report that was saved without episodes cannot be compared by cause; save it again")
		return c
	}
	sideOf := func(r *report.Report) history {
		return history{
			blocks: r.Blocks, episodes: r.Episodes, bill: r.Bill,
			extent:  queries.Extent{Turns: r.Inputs.Turns, Sessions: r.Inputs.Sessions},
			partial: r.Inputs.CutRuns+r.Inputs.LostRecords > 0,
		}
	}
	if before.Bill == nil || after.Bill == nil {
		c.Notes = append(c.Notes, "a report that was saved without a bill cannot be compared by it; save it again")
	}
	c.addRates(sideOf(before), sideOf(after))
	return c
}

// At compares the blocks of r before a time with those from then on. extents has the size of each side.
// The bill is compared if r was made with that time as its split.
func At(r *report.Report, at time.Time, extents [2]queries.Extent) *Comparison {
	var before, after []*report.Block
	for _, b := range r.Blocks {
		switch {
		case b.Time == nil:
		case b.Time.Before(at):
			before = append(before, b)
		default:
			after = append(after, b)
		}
	}
	when := at.Format("2006-01-02 15:04 MST")
	c := Blocks("before "+when, before, "from "+when, after)
	sides := [2]history{
		{blocks: before, bill: r.BillBefore, extent: extents[0]},
		{blocks: after, bill: r.BillAfter, extent: extents[1]},
	}
	for _, e := range r.Episodes {
		if e.Time != nil && e.Time.Before(at) {
			sides[0].episodes = append(sides[0].episodes, e)
		} else if e.Time != nil {
			sides[1].episodes = append(sides[1].episodes, e)
		}
	}
	c.addRates(sides[0], sides[1])
	if undated := len(r.Blocks) - len(before) - len(after); undated > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("blocks with no time are on neither side: %d", undated))
	}
	return c
}

func change(name string, before, after []*report.Block, judge func(*report.Block) (judged, failed bool)) Change {
	c := Change{Name: name, Verdict: TooFew, Before: sample(before, judge), After: sample(after, judge)}
	was, is := c.Before, c.After
	if was.Rate == nil || is.Rate == nil {
		return c
	}
	if was.tokens != nil && is.tokens != nil {
		c.Tokens = new(stats.Change(*was.tokens, *is.tokens))
	}
	c.Rate = new(stats.Change(*was.Rate, *is.Rate))
	switch {
	case c.Rate.High < 0:
		c.Verdict = Better
	case c.Rate.Low > 0:
		c.Verdict = Worse
	case c.Rate.Value != 0:
		clustering := float64(was.Judged+is.Judged) / (was.worth + is.worth)
		needed := int(math.Ceil(stats.Needed(was.Rate.Value, is.Rate.Value) * clustering))
		c.Needed = new(max(needed, min(was.Judged, is.Judged)+1))
	}
	return c
}

func sample(blocks []*report.Block, judge func(*report.Block) (judged, failed bool)) (s Sample) {
	failures, tokens := map[string]*stats.Session{}, map[string]*stats.Session{}
	for _, b := range blocks {
		judged, failed := judge(b)
		if !judged {
			continue
		}
		f, t := collect.At(failures, b.SessionID), collect.At(tokens, b.SessionID)
		s.Judged, f.Blocks, t.Blocks, t.Sum = s.Judged+1, f.Blocks+1, t.Blocks+1, t.Sum+float64(b.OwnRereadTokens)
		if failed {
			s.Failed, f.Sum = s.Failed+1, f.Sum+1
		}
	}
	if s.Judged == 0 {
		return s
	}
	anyOrder := func(_, _ stats.Session) int { return 0 }
	rate, worth := stats.Rate(collect.Sorted(failures, anyOrder))
	mean, ok := stats.Mean(collect.Sorted(tokens, anyOrder))
	s.Rate, s.worth, s.RereadTokens = &rate, worth, &mean.Value
	if ok {
		s.tokens = &mean
	}
	return s
}

func distinctOf(blocks []*report.Block, of func(*report.Block) []string) []string {
	seen := map[string]bool{}
	for _, b := range blocks {
		for _, value := range of(b) {
			seen[value] = true
		}
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}
