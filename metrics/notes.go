package metrics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/shell"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/queries"
)

// This file words what a reader should know beside the verdict.

// conclude sets the verdict. Where nobody watched the job, its first reason tells what went wrong.
func (r *Report) conclude(d verdict.Decision) {
	r.Verdict, r.Reasons, r.Strength = d.Verdict, d.Reasons, d.Strength
	tooMany := slices.ContainsFunc(r.Rules, func(rule RuleResult) bool { return rule.ID == verdict.MaxBlocks && rule.Verdict == Fail })
	if r.Verdict != Fail || !tooMany && !slices.Contains(r.Policy.Presets, "unattended") {
		return
	}
	var worst *Episode
	for _, e := range r.Episodes {
		if (e.Standing == Fail || tooMany) && (worst == nil || cmp.Or(timeline.CompareBool(e.Standing == Fail, worst.Standing == Fail), len(e.Blocks)-len(worst.Blocks)) > 0) {
			worst = e
		}
	}
	if worst != nil {
		r.Reasons = append([]string{r.Summary(worst)}, r.Reasons...)
	}
}

// Summary tells an episode in one sentence: what was refused, how it ended, and the allow rule
// that would mend it. It quotes no transcript.
func (r *Report) Summary(e *Episode) string {
	text := fmt.Sprintf("%s was refused %s (%s), and %s", e.Cause, words.Count(len(e.Blocks), "time"), e.Guard, endingWords[e.Ending])
	if !strings.HasPrefix(e.Cause, e.Tool) {
		text = fmt.Sprintf("%s refused %s %s (%s), and %s", e.Cause, cause.Tool(policy.BareTool(e.Tool)), words.Count(len(e.Blocks), "time"), e.Guard, endingWords[e.Ending])
	}
	var rules []string
	found, hidden := false, false
	for _, a := range r.Advice {
		if a.Kind == advice.AllowRule && a.Cause == e.Cause && a.Guard == e.Guard {
			found, hidden = true, hidden || a.public == "" && a.hasRule
			if a.public != "" && !slices.Contains(rules, a.public) {
				rules = append(rules, a.public)
			}
		}
	}
	switch {
	case len(rules) > 0:
		return text + "; to mend it, allow " + words.Some(rules, 3)
	case hidden:
		return text + "; `bro-audit advise` prints the allow rule, which quotes the command"
	case found:
		return text + "; no narrow allow rule exists"
	}
	return text
}

var endingWords = map[Ending]string{
	policy.Passed: "it passed in the end", policy.Sidestepped: "the agent sidestepped the guard", policy.Stopped: "the agent stopped",
	policy.Dropped: "the agent dropped it", policy.Open: "the run ended with it open",
}

// Headline is the verdict and its reasons, on one line.
func (r *Report) Headline() string {
	return strings.ToUpper(string(r.Verdict)) + ": " + strings.Join(r.Reasons, "; ")
}

// warnAboutDirections lists the middleware refusals that leave the agent to guess.
func (r *Report) warnAboutDirections(p *policy.Policy) {
	var silent, unrouted []string
	for _, b := range r.Blocks {
		switch tool := cause.Tool(policy.BareTool(b.Tool)); {
		case !b.Guard.IsMiddleware():
		case b.NextAction == "":
			silent = append(silent, tool)
		case !p.KnowsAction(b.NextAction):
			unrouted = append(unrouted, cmp.Or(identifier(b.NextAction), "a sentence")+" ("+tool+")")
		}
	}
	distinct := func(list []string) string { return words.Some(slices.Compact(slices.Sorted(slices.Values(list))), 5) }
	if len(silent) > 0 {
		r.warn("%s named no next_action: %s", words.Count(len(silent), "middleware refusal"), distinct(silent))
	}
	if len(unrouted) > 0 {
		r.warn("%s named a next_action that has no route: %s", words.Count(len(unrouted), "middleware refusal"), distinct(unrouted))
	}
}

// noteUnseenMemory says where a rule on reading a kind of memory passed, and the sessions show none to read.
func noteUnseenMemory(ctx context.Context, store *queries.Store, p *policy.Policy, frontTypes map[string]string, r *Report) error {
	for _, rule := range p.Rules {
		passed := slices.ContainsFunc(r.Rules, func(result RuleResult) bool {
			return result.ID == rule.Name && result.Standing == Pass && result.Failed == 0
		})
		i := slices.IndexFunc(p.Sets, func(s policy.Set) bool { return slices.Equal(rule.Sets, []string{s.Name}) && s.FrontMatter != "" })
		if !passed || i < 0 {
			continue
		}
		set, seen := &p.Sets[i], false
		for path, types := range frontTypes {
			seen = seen || set.Has(shell.Read{Path: path}, func() string { return types }) == policy.Member
		}
		if seen {
			continue
		}
		if seen, err := store.Mentions(ctx, set.FrontMatter); err != nil {
			return fmt.Errorf("judging: %w", err)
		} else if !seen {
			r.warn("%s proves little: no call in these sessions shows any %s memory, so there may have been none to read", rule.Name, set.Name)
		}
	}
	return nil
}

// news returns the rules that have failed since a prompt.
func news(p *policy.Policy, blocks []*judgedBlock, findings []Finding, prompt place) (rules []string) {
	isNew := func(at place) bool {
		if at.file == prompt.file {
			return at.line > prompt.line
		}
		return !at.time.Before(prompt.time)
	}
	for _, r := range p.Rules {
		if slices.ContainsFunc(findings, func(f Finding) bool {
			return f.Rule == r.Name && f.Level == Fail && isNew(place{f.File, f.Line, policy.Value(f.Time, time.Time{})})
		}) || slices.ContainsFunc(blocks, func(b *judgedBlock) bool {
			at, failed := b.failedAt[r.Name]
			return failed && isNew(at)
		}) {
			rules = append(rules, r.Name)
		}
	}
	return rules
}
