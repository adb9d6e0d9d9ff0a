package metrics

import (
	"cmp"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// ruling is how the rules fared.
type ruling struct {
	results  []report.RuleResult
	findings []report.Finding
	blocks   []verdict.Checked
}

// applyRules has the measures of the whole scope add their checks and findings, and sums up every rule.
func applyRules(p *policy.Policy, blocks []*describe.Block, evidence measure.Evidence, index scopeIndex, opts Options) ruling {
	out := ruling{results: []report.RuleResult{}, findings: []report.Finding{}, blocks: make([]verdict.Checked, len(blocks))}
	for i, b := range blocks {
		out.blocks[i] = b.Checked
	}
	for i := range p.Rules {
		rule, m := measure.Rule{Rule: &p.Rules[i], Policy: p}, measure.Of(&p.Rules[i])
		if rule.Level == policy.Off || opts.Demands.SkillOnly && m.Unit != measure.Files {
			continue
		}
		if m.Survey == nil {
			out.results = append(out.results, verdict.OfBlocks(rule, out.blocks))
		} else if found := m.Survey(rule, evidence); found != nil {
			out.add(rule, found, index, opts)
		}
	}
	if p.MaxBlocks != nil {
		out.results = append(out.results, verdict.OfCount(out.blocks, *p.MaxBlocks))
	}
	lists := map[string][]string{}
	for i, b := range blocks {
		setChecks(b.Block, out.blocks[i], lists)
	}
	return out
}

func (out *ruling) add(rule measure.Rule, found *measure.Result, index scopeIndex, opts Options) {
	if found.Blocks != nil {
		for i, b := range out.blocks {
			if o := found.Blocks[b.ID]; o != nil {
				out.blocks[i].Checks = append(b.Checks, verdict.CheckOf(rule.Rule, o, b.Waived))
			}
		}
		out.results = append(out.results, verdict.OfBlocks(rule, out.blocks))
		return
	}
	var levels []policy.Level
	for _, f := range distinct(found.Findings, index, opts) {
		levels, out.findings = append(levels, f.Level), append(out.findings, findingOf(rule.Name, f, index, opts))
	}
	out.results = append(out.results, verdict.OfFindings(rule, found.Judged, levels))
}

// setChecks takes its lists of rules from those that other blocks have, where it can.
func setChecks(b *report.Block, c verdict.Checked, lists map[string][]string) {
	rules := func(results ...report.CheckResult) []string {
		list := slices.Clip(c.Rules(results...))
		key := strings.Join(list, "\n")
		if lists[key] == nil {
			lists[key] = list
		}
		return lists[key]
	}
	b.Checks, b.Standing = c.Checks, c.Standing()
	b.JudgedRules = rules(report.CheckPassed, report.CheckFailed, report.CheckWarned, report.CheckWaived, report.CheckOpen, report.CheckUnclear)
	b.UnclearRules = rules(report.CheckUnclear)
	b.FailedRules, b.WarnedRules, b.OpenRules = rules(report.CheckFailed), rules(report.CheckWarned), rules(report.CheckOpen)
}

// distinct returns one finding for each call in the period, oldest first.
func distinct(found []measure.Finding, index scopeIndex, opts Options) []measure.Finding {
	if len(found) == 0 || found[0].Call == nil {
		return found
	}
	slices.SortStableFunc(found, func(a, b measure.Finding) int {
		return cmp.Or(timeline.PreferCopy(index.threads[a.Call.Thread], index.threads[b.Call.Thread]), cmp.Compare(a.Call.Call, b.Call.Call),
			cmp.Compare(b.Hook, a.Hook), cmp.Compare(a.Message, b.Message))
	})
	type identity struct {
		toolUseID string
		input     int64
	}
	first := map[identity]*facts.Call{}
	found = slices.DeleteFunc(found, func(f measure.Finding) bool {
		id := identity{f.Call.ToolUseID, f.Call.InputHash}
		seen := first[id]
		first[id] = cmp.Or(seen, f.Call)
		reusedID := seen != nil && seen.Thread == f.Call.Thread && seen.Call != f.Call.Call
		return seen != nil && !reusedID || !opts.view().InPeriod(f.Call.Time)
	})
	slices.SortStableFunc(found, func(a, b measure.Finding) int { return a.Call.Time.Compare(b.Call.Time) })
	return found
}

func findingOf(rule string, f measure.Finding, index scopeIndex, opts Options) report.Finding {
	finding := report.Finding{Rule: rule, Level: report.Verdict(f.Level), Line: f.Line, Message: f.Message, Paths: f.Paths, Repaired: f.Repaired, Hook: f.Hook, Cause: f.Cause}
	if f.Call == nil {
		finding.File = opts.Demands.Skill.Path
		return finding
	}
	t := index.threads[f.Call.Thread]
	finding.ToolUseID, finding.SessionID, finding.Tool = f.Call.ToolUseID, t.SessionID, f.Call.Tool
	finding.File, finding.Line, finding.Time = opts.view().Path(t.Path), f.Call.Line, report.OptionalTime(f.Call.Time)
	return finding
}
