package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"cmp"
	"strings"
)

// This file words episodes and their calls. None of it is escaped yet.

// episodeIndex finds the episodes of a report by their ids.
type episodeIndex map[string]*report.Episode

func indexEpisodes(r *report.Report) episodeIndex {
	episodes := make(episodeIndex, len(r.Episodes))
	for _, e := range r.Episodes {
		episodes[e.ID] = e
	}
	return episodes
}

// of returns nil for a block that forms no episode.
func (index episodeIndex) of(b *report.Block) *report.Episode {
	return index[policy.Value(b.Episode, "")]
}

func (index episodeIndex) endingOf(b *report.Block) policy.Ending {
	if e := index.of(b); e != nil {
		return e.Ending
	}
	return ""
}

func (s Style) aim(e *report.Episode) string {
	if s.Home == "" {
		return cmp.Or(e.Aim, tool(e.Tool))
	}
	return cmp.Or(strings.ReplaceAll(e.Aim, " "+s.Home+"/", " ~/"), tool(e.Tool))
}

// attempt says which call reached an aim, or may have.
func (s Style) attempt(a *report.Attempt) string {
	text := tool(a.Tool)
	if a.AgentID != nil {
		text += " in a subagent"
	}
	if a.Role != "" {
		text += " as " + a.Role
	}
	if a.Part != "" {
		text += ": " + s.path(a.Part)
	}
	return text
}

// roles words the parts that a call plays.
func roles(c report.StepCall) string {
	var parts []string
	for _, role := range c.Roles {
		switch {
		case role == report.RoleRead:
			parts = append(parts, strings.Join(c.Sets, "+")+" read")
		case role == report.RoleBypass:
			parts = append(parts, "sidestep")
		case role == report.RoleSettles && len(c.Roles) > 1: // Its other role says how.
		default:
			parts = append(parts, string(role))
		}
	}
	return strings.Join(parts, ", ")
}

func (s Style) episodeColumns() []column[*report.Episode] {
	return []column[*report.Episode]{
		{"Episode", flushLeft, func(e *report.Episode) cell { return idCell(e.ID, e.Standing) }},
		left("Day", func(e *report.Episode) string { return s.day(e.Time) }),
		flexible("Cause", func(e *report.Episode) string { return named(e.Cause, e.Label) }),
		flexible("Aim", s.aim),
		right("Blocks", func(e *report.Episode) string { return words.Number(len(e.Blocks)) }),
		left("Ending", func(e *report.Episode) string { return string(e.Ending) }),
		right("Turns", func(e *report.Episode) string { return words.Number(e.Turns) }),
		right("Time", func(e *report.Episode) string { return words.Seconds(e.Seconds) }),
		right("USD", func(e *report.Episode) string { return dollars(e.Cost) }),
	}
}
