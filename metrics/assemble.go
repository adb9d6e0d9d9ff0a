package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/audit"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/hooks"
	"bro-audit/metrics/internal/totals"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// newReport puts together all of a report but its verdict.
func newReport(p *policy.Policy, opts Options, index scopeIndex, counts overview, judged describe.Session, audited *audit.Matches, rules ruling) *report.Report {
	r := &report.Report{
		Schema: 1, Scope: scopeOf(opts, index), Rules: rules.results, Findings: rules.findings,
		Policy: report.PolicySummary{
			Presets: append([]string{}, p.Presets...), File: opts.view().Path(p.File), Window: *p.Window, MinBlocks: *p.MinBlocks, PricesOf: p.PricesOf,
		},
		Blocks: make([]*report.Block, 0, len(judged.Blocks)), Episodes: make([]*report.Episode, 0, len(judged.Episodes)), Warnings: []string{}, Diagnostics: []report.Diagnostic{},
	}
	shown := judged.Shown()
	for _, b := range shown {
		r.Blocks = append(r.Blocks, b.Block)
	}
	for _, e := range judged.Episodes {
		r.Episodes = append(r.Episodes, e.Episode)
	}
	countInputs(r, p, opts, index, counts)
	noteDamage(r, opts, counts, judged)
	noteAudit(r, audited)
	totals.SumUp(r, opts.Zone)
	totals.RateEpisodes(r)

	r.Causes, r.Spent = totals.Causes(r.Blocks, r.Episodes, judged.SpentOn), judged.Spent.Total()
	lines := counts.charges.shown(judged.Episodes, opts)
	r.Bill, r.BillDays = bill.Items(lines), bill.Days(lines)
	if !opts.Split.IsZero() {
		r.BillBefore, r.BillAfter = bill.Sides(lines)
	}
	evidence := adviceEvidence(judged, r.Causes)
	evidence.Settings = opts.Settings
	evidence.Approvals = counts.charges.approvals
	onHooks := hooks.Input{Tallies: counts.Hooks, Blocks: shown, Lines: counts.charges.lines}
	r.Hooks, evidence.OnHooks = hooks.SumUp(onHooks, opts.view(), opts.Zone)
	r.Advice = advice.Give(evidence)
	if opts.Detail.News {
		r.News = news(p, shown, r.Findings, counts.lastPrompt(index, opts))
	}
	return r
}

func adviceEvidence(judged describe.Session, causes []report.Cause) advice.Evidence {
	evidence := advice.Evidence{Causes: causes}
	for _, b := range judged.Blocks {
		evidence.Blocks = append(evidence.Blocks, advice.Block{Block: b.Block, Request: b.Request, Shown: b.Shown})
	}
	for _, e := range judged.Episodes {
		evidence.Episodes = append(evidence.Episodes, advice.Episode{Episode: e.Episode, Lesson: e.Lesson})
	}
	return evidence
}

func scopeOf(opts Options, index scopeIndex) report.Scope {
	scope := report.Scope{
		Sources: append([]string{}, opts.Input.Sources...), Store: opts.Input.Store, Sessions: opts.Filter.Scope.Sessions, Guards: opts.Filter.Guards, Causes: opts.Filter.Causes,
		Origins: opts.Filter.Scope.Origins, Since: report.OptionalTime(opts.Filter.Scope.Since), Until: report.OptionalTime(opts.Filter.Scope.Until), Last: opts.Filter.Scope.Last,
		TimeZone: zoneLabel(opts.Zone, index),
	}
	if len(opts.Filter.Scope.Projects) > 0 {
		scope.Project = opts.Filter.Scope.Projects[0]
	}
	return scope
}

// zoneLabel names each offset that a zone had while the threads ran.
func zoneLabel(zone *time.Location, index scopeIndex) string {
	type offset struct {
		seconds int
		name    string
	}
	seen := map[offset]time.Time{}
	note := func(t time.Time) {
		name, seconds := t.In(zone).Zone()
		seen[offset{seconds, name}] = t.In(zone)
	}
	for _, t := range index.threads {
		if !t.Start.IsZero() {
			note(t.Start)
			note(t.End)
		}
	}
	if len(seen) == 0 {
		note(time.Now())
	}
	var labels []string
	for _, o := range slices.SortedFunc(maps.Keys(seen), func(a, b offset) int { return cmp.Or(a.seconds-b.seconds, cmp.Compare(a.name, b.name)) }) {
		labels = append(labels, o.name)
		if o.seconds != 0 {
			labels[len(labels)-1] += seen[o].Format(" (UTC-07:00)")
		}
	}
	return strings.Join(labels, " or ")
}

