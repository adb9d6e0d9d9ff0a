package metrics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
)

// judgedSession is all that the report needs of one session or more, once their turns are let go.
type judgedSession struct {
	blocks     []*judgedBlock
	episodes   []*Episode
	spent      episode.Cost // in all of them
	spentOn    map[causeKey]episode.Cost
	lost       []Diagnostic
	unanalysed []Diagnostic
}

// judgedBlock is a block, and what else is known of it.
type judgedBlock struct {
	*Block
	checked  verdict.Checked
	shown    bool   // it fits the filters
	hook     string // the event of the hook that refused it, if one did
	unasked  bool
	needs    []advice.Need
	failedAt map[string]place
}

// place is a line of a transcript.
type place struct {
	file string
	line int
	time time.Time
}

func describeSession(s session, branches []*timeline.Branch, chosen []*candidate, p *policy.Policy, opts Options) (out judgedSession) {
	slices.SortStableFunc(chosen, func(a, b *candidate) int {
		return cmp.Or(a.Error.Time.Compare(b.Error.Time), a.Error.Line-b.Error.Line)
	})
	d := describer{
		policy: p, opts: opts, reader: s.reader, copies: s.Copies, subagents: timeline.Build(timeline.Session{Copies: s.Copies, Stretch: s.delegated}, 0),
		stories: opts.Stories || opts.StoryOf != "" && slices.ContainsFunc(chosen, func(c *candidate) bool {
			return strings.HasPrefix(c.ID, opts.StoryOf) || c.Error.ToolUseID == opts.StoryOf
		}),
	}
	var checks checkLists
	var firsts []*candidate // of each episode, the earliest block that is reported with it
	members := map[string][]*judgedBlock{}
	for _, c := range chosen {
		c.Checks = checks.shared(c.Checks)
		b := d.judgedBlock(c)
		out.blocks, out.lost = append(out.blocks, b), append(out.lost, lostCalls(c, p, opts)...)
		if b.Episode == nil {
			continue
		}
		if members[*b.Episode] = append(members[*b.Episode], b); len(members[*b.Episode]) == 1 {
			firsts = append(firsts, c)
		}
	}

	all, byCause := episode.Ledger{}, map[causeKey]episode.Ledger{}
	out.spentOn = map[causeKey]episode.Cost{}
	for _, c := range firsts {
		e := d.episode(c, members[c.Episode.Blocks[0].ID])
		if len(e.Blocks) == 0 {
			continue
		}
		if byCause[e.key()] == nil {
			byCause[e.key()] = episode.Ledger{}
		}
		own := byCause[e.key()].Add(p, c.Episode)
		out.spent, out.spentOn[e.key()] = out.spent.Plus(all.Add(p, c.Episode)), out.spentOn[e.key()].Plus(own)
		total := totalOf(own)
		e.OwnTurns, e.OwnSeconds, e.OwnUSD = total.Turns, total.Seconds, total.USD
		out.episodes = append(out.episodes, e)
	}
	for _, c := range timeline.Unanalysed(branches) {
		out.unanalysed = append(out.unanalysed, unanalysed(c.Turn.Copy, &c.Call, string(c.Does().Exceeded), opts))
	}
	return out
}

// A report holds all of its blocks at once, and much of each is the same as of many others.

func shared(text string) string { return unique.Make(text).Value() }

// checkLists has the first few different lists of checks in a session.
type checkLists [][]Check

func (seen *checkLists) shared(checks []Check) []Check {
	if i := slices.IndexFunc(*seen, func(other []Check) bool { return slices.Equal(checks, other) }); i >= 0 {
		return (*seen)[i]
	}
	checks = slices.Clip(slices.Clone(checks))
	for i := range checks {
		checks[i].Why = shared(checks[i].Why)
	}
	if len(*seen) < 16 {
		*seen = append(*seen, checks)
	}
	return checks
}

func unanalysed(t *facts.Copy, c *facts.Call, why string, opts Options) Diagnostic {
	return Diagnostic{opts.display(t.Path), c.Line, fmt.Sprintf("this command could not be analysed in full, since %s", why)}
}

// lostCalls finds the results in a judged window that have no call. That could have been a read.
func lostCalls(c *candidate, p *policy.Policy, opts Options) (lost []Diagnostic) {
	for _, t := range c.Branch.Turns[c.At:min(len(c.Branch.Turns), c.At+*p.Window+1)] {
		if t.LostCall > c.Error.Line && len(c.Checks) > 0 {
			lost = append(lost, Diagnostic{opts.display(t.Copy.Path), t.LostCall, "the call of this result is missing"})
		}
	}
	return lost
}

// merge puts sessions together, oldest block first.
func merge(sessions []judgedSession) (all judgedSession) {
	all.spentOn = map[causeKey]episode.Cost{}
	for _, s := range sessions {
		all.spent = all.spent.Plus(s.spent)
		for key, cost := range s.spentOn {
			all.spentOn[key] = all.spentOn[key].Plus(cost)
		}
		all.blocks, all.episodes = append(all.blocks, s.blocks...), append(all.episodes, s.episodes...)
		all.lost, all.unanalysed = append(all.lost, s.lost...), append(all.unanalysed, s.unanalysed...)
	}
	var never time.Time
	slices.SortFunc(all.blocks, func(a, b *judgedBlock) int {
		return cmp.Or(policy.Value(a.Time, never).Compare(policy.Value(b.Time, never)), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(all.episodes, func(a, b *Episode) int {
		return cmp.Or(policy.Value(a.Time, never).Compare(policy.Value(b.Time, never)), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.ID, b.ID))
	})
	return all
}

// shown returns the blocks that fit the filters.
func (s judgedSession) shown() []*judgedBlock {
	return slices.DeleteFunc(slices.Clone(s.blocks), func(b *judgedBlock) bool { return !b.shown })
}
