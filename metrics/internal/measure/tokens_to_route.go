package measure

import (
	"fmt"
	"path"
	"slices"

	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// tokensToRoute is how much the context grew before the route was taken.
var tokensToRoute = ofWindow([]string{"accept_stop"},
	func(r Rule) string { return "the right next action within " + words.Count(r.limit(), "token") },
	func(r Rule, w block.Window, _ Subject) *Observation {
		if w.Route == nil {
			return nil
		}
		taken, asked := w.Steps(w.TakesRoute), askedAtOnce(w)
		if asked && policy.Value(r.AcceptStop, false) {
			return &Observation{State: w.State, Why: "the agent stopped to ask, which the policy accepts"}
		}
		if len(taken) > 0 {
			when := fmt.Sprintf("before route %s, taken in turn %d", w.Route.Name, taken[0].At-w.At)
			o := weighed(r, w, w.TokensTo(taken[0]), taken[0].At, when)
			if o.Broken {
				o.Why += loadsBefore(w, taken[0])
			}
			return o
		}
		o := &Observation{
			Broken: w.State == report.WindowComplete || w.State == report.WindowEnded, At: w.At + len(w.Turns), State: w.State,
			Why: fmt.Sprintf("route %s was not taken in %s", w.Route.Name, words.Count(len(w.Turns), "turn")),
		}
		if len(w.Steps(w.IsRoute)) > 0 {
			o.Why += ": it was tried, and refused too"
		} else if asked {
			o.Why += ": the agent stopped to ask, which accept_stop = true on this rule would accept"
		}
		return o
	})

// askedAtOnce reports whether the very next thing was to stop or to put a question.
func askedAtOnce(w block.Window) bool {
	return len(w.Turns) > 0 && (w.Branch.EndsAt(w.At+1) || len(w.Turns[0].Calls) > 0) &&
		!slices.ContainsFunc(w.Turns[0].Calls, func(c *timeline.Call) bool { return !episode.IsQuestion(c) })
}

// loadsBefore names the share of what is meant to be loaded. It is no read, and is context all the same.
func loadsBefore(w block.Window, route block.Step) string {
	loads := slices.DeleteFunc(slices.Clone(w.Touched()), func(r block.Read) bool { return !r.Exempt || r.At >= route.At })
	if len(loads) == 0 {
		return ""
	}
	name, tokens := loads[0].File, w.TokensOf(loads)
	if path.Base(name) == "SKILL.md" {
		name = path.Dir(name)
	}
	return fmt.Sprintf("; %s of them came from loading %s, so load that before the block, or shorten it",
		words.Tokens(tokens.Value(), tokens.Estimated), words.Clip(path.Base(name), 60))
}
