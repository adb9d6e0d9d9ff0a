package metrics

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/verdict"
)

// newReport puts together all of a report but its verdict.
func newReport(p *policy.Policy, opts Options, stock inventory, counts census, judged judgedSession, audit *auditing, rules ruling) *Report {
	r := &Report{
		Schema: 1, Scope: scopeOf(opts, stock), Rules: rules.results, Findings: rules.findings,
		Policy: PolicySummary{
			Presets: append([]string{}, p.Presets...), File: opts.display(p.File), Window: *p.Window, MinBlocks: *p.MinBlocks, PricesOf: p.PricesOf,
		},
		Blocks: make([]*Block, 0, len(judged.blocks)), Episodes: append([]*Episode{}, judged.episodes...), Warnings: []string{}, Diagnostics: []Diagnostic{},
		split: counts.split,
	}
	shown := judged.shown()
	for _, b := range shown {
		r.Blocks = append(r.Blocks, b.Block)
	}
	r.countInputs(p, opts, stock, counts)
	r.noteDamage(opts, stock, counts, judged)
	r.noteAudit(audit)
	r.sumUp(opts.Zone)
	r.rateEpisodes()
	r.warnAboutDirections(p)

	r.Causes, r.Spent = rankCauses(r.Blocks, r.Episodes, judged.spentOn), totalOf(judged.spent)
	hooks, onHooks := sumUpHooks(counts.Hooks, shown, opts)
	r.Hooks, r.Advice = hooks, advise(judged.blocks, r.Episodes, r.Causes, onHooks)
	if opts.Unclaimed {
		r.Unclaimed = cluster(stock.others)
	}
	if opts.News {
		r.News = news(p, shown, r.Findings, counts.lastPrompt(stock, opts))
	}
	return r
}

func scopeOf(opts Options, stock inventory) Scope {
	scope := Scope{
		Sources: append([]string{}, opts.Sources...), Store: opts.Store, Sessions: opts.Scope.Sessions, Guards: opts.Guards, Causes: opts.Causes,
		Origins: opts.Scope.Origins, Since: optionalTime(opts.Scope.Since), Until: optionalTime(opts.Scope.Until), Last: opts.Scope.Last,
		TimeZone: zoneLabel(opts.Zone, stock),
	}
	if len(opts.Scope.Projects) > 0 {
		scope.Project = opts.Scope.Projects[0]
	}
	return scope
}

// zoneLabel names each offset that a zone had while the threads ran.
func zoneLabel(zone *time.Location, stock inventory) string {
	type offset struct {
		seconds int
		name    string
	}
	seen := map[offset]time.Time{}
	note := func(t time.Time) {
		name, seconds := t.In(zone).Zone()
		seen[offset{seconds, name}] = t.In(zone)
	}
	for _, t := range stock.threads {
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
		if labels = append(labels, o.name); o.seconds != 0 {
			labels[len(labels)-1] += seen[o].Format(" (UTC-07:00)")
		}
	}
	return strings.Join(labels, " or ")
}

func (r *Report) countInputs(p *policy.Policy, opts Options, stock inventory, counts census) {
	var spent episode.Cost
	for _, model := range counts.Spending {
		spent = spent.Plus(episode.CostOf(policy.PriceOf(p, model.Model), model.Turns, model.Usage))
	}
	r.Inputs = Inputs{Turns: counts.Turns, Calls: counts.Calls, SkippedFiles: counts.Skipped + opts.Skipped, UnpricedTurns: spent.Unpriced, CutRuns: stock.cutRuns()}
	if spent.Unpriced < spent.Turns {
		r.Inputs.USD = new(spent.USD())
	}
	paths := map[[2]string]bool{}
	for id, threads := range stock.sessions {
		for _, t := range threads {
			paths[[2]string{t.Origin, t.Path}] = true
		}
		if threads[0].Rank > 0 {
			r.Inputs.Sessions++
		}
		if threads[0].Rank == 1 {
			end := slices.MaxFunc(threads, func(a, b *facts.Copy) int { return a.End.Compare(b.End) }).End
			r.Latest = &Session{ID: id, Project: threads[0].Project, End: optionalTime(end), Turns: counts.LatestTurns}
		}
	}
	r.Inputs.Files = len(paths)
}

// noteDamage lists what could not be read or analysed.
func (r *Report) noteDamage(opts Options, stock inventory, counts census, judged judgedSession) {
	damaged := map[string]bool{}
	note := func(d Diagnostic, isLost bool) {
		if r.Diagnostics = append(r.Diagnostics, d); isLost {
			r.Inputs.LostRecords, damaged[d.File] = r.Inputs.LostRecords+1, true
		}
	}
	for _, d := range opts.Unreadable {
		note(Diagnostic{File: opts.display(d.File), Message: d.Message}, true)
	}
	for _, d := range counts.damage {
		note(Diagnostic{opts.display(d.Path), d.Line, d.Message}, d.Lost)
	}
	for _, d := range inOrder(judged.lost) {
		if !damaged[d.File] { // or else that is why
			note(d, true)
		}
	}
	commands := judged.unanalysed
	for _, deed := range counts.deeds {
		if deed.Unread != "" && opts.inPeriod(deed.Call.Time) {
			commands = append(commands, unanalysed(stock.threads[deed.Call.Thread], &deed.Call, string(deed.Unread), opts))
		}
	}
	commands = inOrder(commands)
	r.Diagnostics, r.Inputs.Unanalysed = append(r.Diagnostics, commands...), len(commands)
}

func inOrder(list []Diagnostic) []Diagnostic {
	return slices.Compact(slices.SortedFunc(slices.Values(list), func(a, b Diagnostic) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }))
}

func (r *Report) noteAudit(audit *auditing) {
	if audit == nil {
		return
	}
	r.Audit, r.Diagnostics = &audit.summary, append(audit.flaws, r.Diagnostics...)
	if n := r.Audit.Unmatched; n > 0 {
		r.warn("the audit logs have %s that no transcript has, so transcripts are missing", words.Count(n, "refusal"))
	}
}

func verdictCase(r *Report, p *policy.Policy, opts Options, rules ruling) verdict.Case {
	scope := opts.Scope
	c := verdict.Case{
		Policy: p, Rules: rules.results, Blocks: rules.blocks, Require: opts.Require, AllowPartial: opts.AllowPartial,
		Filtered: len(scope.Sessions)+len(scope.Projects)+len(scope.Origins) > 0 || !scope.Since.IsZero() || !scope.Until.IsZero(),
		Files:    r.Inputs.Files, Calls: r.Inputs.Calls, Lost: r.Inputs.LostRecords, Unanalysed: r.Inputs.Unanalysed, CutRuns: r.Inputs.CutRuns,
	}
	if !opts.SkillOnly {
		c.Where = cmp.Or(words.Some(opts.Sources, 3), "the store")
	}
	return c
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// inPeriod keeps what has no time: leaving it out could turn a fail into a pass.
func (o Options) inPeriod(t time.Time) bool {
	return t.IsZero() || !t.Before(o.Scope.Since) && (o.Scope.Until.IsZero() || t.Before(o.Scope.Until))
}

func (o Options) display(path string) string {
	if rel, ok := strings.CutPrefix(path, strings.TrimSuffix(o.Dir, "/")+"/"); ok && o.Dir != "" && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// optionalTime also leaves out a time that JSON cannot hold, which an older store may have.
func optionalTime(t time.Time) *time.Time {
	if t.IsZero() || t.Year() < 1 || t.Year() > 9999 {
		return nil
	}
	return &t
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
