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
	if r.Informal {
		return
	}
	var silent, unrouted []string
	for _, b := range r.Blocks {
		tool := call.PublicName(call.BareTool(b.Tool))
		switch {
		case !b.Guard.IsMiddleware():
		case b.NextAction == "":
			silent = append(silent, tool)
		case !p.KnowsAction(b.NextAction):
			unrouted = append(unrouted, cmp.Or(report.Identifier(b.NextAction), "a sentence")+" ("+tool+")")
		}
	}
	warn := func(format string, tools []string) {
		if len(tools) > 0 {
			some := words.Some(slices.Compact(slices.Sorted(slices.Values(tools))), 5)
			r.Warn(format, words.Count(len(tools), "middleware refusal"), some)
		}
	}
	warn("%s named no next_action: %s", silent)
	warn("%s named a next_action that has no route: %s", unrouted)
}

// noteUnseenMemory says where a rule on reading a kind of memory passed, and the sessions show none to read.
func noteUnseenMemory(ctx context.Context, store *queries.Store, p *policy.Policy, frontTypes map[string]string, r *report.Report) error {
	if r.Informal {
		return nil
	}
	for _, rule := range p.Rules {
		set := memorySetOf(p, rule)
		if set == nil || !isSpotless(r, rule.Name) || hasMember(set, frontTypes) {
			continue
		}
		seen, err := store.Mentions(ctx, set.FrontMatter)
		if err != nil {
			return fmt.Errorf("judging: %w", err)
		}
		if !seen {
			const format = "%s proves little: no call in these sessions shows any %s memory, so there may have been none to read"
			r.Warn(format, rule.Name, set.Name)
		}
	}
	return nil
}

// memorySetOf returns the one set that a rule is about, if that is a kind of memory.
func memorySetOf(p *policy.Policy, rule policy.Rule) *policy.Set {
	for i, set := range p.Sets {
		if slices.Equal(rule.Sets, []string{set.Name}) && set.FrontMatter != "" {
			return &p.Sets[i]
		}
	}
	return nil
}

// isSpotless reports whether a rule passed with no failure at all.
func isSpotless(r *report.Report, rule string) bool {
	return slices.ContainsFunc(r.Rules, func(result report.RuleResult) bool {
		return result.ID == rule && result.Standing == report.Pass && result.Failed == 0
	})
}

// hasMember reports whether any of the files whose front matter was seen is in a set.
func hasMember(set *policy.Set, frontTypes map[string]string) bool {
	for path, types := range frontTypes {
		if set.Has(shell.Read{Path: path}, func() string { return types }) == policy.Member {
			return true
		}
	}
	return false
}

// news returns the rules that have failed since a prompt.
func news(p *policy.Policy, blocks []*describe.Block, findings []report.Finding, prompt describe.Place) []string {
	isNew := func(at describe.Place) bool {
		if at.File == prompt.File {
			return at.Line > prompt.Line
		}
		return !at.Time.Before(prompt.Time)
	}
	failed := map[string]bool{}
	for _, f := range findings {
		at := describe.Place{File: f.File, Line: f.Line, Time: policy.Value(f.Time, time.Time{})}
		failed[f.Rule] = failed[f.Rule] || f.Level == report.Fail && isNew(at)
	}
	for _, b := range blocks {
		for rule, at := range b.FailedAt {
			failed[rule] = failed[rule] || isNew(at)
		}
	}
	return slices.DeleteFunc(p.RuleNames(), func(rule string) bool { return !failed[rule] })
}
