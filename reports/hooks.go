package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"fmt"
	"slices"
	"strings"
)

// This file words hooks. None of it is escaped yet.

// troubled returns the hooks that are broken or slow.
func troubled(hooks []report.Hook) []report.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(h report.Hook) bool { return trouble(h) == "" })
}

func isSlow(h report.Hook) bool { return h.Slow || h.Timeouts > 0 }

func trouble(h report.Hook) string {
	var parts []string
	if h.Failures > 0 {
		parts = append(parts, "failed "+words.Times(h.Failures)+exitCodes(h))
	}
	if h.Timeouts > 0 {
		parts = append(parts, "timed out "+words.Times(h.Timeouts))
	}
	if h.Slow && h.Seconds != nil {
		parts = append(parts, fmt.Sprintf("took %s in %s", words.Duration(*h.Seconds), words.Count(h.TimedRuns, "run")))
	}
	return strings.Join(parts, ", ")
}

func exitCodes(h report.Hook) string {
	var parts []string
	for _, c := range h.ExitCodes {
		switch {
		case c.Code == nil:
		case len(h.ExitCodes) == 1:
			parts = append(parts, fmt.Sprintf("exit %d", *c.Code))
		default:
			parts = append(parts, fmt.Sprintf("%d× exit %d", c.Count, *c.Code))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// failingSince says when a hook failed, if that is known.
func (s Style) failingSince(h report.Hook) string {
	first, last := s.day(h.FirstFailed), s.day(h.LastFailed)
	switch {
	case last == "":
		return ""
	case first == last || first == "":
		return "last failed on " + last
	}
	return "failing since " + first + ", last on " + last
}

func hookName(h report.Hook) string { return named(h.Hook, h.Label) }

// inlineCommand returns a hook's command, unless its name already says what runs.
func inlineCommand(h report.Hook) string {
	if strings.Contains(h.Command, h.Hook) {
		return ""
	}
	return h.Command
}

func (s Style) hookColumns() []column[report.Hook] {
	return []column[report.Hook]{
		flexible("Hook", hookName),
		left("Event", func(h report.Hook) string { return h.Event }),
		right("Blocks", func(h report.Hook) string { return nonZero(h.Blocks) }),
		right("Objections", func(h report.Hook) string { return nonZero(h.Objections) }),
		flexible("Failures", func(h report.Hook) string { return nonZero(h.Failures) + exitCodes(h) }),
		right("Timeouts", func(h report.Hook) string { return nonZero(h.Timeouts) }),
		right("Time", func(h report.Hook) string { return seconds(h.Seconds) }),
		right("Slowest", func(h report.Hook) string { return seconds(h.Slowest) }),
		left("First failed", func(h report.Hook) string { return s.day(h.FirstFailed) }),
		left("Last failed", func(h report.Hook) string { return s.day(h.LastFailed) }),
	}
}
