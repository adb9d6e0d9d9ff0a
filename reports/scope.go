package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file words what a report covers, and what it could not. None of it is escaped yet.

const dot = " · "

func (s Style) scope(r *report.Report) string {
	sc := r.Scope
	sources := slices.Clone(sc.Sources)
	for i := range sources {
		sources[i] = s.path(sources[i])
	}
	parts := []string{words.Some(sources, 3)}
	add := func(given bool, text string) {
		if given {
			parts = append(parts, text)
		}
	}
	add(sc.Store != "" && !slices.Contains(sc.Sources, sc.Store), "kept in "+s.path(sc.Store))
	add(sc.Project != "", "project "+s.path(sc.Project))
	add(sc.Project == "" && sc.Store != "" && len(sc.Sessions) == 0, "all projects")
	add(len(sc.Sessions) > 0, "session "+words.Some(sc.Sessions, 3))
	add(sc.Last > 0, "latest "+words.Count(sc.Last, "session"))
	add(sc.Since != nil, "since "+s.time(sc.Since))
	add(sc.Until != nil, "before "+s.time(sc.Until))
	add(len(sc.Guards) > 0, "guard "+strings.Join(sc.Guards, ", "))
	add(len(sc.Causes) > 0, "cause "+strings.Join(sc.Causes, ", "))
	add(len(sc.Origins) > 0, "from "+strings.Join(sc.Origins, ", "))
	return strings.Join(parts, dot)
}

func inputs(r *report.Report) string {
	in := r.Inputs
	text := fmt.Sprintf("%s, %s and %s in %s", words.Count(in.Sessions, "session"), words.Count(in.Turns, "turn"),
		words.Count(len(r.Blocks), "block"), words.Count(in.Files, "file"))
	if in.SkippedFiles > 0 {
		text += fmt.Sprintf(" (%s skipped)", words.Count(in.SkippedFiles, "other file"))
	}
	return text + dot + "times in " + r.Scope.TimeZone
}

func (s Style) policy(r *report.Report) string {
	layers := slices.Clone(r.Policy.Presets)
	if r.Policy.File != "" {
		layers = append(layers, s.path(r.Policy.File))
	}
	return strings.Join(layers, " + ") + dot + "window of " + words.Count(r.Policy.Window, "turn")
}

func (s Style) audit(r *report.Report) string {
	a := r.Audit
	text := fmt.Sprintf("%s%s%d rows matched exactly and %d approximately; %s in no transcript",
		words.Count(len(a.Logs), "log"), dot, a.Exact, a.Approximate, words.Count(a.Unmatched, "refusal"))
	var writers []string
	for _, b := range r.Blocks {
		for _, m := range b.Audit {
			if m.Reads != nil && !slices.Contains(writers, m.FromNode) {
				writers = append(writers, m.FromNode)
			}
		}
	}
	if len(writers) > 0 {
		text += dot + "cost events by " + words.Some(writers, 3)
	}
	return text
}

func auditMatch(m report.AuditMatch) string {
	text := m.EventType + " by " + cmp.Or(m.FromNode, "an unnamed writer")
	if m.Reads != nil {
		text += ", counting " + words.Count(*m.Reads, "read")
	}
	if m.Approximate {
		text += " (approximate match)"
	}
	return text
}

// notes lists what a reader should know beside the verdict.
func (s Style) notes(r *report.Report) (notes []string) {
	for _, b := range r.Blocks {
		if b.Waiver != "" {
			notes = append(notes, fmt.Sprintf("block %s is waived: %s", b.ID, b.Waiver))
		}
	}
	for _, warning := range r.Warnings {
		isOnHiddenRule := func(rule report.RuleResult) bool {
			return !showsRule(r, rule) && strings.HasPrefix(warning, rule.ID+" ")
		}
		if !slices.ContainsFunc(r.Rules, isOnHiddenRule) {
			notes = append(notes, warning)
		}
	}
	for _, d := range r.Diagnostics {
		notes = append(notes, s.place(d.File, d.Line)+": "+d.Message)
	}
	return notes
}
