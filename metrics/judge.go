// Package metrics judges stored facts under a policy, and returns one Report.
// It finds the blocks, measures their windows and applies the rules. It never
// sees a transcript's JSON.
package metrics

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"bro-audit/internal/facts"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// Options says what to judge, and how strictly.
type Options struct {
	Scope queries.Scope
	// Here narrows the scope to the project with one of these paths, if it has a session.
	Here []string
	// Guards keeps only the blocks of these guard kinds or names.
	Guards       []string
	Require      []Requirement
	AllowPartial bool
	Skill        *Skill // the recovery skill to check
	News         bool   // fill in Report.News
	Stories      bool   // fill in each Block's Steps
	Unclaimed    bool   // fill in Report.Unclaimed

	// These are only reported.
	Sources    []string
	Store      string
	Unreadable []Diagnostic // files that should have been read; each counts as lost
	Dir        string       // files below it are shown by their relative path
	Zone       *time.Location
}

// Requirement asks for at least Count judged blocks of a guard.
type Requirement struct {
	Guard string
	Count int
}

// judge holds one judgement as it is worked out.
type judge struct {
	Options
	store  *queries.Store
	policy *policy.Policy
	report *Report

	threads  map[facts.ThreadID]*thread
	sessions map[string][]*thread
	errors   []*queries.Error // until they are classified
	logs     []facts.AuditLog
	events   map[facts.EventKind][]facts.Event
	refused  map[facts.CallKey]bool
	turns    map[turnKey]*turn
	cases    []*blockCase // in the order of report.Blocks

	frontTypes func() map[string]string
	err        error // from frontTypes
}

// Judge returns the report on what the store holds.
func Judge(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (*Report, error) {
	j := &judge{
		Options: opts, store: store, policy: p,
		threads: map[facts.ThreadID]*thread{}, sessions: map[string][]*thread{},
		events: map[facts.EventKind][]facts.Event{}, refused: map[facts.CallKey]bool{}, turns: map[turnKey]*turn{},
		report: &Report{
			Schema: 1, Reasons: []string{}, Rules: []RuleResult{}, Blocks: []*Block{},
			Findings: []Finding{}, Warnings: []string{}, Diagnostics: []Diagnostic{},
			Policy: PolicySummary{Presets: append([]string{}, p.Presets...), Window: *p.Window, MinBlocks: *p.MinBlocks},
		},
	}
	j.report.Policy.File = j.display(p.File)
	for _, step := range []func(context.Context) error{j.selectScope, j.gather, j.measure, j.applyRules} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("judging: %w", err)
		}
	}
	j.findNews()
	j.sumUp()
	j.decide()
	return j.report, j.err
}

func (j *judge) selectScope(ctx context.Context) error {
	if len(j.Here) > 0 {
		found, err := j.store.HasProject(ctx, j.Here)
		if err != nil {
			return err
		}
		if found {
			j.Scope.Projects = j.Here
		}
	}

	_, offset := time.Now().In(j.Zone).Zone()
	scope := Scope{
		Sources: append([]string{}, j.Sources...), Store: j.Store, Sessions: j.Scope.Sessions, Guards: j.Guards,
		Since: optionalTime(j.Scope.Since), Until: optionalTime(j.Scope.Until), Last: j.Scope.Last,
		TimeZone: time.Now().In(j.Zone).Format("MST"),
	}
	if offset != 0 {
		scope.TimeZone += time.Now().In(j.Zone).Format(" (UTC-07:00)")
	}
	if len(j.Scope.Projects) > 0 {
		scope.Project = j.Scope.Projects[0]
	}
	j.report.Scope = scope
	return j.store.Select(ctx, j.Scope)
}

// gather asks, side by side, the questions that finding the blocks needs.
func (j *judge) gather(ctx context.Context) error {
	var (
		threads []queries.Thread
		events  []facts.Event
		g       errgroup.Group
	)
	kinds := []facts.EventKind{facts.Handback, facts.HookFailure}
	if j.News {
		kinds = append(kinds, facts.Prompt)
	}
	g.Go(func() (err error) { j.errors, err = j.store.Errors(ctx); return err })
	g.Go(func() (err error) { threads, err = j.store.Threads(ctx); return err })
	g.Go(func() (err error) { events, err = j.store.Events(ctx, kinds...); return err })
	g.Go(func() (err error) { j.logs, err = j.store.AuditLogs(ctx); return err })
	if err := g.Wait(); err != nil {
		return err
	}
	for _, row := range threads {
		t := &thread{Thread: row}
		j.threads[t.ID] = t
		j.sessions[t.SessionID] = append(j.sessions[t.SessionID], t)
	}
	for _, e := range events {
		j.events[e.Kind] = append(j.events[e.Kind], e)
	}
	return nil
}

// measure finds the blocks, while a spare core counts what is in scope.
func (j *judge) measure(ctx context.Context) error {
	var (
		totals queries.Totals
		damage []queries.Damage
		g      errgroup.Group
	)
	g.Go(func() (err error) {
		if totals, err = j.store.Totals(ctx); err == nil {
			damage, err = j.store.Damage(ctx)
		}
		return err
	})
	g.Go(func() error { return j.findBlocks(ctx) })
	err := g.Wait()
	j.countInputs(totals, damage)
	return err
}

func (j *judge) countInputs(totals queries.Totals, damage []queries.Damage) {
	in := Inputs{Turns: totals.Turns, Calls: totals.Calls, SkippedFiles: totals.Skipped, LostRecords: len(j.Unreadable)}
	paths := map[string]bool{}
	for id, threads := range j.sessions {
		var end time.Time
		for _, t := range threads {
			paths[t.Path] = true
			if t.End.After(end) {
				end = t.End
			}
		}
		if threads[0].Rank > 0 {
			in.Sessions++
		}
		if threads[0].Rank == 1 {
			j.report.Latest = &Session{ID: id, Project: threads[0].Project, End: optionalTime(end), Turns: totals.LatestTurns}
		}
	}
	in.Files = len(paths)

	for _, d := range j.Unreadable {
		j.report.Diagnostics = append(j.report.Diagnostics, Diagnostic{j.display(d.File), 0, d.Message})
	}
	for _, d := range damage {
		j.report.Diagnostics = append(j.report.Diagnostics, Diagnostic{j.display(d.Path), d.Line, d.Message})
		if d.Lost {
			in.LostRecords++
		}
	}
	j.report.Inputs = in
}

// inPeriod keeps what has no time: leaving it out could turn a fail into a pass.
func (j *judge) inPeriod(t time.Time) bool {
	return t.IsZero() || !t.Before(j.Scope.Since) && (j.Scope.Until.IsZero() || t.Before(j.Scope.Until))
}

func (j *judge) display(path string) string {
	if rel, err := filepath.Rel(j.Dir, path); err == nil && j.Dir != "" && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func (j *judge) warn(format string, args ...any) {
	j.report.Warnings = append(j.report.Warnings, fmt.Sprintf(format, args...))
}

func optionalTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
