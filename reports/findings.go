package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file words findings, and lists them with the blocks for a CI log. None of it is escaped yet.

// finding stands for Count findings: a hook that fails on every call is told of once.
type finding struct {
	report.Finding
	Count int
}

// latestFindings returns the findings, failures before warnings, and latest first.
func latestFindings(r *report.Report) (list []finding) {
	told := map[[3]string]int{}
	for _, f := range slices.Backward(r.Findings) {
		key := [3]string{f.Rule, string(f.Level), f.Cause}
		if i, ok := told[key]; ok && f.Cause != "" {
			list[i].Count++
		} else {
			told[key] = len(list)
			list = append(list, finding{f, 1})
		}
	}
	slices.SortStableFunc(list, func(a, b finding) int { return cmp.Compare(a.Level, b.Level) })
	return list
}

func (s Style) finding(f finding) string {
	text := f.Message
	if f.Cause != "" {
		text = f.Cause + ": " + text
	}
	if f.Count > 1 {
		text += fmt.Sprintf(" (the latest of %s)", words.Count(f.Count, "call"))
	}
	if len(f.Paths) > 0 {
		paths := slices.Clone(f.Paths)
		for i := range paths {
			paths[i] = s.path(paths[i])
		}
		text = words.Some(paths, 3) + ": " + text
	}
	switch {
	case f.Repaired == nil:
		return text
	case *f.Repaired:
		return text + ". A later sync repaired the drift"
	}
	return text + ". No later sync repaired the drift"
}

// incident is a place in a transcript where some rules were broken, or are in doubt.
type incident struct {
	rules       []string
	failed      bool
	title, text string
	file        string
	line        int
}

func (s Style) incidents(r *report.Report) (list []incident) {
	tell := s.teller(r)
	for _, b := range flagged(r) {
		rules := slices.Concat(b.FailedRules, b.WarnedRules)
		list = append(list, incident{rules, len(b.FailedRules) > 0, broken(b), tell(b), b.File, b.Line})
	}
	for _, b := range doubted(r) {
		title := "unclear " + strings.Join(b.UnclearRules, ", ")
		text := fmt.Sprintf("block %s: %s; a waiver settles it", b.ID, s.doubt(b))
		list = append(list, incident{b.UnclearRules, false, title, text, b.File, b.Line})
	}
	for _, f := range latestFindings(r) {
		list = append(list, incident{[]string{f.Rule}, f.Level == report.Fail, f.Rule, s.finding(f), f.File, f.Line})
	}
	return list
}
