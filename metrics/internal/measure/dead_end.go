package measure

import (
	"slices"

	"bro-audit/internal/call"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// deadEnd is whether a refusal kept a job from its work. Good runs have refusals too, so it goes
// by what became of the job.
var deadEnd = excusedByExpect(ofEpisode([]string{"endings!"},
	func(Rule) string { return "no refusal keeps the job from its work" },
	func(r Rule, e *episode.Episode) Observation {
		switch ending := endingForJob(e); {
		case !slices.Contains(r.Endings, string(ending)):
			return Observation{Why: "for the job, the episode's ending is " + string(ending)}
		case ending == policy.Stopped:
			return Observation{Broken: true, Why: "the job stopped at this refusal"}
		case ending != policy.Dropped:
			return Observation{Broken: true, Why: "the episode's ending is " + string(ending)}
		case e.OnlyLooks():
			return Observation{Broken: true, Mild: true, Why: "the job went on without the refused call, which only looks at something"}
		}
		const why = "nothing shows that the job got done without the refused work; name the call that would with --expect"
		last := e.Blocks[len(e.Blocks)-1]
		return Observation{Why: why, Doubt: &Doubt{Step: block.Step{Call: last.Call, At: last.At}, Link: why, Effect: e.Aims[0]}}
	}))

func excusedByExpect(m Measure) Measure {
	m.ExcusedByExpect = true
	return m
}

// endingForJob is an episode's ending, except that a stop after which the job went on is a drop.
// A job goes on after its subagent stops, and when a resume, a person or a Stop hook sets it to work again.
func endingForJob(e *episode.Episode) policy.Ending {
	last := e.Blocks[len(e.Blocks)-1]
	if e.Ending == policy.Stopped && (last.Branch.Thread().AgentID != "" || worksAgain(last)) {
		return policy.Dropped
	}
	return e.Ending
}

// worksAgain reports whether any call succeeded soon after the agent had handed back, following a block.
func worksAgain(b *block.Block) bool {
	succeeded := func(c *timeline.Call) bool {
		return call.OutcomeOf(c.Exchange) == call.Succeeded && !episode.IsQuestion(c)
	}
	handedBack := false
	for at := b.At + 1; at < min(len(b.Branch.Turns), b.At+episode.Horizon); at++ {
		calls := b.Branch.Turns[at].Calls
		if handedBack && slices.ContainsFunc(calls, succeeded) {
			return true
		}
		handedBack = handedBack || b.Branch.EndsAt(at) || slices.ContainsFunc(calls, episode.IsQuestion)
	}
	return false
}
