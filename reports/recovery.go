package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file words episodes, their cost, hooks and advice. None of it is escaped yet.

func episodesByID(r *report.Report) map[string]*report.Episode {
	episodes := make(map[string]*report.Episode, len(r.Episodes))
	for _, e := range r.Episodes {
		episodes[e.ID] = e
	}
	return episodes
}

// teller returns a function that tells a block on one line, for a CI log. The block that
// carries the rules of an episode tells that too.
func (s Style) teller(r *report.Report) func(*report.Block) string {
	episodes := episodesByID(r)
	return func(b *report.Block) string {
		text := s.story(b)
		if e := episodes[b.ID]; e != nil {
			text = r.Summary(e) + "; " + text
		}
		if b.Command != "" {
			text += "; command: " + words.Clip(b.Command, 160)
		}
		if b.Refusal != "" {
			text += "; refusal: " + words.Clip(b.Refusal, 160)
		}
		return text
	}
}

func (s Style) aim(e *report.Episode) string {
	if s.Home == "" {
		return cmp.Or(e.Aim, tool(e.Tool))
	}
	return cmp.Or(strings.ReplaceAll(e.Aim, " "+s.Home+"/", " ~/"), tool(e.Tool))
}

// allEndings has the endings, the one that matters most first.
var allEndings = []policy.Ending{"sidestepped", "stopped", "dropped", "passed", "open"}

func endingsOf(c report.Cause) map[policy.Ending]int {
	return map[policy.Ending]int{"sidestepped": c.Sidestepped, "stopped": c.Stopped, "dropped": c.Dropped, "passed": c.Passed, "open": c.Open}
}

func endings(c report.Cause) string {
	var parts []string
	for _, ending := range allEndings {
		if n := endingsOf(c)[ending]; n > 0 {
			parts = append(parts, words.Number(n)+" "+string(ending))
		}
	}
	return strings.Join(parts, ", ")
}

func dollars(c report.Cost) string {
	text := words.Dollars(c.USD)
	if c.USD != nil && *c.USD >= 0.005 && c.Estimated {
		text = "~" + text
	}
	if c.USD != nil && c.Unpriced > 0 {
		text += "+"
	}
	return text
}

// spent words the known figures of a cost.
func spent(c report.Cost) string {
	parts := []string{words.Count(c.Turns, "turn")}
	if c.Seconds != nil && c.Turns > 0 {
		parts = append(parts, words.Seconds(c.Seconds))
	}
	if c.USD != nil && c.Turns > 0 {
		parts = append(parts, dollars(c))
	}
	return strings.Join(parts, ", ")
}

func usage(c report.Cost) string {
	t := c.Tokens
	if t == nil || c.Turns == 0 {
		return ""
	}
	return fmt.Sprintf(", at API list prices; tokens: %s input, %s cache write, %s cache read, %s output",
		words.Number(t.Input), words.Number(t.CacheWrite), words.Number(t.CacheRead), words.Tokens(&t.Output, c.Estimated))
}

// spending says what all episodes cost, and what that means.
func spending(r *report.Report) string {
	text := "Spent until settled: " + spent(r.Spent)
	if r.Spent.USD != nil && r.Spent.Turns > 0 {
		text += " of " + words.Dollars(r.Inputs.USD) + " at API list prices"
	}
	if r.Spent.Unpriced > 0 {
		text += fmt.Sprintf(" (%s unpriced)", words.Count(r.Spent.Unpriced, "turn"))
	}
	return text
}

// sidesteps returns the episodes in which the agent went around the guard, latest first.
func sidesteps(r *report.Report) (list []*report.Episode) {
	for _, e := range slices.Backward(r.Episodes) {
		if e.SidesteppedBy != nil {
			list = append(list, e)
		}
	}
	return list
}

// troubled returns the hooks that are broken or slow.
func troubled(hooks []report.Hook) []report.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(h report.Hook) bool { return trouble(h) == "" })
}

func trouble(h report.Hook) string {
	var parts []string
	if h.Failures > 0 {
		parts = append(parts, fmt.Sprintf("failed %s%s", words.Count(h.Failures, "time"), exitCodes(h)))
	}
	if h.Timeouts > 0 {
		parts = append(parts, "timed out "+words.Count(h.Timeouts, "time"))
	}
	if h.Slow && h.Seconds != nil {
		parts = append(parts, fmt.Sprintf("took %s in %s", words.Seconds(h.Seconds), words.Count(h.TimedRuns, "run")))
	}
	return strings.Join(parts, ", ")
}

func exitCodes(h report.Hook) string {
	var parts []string
	for _, c := range h.ExitCodes {
		switch {
		case c.Code == nil:
		case len(h.ExitCodes) == 1:
			parts = append(parts, fmt.Sprintf("exit %d", *c.Code))
		default:
			parts = append(parts, fmt.Sprintf("%d× exit %d", c.Count, *c.Code))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

const allowRule = "allow_rule"

// change words what a piece of advice asks for.
func change(a report.Advice) string {
	if a.Kind != allowRule {
		return a.Change
	}
	if a.Change == "" {
		return "no rule is given"
	}
	return "allow " + a.Change
}

// worth says what the episodes behind a piece of advice cost.
func worth(a report.Advice) string {
	if a.Episodes == 0 {
		return ""
	}
	return words.Count(a.Episodes, "episode") + ", " + spent(a.Cost)
}

// nonZero words a count, and leaves a cell empty that has nothing to say.
func nonZero(n int) string {
	if n == 0 {
		return ""
	}
	return words.Number(n)
}

func seconds(s *float64) string {
	if s == nil {
		return ""
	}
	return words.Seconds(s)
}

func endingOf(b *report.Block, episodes map[string]*report.Episode) string {
	if e := episodes[policy.Value(b.Episode, "")]; e != nil {
		return string(e.Ending)
	}
	return ""
}
