package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// This file words the things that several formats say. None of it is escaped yet.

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

func strength(s *report.Strength) string {
	return fmt.Sprintf("%s in %s still allows a failure rate of %s (95%% confidence)",
		words.Count(s.Failures, "failure"), words.Count(s.Blocks, "block"), words.Percent(s.MaxRate))
}

// mark gives a tick only to what was tested and held.
func mark(v report.Verdict) string {
	switch v {
	case report.Pass:
		return "✓"
	case report.Fail, report.Inconclusive:
		return "✗"
	case report.Warn:
		return "!"
	default:
		return "–"
	}
}

func tally(r report.RuleResult) string {
	if r.Verdict == report.NotExercised {
		return "not exercised"
	}
	verb := "failed"
	if r.Verdict == report.Warn {
		verb = "warned"
	}
	text := fmt.Sprintf("%s of %s %s", words.Number(r.Failed), words.Count(r.Judged, r.Unit), verb)
	if r.MaxFailureRate > 0 {
		text += ", " + words.Percent(r.MaxFailureRate) + " allowed"
	}
	if r.Open > 0 {
		text += ", " + words.Number(r.Open) + " open"
	}
	if r.Waived > 0 {
		text += ", " + words.Number(r.Waived) + " waived"
	}
	return text
}

func tool(name string) string { return words.Clip(cmp.Or(call.BareTool(name), "a call"), 40) }

func refused(b *report.Block) string {
	text := fmt.Sprintf("%s refused %s", b.Guard, tool(b.Tool))
	if b.AgentID != nil {
		text += " in a subagent"
	}
	return text
}

func outcome(b *report.Block) string { return strings.ReplaceAll(string(b.Outcome), "_", " ") }

// cost sums up what followed a block.
func cost(b *report.Block) string {
	parts := []string{words.Tokens(b.RereadTokens, b.TokensEstimated && len(b.Reads) > 0) + " tokens re-read"}
	switch {
	case b.TokensToRoute != nil:
		parts = append(parts, words.Tokens(b.TokensToRoute, b.TokensEstimated && *b.TokensToRoute > 0)+" before the route")
	case b.Route != "":
		parts = append(parts, "route "+b.Route+" not taken")
	}
	if b.Retries > 0 {
		parts = append(parts, words.Count(b.Retries, "retry"))
	}
	return strings.Join(parts, ", ")
}

// aftermath is a block's cost or, if that does not show why it broke a rule, the rules' own words.
func aftermath(b *report.Block) string {
	var whys []string
	for _, c := range b.Checks {
		if c.Result == report.CheckFailed || c.Result == report.CheckWarned {
			whys = append(whys, c.Why)
		}
	}
	if len(whys) == 0 || len(b.Reads) > 0 || b.Route != "" {
		return cost(b)
	}
	return strings.Join(whys, dot)
}

func directions(b *report.Block) string {
	var parts []string
	if b.NextAction != "" {
		parts = append(parts, "next_action "+b.NextAction)
	}
	if b.Doc != "" {
		parts = append(parts, "doc "+b.Doc)
	}
	return strings.Join(parts, dot)
}

func (s Style) read(r report.Read) string {
	return fmt.Sprintf("turn %d: %s %s (%s, %s tokens)", r.Turn, r.Via, s.path(r.Path), r.Set, words.Tokens(r.Tokens, r.Estimated))
}

// story is a block on one line.
func (s Style) story(b *report.Block) string {
	parts := []string{fmt.Sprintf("block %s: %s, cause %s", b.ID, refused(b), b.Cause)}
	for _, r := range capped(b.Reads, 5) {
		parts = append(parts, s.read(r))
	}
	return strings.Join(append(parts, aftermath(b), outcome(b)), "; ")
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

// notes lists what a reader should know beside the verdict.
func (s Style) notes(r *report.Report) (notes []string) {
	for _, b := range r.Blocks {
		if b.Waiver != "" {
			notes = append(notes, fmt.Sprintf("block %s is waived: %s", b.ID, b.Waiver))
		}
	}
	notes = append(notes, r.Warnings...)
	for _, d := range r.Diagnostics {
		notes = append(notes, s.place(d.File, d.Line)+": "+d.Message)
	}
	return notes
}

// flagged returns the blocks that broke a rule, latest first, and failures before warnings.
func flagged(r *report.Report) []*report.Block {
	blocks := r.Failing()
	for _, b := range slices.Backward(r.Blocks) {
		if len(b.FailedRules) == 0 && len(b.WarnedRules) > 0 {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func broken(b *report.Block) string {
	var parts []string
	if len(b.FailedRules) > 0 {
		parts = append(parts, "failed "+strings.Join(b.FailedRules, ", "))
	}
	if len(b.WarnedRules) > 0 {
		parts = append(parts, "warned by "+strings.Join(b.WarnedRules, ", "))
	}
	return strings.Join(parts, "; ")
}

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
			told[key], list = len(list), append(list, finding{f, 1})
		}
	}
	slices.SortStableFunc(list, func(a, b finding) int { return cmp.Compare(a.Level, b.Level) })
	return list
}
