package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/choose"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Session is all that the report needs of one session or more.
type Session struct {
	Blocks     []*Block
	Episodes   []Episode
	Spent      episode.Cost // in all of them
	SpentOn    map[report.CauseKey]episode.Cost
	Lost       []report.Diagnostic
	Unanalysed []report.Diagnostic
}

// Block is a block, and what else is known of it.
type Block struct {
	*report.Block
	Checked  verdict.Checked
	Shown    bool   // it fits the filters
	Hook     string // the event of the hook that refused it, if one did
	Request  advice.Request
	FailedAt map[string]Place // by rule
}

// Episode is an episode, and what it teaches.
type Episode struct {
	*report.Episode
	Lesson advice.Lesson
	Own    episode.Cost // of the turns that no earlier episode of its cause had
}

// Place is a line of a transcript.
type Place struct {
	File string
	Line int
	Time time.Time
}

// Session describes the chosen blocks of a session, and their episodes.
func (d Describer) Session(chosen []*choose.Candidate) (out Session) {
	slices.SortStableFunc(chosen, func(a, b *choose.Candidate) int {
		return cmp.Or(a.Error.Time.Compare(b.Error.Time), a.Error.Line-b.Error.Line)
	})
	d.stories = d.Detail.Stories || d.Detail.StoryOf != "" && slices.ContainsFunc(chosen, func(c *choose.Candidate) bool {
		return strings.HasPrefix(c.ID, d.Detail.StoryOf) || c.Error.ToolUseID == d.Detail.StoryOf
	})
	var checks checkLists
	var firsts []*choose.Candidate // of each episode, the earliest block that is reported with it
	members := map[string][]*Block{}
	for _, c := range chosen {
		c.Checks = checks.shared(c.Checks)
		b := d.judgedBlock(c)
		out.Blocks = append(out.Blocks, b)
		out.Lost = append(out.Lost, d.lostCalls(c)...)
		out.Unanalysed = append(out.Unanalysed, d.unanalysed(c)...)
		if b.Episode == nil {
			continue
		}
		members[*b.Episode] = append(members[*b.Episode], b)
		if len(members[*b.Episode]) == 1 {
			firsts = append(firsts, c)
		}
	}

	all, byCause := episode.Ledger{}, map[report.CauseKey]episode.Ledger{}
	out.SpentOn = map[report.CauseKey]episode.Cost{}
	for _, c := range firsts {
		e := d.episode(c, members[c.Episode.Blocks[0].ID])
		if len(e.Blocks) == 0 {
			continue
		}
		if byCause[e.CauseKey()] == nil {
			byCause[e.CauseKey()] = episode.Ledger{}
		}
		own := byCause[e.CauseKey()].Add(d.Policy, c.Episode)
		out.Spent = out.Spent.Plus(all.Add(d.Policy, c.Episode))
		out.SpentOn[e.CauseKey()] = out.SpentOn[e.CauseKey()].Plus(own)
		total := own.Total()
		e.OwnTurns, e.OwnSeconds, e.OwnUSD = total.Turns, total.Seconds, total.USD
		out.Episodes = append(out.Episodes, Episode{e, advice.LessonOf(d.Policy, c.Episode), own})
	}
	return out
}

// A report holds all of its blocks at once, and much of each is the same as of many others.

func shared(text string) string { return unique.Make(text).Value() }

// checkLists has the first few different lists of checks in a session.
type checkLists [][]report.Check

func (seen *checkLists) shared(checks []report.Check) []report.Check {
	if i := slices.IndexFunc(*seen, func(other []report.Check) bool { return slices.Equal(checks, other) }); i >= 0 {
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

// Unanalysed is the diagnostic of a command that is past a limit.
func Unanalysed(file string, line int, why shell.Limit) report.Diagnostic {
	return report.Diagnostic{File: file, Line: line, Message: fmt.Sprintf("this command could not be analysed in full, since %s", why)}
}

// unanalysed finds the commands past a limit that could have broken a rule on a block: its own, and those in its
// window and within the horizon of its episode.
func (d Describer) unanalysed(c *choose.Candidate) (found []report.Diagnostic) {
	note := func(c *timeline.Call) {
		if limit := c.Does().Exceeded; limit != "" {
			found = append(found, Unanalysed(d.View.Path(c.Turn.ThreadCopy.Path), c.Line, limit))
		}
	}
	last := c.At + d.Policy.Reach(c.Claim.Guard.Kind)
	if c.Episode != nil {
		last = max(last, min(c.Episode.Reach(), c.At+episode.Horizon))
	}
	note(c.Call)
	for _, t := range c.Branch.Turns[c.At+1 : min(last+1, len(c.Branch.Turns))] {
		for _, later := range t.Calls {
			note(later)
		}
	}
	return found
}

// lostCalls finds the results in a judged window that have no call. That could have been a read.
func (d Describer) lostCalls(c *choose.Candidate) (lost []report.Diagnostic) {
	for _, t := range c.Branch.Turns[c.At:min(len(c.Branch.Turns), c.At+*d.Policy.Window+1)] {
		if t.LostCall > c.Error.Line && len(c.Checks) > 0 {
			const message = "the call of this result is missing"
			lost = append(lost, report.Diagnostic{File: d.View.Path(t.ThreadCopy.Path), Line: t.LostCall, Message: message})
		}
	}
	return lost
}

// Merge puts sessions together, oldest block first.
func Merge(sessions []Session) (all Session) {
	all.SpentOn = map[report.CauseKey]episode.Cost{}
	for _, s := range sessions {
		all.Spent = all.Spent.Plus(s.Spent)
		for key, cost := range s.SpentOn {
			all.SpentOn[key] = all.SpentOn[key].Plus(cost)
		}
		all.Blocks = append(all.Blocks, s.Blocks...)
		all.Episodes = append(all.Episodes, s.Episodes...)
		all.Lost = append(all.Lost, s.Lost...)
		all.Unanalysed = append(all.Unanalysed, s.Unanalysed...)
	}
	slices.SortFunc(all.Blocks, func(a, b *Block) int {
		return cmp.Or(compareTimes(a.Time, b.Time), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(all.Episodes, func(a, b Episode) int {
		return cmp.Or(compareTimes(a.Time, b.Time), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.ID, b.ID))
	})
	return all
}

// Shown returns the blocks that fit the filters.
func (s Session) Shown() []*Block {
	return slices.DeleteFunc(slices.Clone(s.Blocks), func(b *Block) bool { return !b.Shown })
}

// compareTimes puts an unknown time first.
func compareTimes(a, b *time.Time) int {
	return policy.Value(a, time.Time{}).Compare(policy.Value(b, time.Time{}))
}
