package measure

import (
	"cmp"
	"fmt"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// finished is whether each session ran to its end. Its last run decides, so a job that was resumed
// after an error, and then finished, gets only a warning.
var finished = Measure{
	Unit:      Sessions,
	Criterion: func(Rule) string { return "the run ends by itself, with no error and at no limit" },
	Survey: func(r Rule, e Evidence) *Result {
		result := &Result{}
		for _, s := range e.Sessions {
			f, found := unfinished(r, e.Endings[s.ID], e.DeadServerCalls[s.ID])
			switch {
			case found && f.InDoubt && !policy.Value(r.Policy.WholeRuns, false):
			case found:
				result.Judged++
				result.Findings = append(result.Findings, f)
			case s.isRun() && !s.isCut():
				result.Judged++
			}
		}
		return result
	},
}

// unfinished returns the worst that can be said of how a session ended.
func unfinished(r Rule, endings []queries.RunEnding, deadServer *queries.DeadServerCall) (f Finding, found bool) {
	var worst queries.RunEnding
	if len(endings) > 0 {
		worst = slices.MinFunc(endings, func(a, b queries.RunEnding) int {
			return cmp.Or(cmp.Compare(rankOf(a), rankOf(b)), a.Time.Compare(b.Time), a.Line-b.Line)
		})
	}
	f = Finding{Level: r.Level, Thread: worst.Thread, Line: worst.Line, Time: worst.Time, Message: tell(worst.Ending).String()}
	isCompleted := func(e queries.RunEnding) bool { return e.Ending == facts.Completed }
	switch rank := rankOf(worst); {
	case rank <= vagueError:
	case deadServer != nil:
		f = Finding{Level: r.Level, InDoubt: !deadServer.Sure, Call: &deadServer.Call, Message: tellDeadServer(deadServer)}
	case rank == brokeOff && !slices.ContainsFunc(endings, isCompleted):
		f.InDoubt = true
	case rank == overcome:
		f.Level = policy.Warn
		f.Message = tell(worst.Ending).what + ", and the session went on afterwards"
	default:
		return Finding{}, false
	}
	return f, true
}

// endingRank orders what the copies of a session say of its runs, worst first.
type endingRank int

const (
	namedError endingRank = iota
	vagueError
	brokeOff
	overcome // an earlier run ended badly
	endedWell
)

func rankOf(e queries.RunEnding) endingRank {
	switch {
	case e.Ending == "" || e.Ending == facts.Completed:
		return endedWell
	case e.WentOn:
		return overcome
	case e.Ending == queries.BrokeOff:
		return brokeOff
	case e.Ending == facts.OtherError:
		return vagueError
	}
	return namedError
}

func tellDeadServer(c *queries.DeadServerCall) string {
	format := "the job called %s, whose MCP server had failed to start; check that server's command and credentials"
	if !c.Sure {
		format = "the job called %s, which was not there; check that its MCP server started"
	}
	return fmt.Sprintf(format, call.PublicName(c.Tool))
}

// endingWords says what happened to a job, and what its owner can do.
type endingWords struct{ what, next string }

func (w endingWords) String() string { return w.what + "; " + w.next }

func tell(ending facts.RunEnding) endingWords {
	return cmp.Or(badEndings[ending], badEndings[facts.OtherError])
}

var badEndings = map[facts.RunEnding]endingWords{
	facts.APIError:       {"the run died of an API error", "see the error at the end of its transcript, and run it again"},
	facts.MaxTurns:       {"the run used up its turns before it was done", "raise --max-turns, or give it less to do"},
	facts.MaxBudget:      {"the run used up its budget before it was done", "raise --max-budget-usd, or give it less to do"},
	facts.HookHalted:     {"a hook halted the run", "see that hook's reason in the transcript"},
	facts.HookDeferred:   {"a hook deferred a call, which ended the run", "resume the session, or have the hook decide"},
	facts.StopOverridden: {"a Stop hook objected until the CLI overrode it", "see what it asks for, and why the agent could not do that"},
	facts.OtherError:     {"the run ended in an error", "see the last record of its transcript"},
	queries.BrokeOff:     {"the transcript stops in the middle of the work", "see whether the job was killed or interrupted"},
}
