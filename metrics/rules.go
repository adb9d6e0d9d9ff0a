package metrics

import (
	"cmp"
	"slices"
	"strings"
	"time"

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
		if evidence.Expected.AreMet(b.SessionID) {
			excuse(p, b)
		}
		out.blocks[i] = b.Checked
	}
	for i := range p.Rules {
		rule := measure.Rule{Rule: &p.Rules[i], Policy: p}
		m := measure.Of(rule.Rule)
		if rule.Level == policy.Off || opts.Demands.SkillOnly && m.Unit != measure.Files {
			continue
		}
		if m.Survey == nil {
			out.results = append(out.results, verdict.OfBlocks(rule, out.blocks))
			continue
		}
		switch found := m.Survey(rule, evidence); {
		case found == nil:
		case found.Blocks != nil:
			out.addChecks(rule, found.Blocks)
		default:
			out.addFindings(rule, found, index, opts)
		}
	}
	if p.MaxBlocks != nil {
		out.results = append(out.results, verdict.OfCount(out.blocks, *p.MaxBlocks))
	}
	lists := ruleLists{}
	for i, b := range blocks {
		setChecks(b.Block, out.blocks[i], lists)
	}
	return out
}

// excuse turns into warnings the checks that do not count against a session which did its expected work.
func excuse(p *policy.Policy, b *describe.Block) {
	for i := range p.Rules {
		if rule := &p.Rules[i]; measure.Of(rule).ExcusedByExpect {
			b.Checked = b.Checked.Excused(rule.Name)
			b.Doubts = slices.DeleteFunc(b.Doubts, func(d report.Doubt) bool { return d.Rule == rule.Name })
			delete(b.FailedAt, rule.Name)
		}
	}
}

func (out *ruling) addChecks(rule measure.Rule, byBlock map[string]*measure.Observation) {
	for i, b := range out.blocks {
		if o := byBlock[b.ID]; o != nil {
			out.blocks[i].Checks = append(slices.Clip(b.Checks), verdict.CheckOf(rule.Rule, o, b.Waived))
		}
	}
	out.results = append(out.results, verdict.OfBlocks(rule, out.blocks))
}

func (out *ruling) addFindings(rule measure.Rule, found *measure.Result, index scopeIndex, opts Options) {
	findings := found.Findings
	if measure.Of(rule.Rule).Unit == measure.Calls {
		findings = distinct(findings, index, opts)
	}
	var levels []report.Verdict
	for _, f := range findings {
		finding := findingOf(f, index, opts)
		finding.Rule = rule.Name
		finding.Level = verdict.LevelOf(f, opts.Demands.AllowPartial)
		levels = append(levels, finding.Level)
		out.findings = append(out.findings, finding)
	}
	out.results = append(out.results, verdict.OfFindings(rule, found.Judged, levels))
}

// ruleLists lets blocks share their lists of rules, of which few differ.
type ruleLists map[string][]string

func (lists ruleLists) shared(rules []string) []string {
	key := strings.Join(rules, "\n")
	if lists[key] == nil {
		lists[key] = slices.Clip(rules)
	}
	return lists[key]
}

func setChecks(b *report.Block, c verdict.Checked, lists ruleLists) {
	b.Checks = c.Checks
	b.Standing = c.Standing()
	b.JudgedRules = lists.shared(c.JudgedRules())
	b.UnclearRules = lists.shared(c.Rules(report.CheckUnclear))
	b.FailedRules = lists.shared(c.Rules(report.CheckFailed))
	b.WarnedRules = lists.shared(c.Rules(report.CheckWarned))
	b.OpenRules = lists.shared(c.Rules(report.CheckOpen))
}

// distinct takes findings on calls, and returns one for each call in the period, oldest first.
func distinct(found []measure.Finding, index scopeIndex, opts Options) []measure.Finding {
	slices.SortStableFunc(found, func(a, b measure.Finding) int {
		return cmp.Or(
			timeline.PreferCopy(index.threads[a.Call.Thread], index.threads[b.Call.Thread]),
			cmp.Compare(a.Call.Call, b.Call.Call),
			cmp.Compare(b.Hook, a.Hook),
			cmp.Compare(a.Message, b.Message),
		)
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

// findingOf says what a finding is, and where.
func findingOf(f measure.Finding, index scopeIndex, opts Options) report.Finding {
	finding := report.Finding{Message: f.Message, Paths: f.Paths, Repaired: f.Repaired, Hook: f.Hook, Cause: f.Cause}
	place := func(thread facts.ThreadID, line int, at time.Time) {
		finding.SessionID = index.threads[thread].SessionID
		finding.File = opts.view().Path(index.threads[thread].Path)
		finding.Line = line
		finding.Time = report.OptionalTime(at)
	}
	switch {
	case f.Call != nil:
		finding.ToolUseID = f.Call.ToolUseID
		finding.Tool = f.Call.Tool
		place(f.Call.Thread, f.Call.Line, f.Call.Time)
	case index.threads[f.Thread] != nil:
		place(f.Thread, f.Line, f.Time)
	default:
		finding.File = opts.Demands.Skill.Path
		finding.Line = f.Line
	}
	return finding
}
