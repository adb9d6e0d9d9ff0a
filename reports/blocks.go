package reports

import (
	"bro-audit/internal/call"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file words blocks. None of it is escaped yet.

func tool(name string) string { return words.Clip(cmp.Or(call.BareTool(name), "a call"), 40) }

func refused(b *report.Block) string {
	text := fmt.Sprintf("%s refused %s", b.Guard, tool(b.Tool))
	if b.AgentID != nil {
		text += " in a subagent"
	}
	return text
}

func outcome(b *report.Block) string { return strings.ReplaceAll(string(b.Outcome), "_", " ") }

// cost sums up what followed a block.
func cost(b *report.Block) string {
	parts := []string{words.Tokens(b.RereadTokens, b.TokensEstimated && len(b.Reads) > 0) + " tokens re-read"}
	switch {
	case b.TokensToRoute != nil:
		parts = append(parts, words.Tokens(b.TokensToRoute, b.TokensEstimated && *b.TokensToRoute > 0)+" before the route")
	case b.Route != "":
		parts = append(parts, "route "+b.Route+" not taken")
	}
	if b.Retries > 0 {
		parts = append(parts, words.Count(b.Retries, "retry"))
	}
	return strings.Join(parts, ", ")
}

// aftermath is a block's cost or, if that does not show why it broke a rule, the rules' own words.
func aftermath(b *report.Block) string {
	whys := explanations(b, report.CheckFailed, report.CheckWarned)
	if len(whys) == 0 || len(b.Reads) > 0 || b.Route != "" {
		return cost(b)
	}
	return strings.Join(whys, dot)
}

// inSettings says what today's settings have that could have refused a call.
func (s Style) inSettings(b *report.Block) string {
	switch {
	case b.Rule != nil:
		return "the rule " + *b.Rule + " in " + s.path(b.RuleFile) + " matches this call"
	case len(b.Hooks) > 0:
		return "it may have been the hook " + strings.Join(b.Hooks, ", or ")
	}
	return ""
}

func directions(b *report.Block) string {
	var parts []string
	if b.NextAction != "" {
		parts = append(parts, "next_action "+b.NextAction)
	}
	if b.Doc != "" {
		parts = append(parts, "doc "+b.Doc)
	}
	return strings.Join(parts, dot)
}

func (s Style) read(r report.Read) string {
	return fmt.Sprintf("turn %d: %s %s (%s, %s tokens)",
		r.Turn, r.Via, s.path(r.Path), r.Set, words.Tokens(r.Tokens, r.Estimated))
}

// story is a block on one line.
func (s Style) story(b *report.Block) string {
	parts := []string{fmt.Sprintf("block %s: %s, cause %s", b.ID, refused(b), named(b.Cause, b.Label))}
	for _, r := range capped(b.Reads, 5) {
		parts = append(parts, s.read(r))
	}
	return strings.Join(append(parts, aftermath(b), outcome(b)), "; ")
}

// teller returns a function that tells a block on one line, for a CI log. The block that
// carries the rules of an episode tells that too.
func (s Style) teller(r *report.Report) func(*report.Block) string {
	episodes := indexEpisodes(r)
	summarize := r.Summarizer()
	return func(b *report.Block) string {
		text := s.story(b)
		if e := episodes[b.ID]; e != nil {
			text = summarize(e) + "; " + text
		}
		if settings := s.inSettings(b); settings != "" {
			text += "; " + settings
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

// flagged returns the blocks that broke a rule, latest first, and failures before warnings.
func flagged(r *report.Report) []*report.Block {
	blocks := r.Failing()
	for _, b := range slices.Backward(r.Blocks) {
		if len(b.FailedRules) == 0 && len(b.WarnedRules) > 0 {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func broken(b *report.Block) string {
	var parts []string
	if len(b.FailedRules) > 0 {
		parts = append(parts, "failed "+strings.Join(b.FailedRules, ", "))
	}
	if len(b.WarnedRules) > 0 {
		parts = append(parts, "warned by "+strings.Join(b.WarnedRules, ", "))
	}
	return strings.Join(parts, "; ")
}

// doubted returns the blocks on which a rule is in doubt, latest first.
func doubted(r *report.Report) (blocks []*report.Block) {
	for _, b := range slices.Backward(r.Blocks) {
		if len(b.UnclearRules) > 0 {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// doubt says why a block is in doubt.
func (s Style) doubt(b *report.Block) string {
	var whys []string
	for _, d := range b.Doubts {
		whys = append(whys, d.How+dot+s.attempt(&d.Attempt))
	}
	if len(whys) == 0 {
		whys = explanations(b, report.CheckUnclear)
	}
	return named(b.Cause, b.Label) + ": " + strings.Join(slices.Compact(whys), "; ")
}

// explanations returns what the rules say whose checks of a block had one of the results.
func explanations(b *report.Block, results ...report.CheckResult) (whys []string) {
	for _, c := range b.Checks {
		if slices.Contains(results, c.Result) {
			whys = append(whys, c.Why)
		}
	}
	return whys
}

// waiver returns the lines of a policy that settle a doubt about a block.
func waiver(b *report.Block) string {
	return fmt.Sprintf("[[waiver]]\nblock = %q\nreason = \"Say here why this was fine.\"", b.ID)
}

func (s Style) blockColumns(episodes episodeIndex) []column[*report.Block] {
	return []column[*report.Block]{
		{"Block", flushLeft, func(b *report.Block) cell { return idCell(b.ID, b.Standing) }},
		left("Day", func(b *report.Block) string { return s.day(b.Time) }),
		left("Guard", func(b *report.Block) string { return string(b.Guard) }),
		flexible("Cause", func(b *report.Block) string { return named(b.Cause, b.Label) }),
		flexible("In settings", func(b *report.Block) string { return policy.Value(b.Rule, strings.Join(b.Hooks, " or ")) }),
		flexible("Tool", func(b *report.Block) string { return tool(b.Tool) }),
		left("Ending", func(b *report.Block) string { return string(episodes.endingOf(b)) }),
		right("Retries", func(b *report.Block) string { return nonZero(b.Retries) }),
		right("Re-read", func(b *report.Block) string {
			if len(b.Reads) == 0 {
				return ""
			}
			return words.Tokens(b.RereadTokens, b.TokensEstimated)
		}),
		flexible("Broke", func(b *report.Block) string {
			rules := slices.Concat(b.FailedRules, b.WarnedRules)
			for _, rule := range b.UnclearRules {
				rules = append(rules, "maybe "+rule)
			}
			return strings.Join(rules, ", ")
		}),
	}
}
