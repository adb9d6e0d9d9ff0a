package metrics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// This file words what a reader should know beside the verdict.

// warnAboutDirections lists the middleware refusals that leave the agent to guess.
func warnAboutDirections(r *report.Report, p *policy.Policy) {
	var silent, unrouted []string
	for _, b := range r.Blocks {
		switch tool := call.PublicName(call.BareTool(b.Tool)); {
		case !b.Guard.IsMiddleware():
		case b.NextAction == "":
			silent = append(silent, tool)
		case !p.KnowsAction(b.NextAction):
			unrouted = append(unrouted, cmp.Or(report.Identifier(b.NextAction), "a sentence")+" ("+tool+")")
		}
	}
	distinct := func(list []string) string { return words.Some(slices.Compact(slices.Sorted(slices.Values(list))), 5) }
	if len(silent) > 0 {
		r.Warn("%s named no next_action: %s", words.Count(len(silent), "middleware refusal"), distinct(silent))
	}
	if len(unrouted) > 0 {
		r.Warn("%s named a next_action that has no route: %s", words.Count(len(unrouted), "middleware refusal"), distinct(unrouted))
	}
}

// noteUnseenMemory says where a rule on reading a kind of memory passed, and the sessions show none to read.
func noteUnseenMemory(ctx context.Context, store *queries.Store, p *policy.Policy, frontTypes map[string]string, r *report.Report) error {
	for _, rule := range p.Rules {
		passed := slices.ContainsFunc(r.Rules, func(result report.RuleResult) bool {
			return result.ID == rule.Name && result.Standing == report.Pass && result.Failed == 0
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
			r.Warn("%s proves little: no call in these sessions shows any %s memory, so there may have been none to read", rule.Name, set.Name)
		}
	}
	return nil
}

// news returns the rules that have failed since a prompt.
func news(p *policy.Policy, blocks []*describe.Block, findings []report.Finding, prompt describe.Place) (rules []string) {
	isNew := func(at describe.Place) bool {
		if at.File == prompt.File {
			return at.Line > prompt.Line
		}
		return !at.Time.Before(prompt.Time)
	}
	for _, r := range p.Rules {
		if slices.ContainsFunc(findings, func(f report.Finding) bool {
			return f.Rule == r.Name && f.Level == report.Fail && isNew(describe.Place{File: f.File, Line: f.Line, Time: policy.Value(f.Time, time.Time{})})
		}) || slices.ContainsFunc(blocks, func(b *describe.Block) bool {
			at, failed := b.FailedAt[r.Name]
			return failed && isNew(at)
		}) {
			rules = append(rules, r.Name)
		}
	}
	return rules
}
