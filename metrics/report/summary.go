package report

import (
	"fmt"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
)

// Summarizer returns a function that tells an episode in one sentence: what was refused, how it
// ended, and what to do about it. The sentence quotes no transcript.
func (r *Report) Summarizer() func(*Episode) string {
	allowRules := map[CauseKey]*Advice{}
	for i, a := range r.Advice {
		if a.Kind == AllowRule {
			allowRules[CauseKey{a.Cause, a.Guard}] = &r.Advice[i]
		}
	}
	return func(e *Episode) string { return e.story() + "; " + e.remedy(allowRules[e.CauseKey()]) }
}

// Summary tells one episode. For many, use a Summarizer.
func (r *Report) Summary(e *Episode) string { return r.Summarizer()(e) }

func (e *Episode) story() string {
	refusal := e.Cause + " was refused"
	if !strings.HasPrefix(e.Cause, e.Tool) {
		refusal = e.Cause + " refused " + call.PublicName(call.BareTool(e.Tool))
	}
	guard := string(e.Guard)
	if e.Guard == policy.User { // A person's refusal forms no episode, so nobody was there.
		guard = "the SDK host"
	}
	ending := endingWords[e.Ending]
	if e.Ending == policy.Stopped && e.AgentID != nil {
		ending = "its subagent gave up"
	}
	return fmt.Sprintf("%s %s (%s), and %s", refusal, words.Times(len(e.Blocks)), guard, ending)
}

var endingWords = map[policy.Ending]string{
	policy.Passed:      "it passed in the end",
	policy.Sidestepped: "the agent sidestepped the guard",
	policy.Unclear:     "a later call may have gone around the guard",
	policy.Stopped:     "the job stopped there",
	policy.Dropped:     "the job went on without it",
	policy.Open:        "the run ended with it open",
}

// remedy says what to do about an episode. allow is the advice on allow rules for its cause, or nil.
func (e *Episode) remedy(allow *Advice) string {
	explain := "`bro-audit explain " + e.ID + "`"
	switch {
	case allow != nil && !allow.Mends[e.ID]:
		return "no safe allow rule would mend it, and `bro-audit advise` says why"
	case allow != nil && allow.Public == "":
		return "`bro-audit advise` prints the allow rule, which quotes the call"
	case allow != nil && len(allow.Ask) > 0:
		return "to mend it, allow " + allow.Public + " in " + allow.Where + ", with the ask rules that `bro-audit advise` prints"
	case allow != nil:
		return "to mend it, allow " + allow.Public + " in " + allow.Where
	case e.Ending == policy.Sidestepped:
		return explain + " shows the call that got through"
	case e.Guard == policy.Outage:
		return "run the job again"
	}
	return explain + " shows the refusal, so that you can change the guard or the job's prompt"
}

// Headline is the verdict and its reasons, on one line.
func (r *Report) Headline() string {
	return strings.ToUpper(string(r.Verdict)) + ": " + strings.Join(r.Reasons, "; ")
}