func countInputs(r *report.Report, p *policy.Policy, opts Options, index scopeIndex, counts overview) {
	var spent episode.Cost
	for _, model := range counts.Spending {
		spent = spent.Plus(episode.CostOf(p, model.Model, model.Turns, model.Usage, model.Billing))
		if model.Advisor && p.PriceOf(model.Model) == nil {
			r.Warn("an advisor's model has no price, so the dollars leave it out; give it one with [[price]] in a policy")
		}
	}
	r.Inputs = report.Inputs{Turns: counts.Turns, Calls: counts.Calls, SkippedFiles: counts.Skipped + opts.Input.Skipped, UnpricedTurns: spent.Unpriced, CutRuns: index.cutRuns()}
	if spent.Unpriced < spent.Turns {
		r.Inputs.USD = new(spent.USD())
	}
	paths := map[[2]string]bool{}
	for id, threads := range index.sessions {
		for _, t := range threads {
			paths[[2]string{t.Origin, t.Path}] = true
		}
		if threads[0].Rank > 0 {
			r.Inputs.Sessions++
		}
		if threads[0].Rank == 1 {
			end := slices.MaxFunc(threads, func(a, b *facts.ThreadCopy) int { return a.End.Compare(b.End) }).End
			r.Latest = &report.Session{ID: id, Project: threads[0].Project, End: report.OptionalTime(end), Turns: counts.LatestTurns}
		}
	}
	r.Inputs.Files = len(paths)
}

// noteDamage lists what could not be read or analysed.
func noteDamage(r *report.Report, opts Options, counts overview, judged describe.Session) {
	damaged := map[string]bool{}
	note := func(d report.Diagnostic, isLost bool) {
		r.Diagnostics = append(r.Diagnostics, d)
		if isLost {
			r.Inputs.LostRecords++
			damaged[d.File] = true
		}
	}
	for _, d := range opts.Input.Unreadable {
		note(report.Diagnostic{File: opts.view().Path(d.File), Message: d.Message}, true)
	}
	for _, d := range counts.damage {
		note(report.Diagnostic{File: opts.view().Path(d.Path), Line: d.Line, Message: d.Message}, d.Lost)
	}
	for _, d := range inOrder(judged.Lost) {
		if !damaged[d.File] { // or else that is why
			note(d, true)
		}
	}
	commands := inOrder(judged.Unanalysed)
	r.Diagnostics = append(r.Diagnostics, commands...)
	r.Inputs.Unanalysed = len(commands)
}

func inOrder(list []report.Diagnostic) []report.Diagnostic {
	return slices.Compact(slices.SortedFunc(slices.Values(list), func(a, b report.Diagnostic) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }))
}

func noteAudit(r *report.Report, audited *audit.Matches) {
	if audited == nil {
		return
	}
	r.Audit = &audited.Summary
	r.Diagnostics = append(audited.Flaws, r.Diagnostics...)
	if n := r.Audit.Unmatched; n > 0 {
		r.Warn("the audit logs have %s that no transcript has, so transcripts are missing", words.Count(n, "refusal"))
	}
}

func verdictCase(r *report.Report, p *policy.Policy, opts Options, rules ruling) verdict.Case {
	scope := opts.Filter.Scope
	c := verdict.Case{
		Policy: p, Rules: rules.results, Blocks: rules.blocks, Require: opts.Demands.Require, AllowPartial: opts.Demands.AllowPartial,
		Filtered: len(scope.Sessions)+len(scope.Projects)+len(scope.Origins) > 0 || !scope.Since.IsZero() || !scope.Until.IsZero(),
		Files:    r.Inputs.Files, Calls: r.Inputs.Calls, Lost: r.Inputs.LostRecords, Unanalysed: r.Inputs.Unanalysed, CutRuns: r.Inputs.CutRuns,
	}
	if !opts.Demands.SkillOnly {
		c.Where = cmp.Or(words.Some(opts.Input.Sources, 3), "the store")
	}
	return c
}
