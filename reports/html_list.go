package reports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file lays out the page's list of episodes.

// row is an entry of the list: an episode, or a block that forms none.
type row struct {
	*report.Episode
	Blocks []*report.Block
	Facts  rowFacts
}

// rowFacts is what the page's script filters, sorts and draws a row by.
type rowFacts struct {
	Ending  policy.Ending `json:"ending"`
	Age     int           `json:"age"` // 0 for the latest
	Turns   int           `json:"turns"`
	Seconds *float64      `json:"seconds"`
	USD     *float64      `json:"usd"`
	Blocks  []blockFacts  `json:"blocks"`
}

type blockFacts struct {
	ID      string      `json:"id"`
	Cause   string      `json:"cause"`
	Guard   policy.Kind `json:"guard"`
	Day     string      `json:"day"`
	Retries int         `json:"retries"` // of its episode, which the first block carries
	Reread  int         `json:"reread"`
}

const (
	undated                 = "undated"
	noEpisode policy.Ending = "none"
)

// shownEnding counts an episode as sidestepped even if that came after it had passed.
func shownEnding(e *report.Episode) policy.Ending {
	if e.SidesteppedBy != nil {
		return policy.Sidestepped
	}
	return e.Ending
}

// rowsOf returns the rows with the most turns first.
func (s Style) rowsOf(r *report.Report) (rows []*row) {
	episodes := indexEpisodes(r)
	byID := map[string]*row{}
	for _, b := range r.Blocks {
		e := episodes.of(b)
		if e == nil {
			e = standIn(b)
		}
		facts := blockFacts{b.ID, Safe(b.Cause), b.Guard, cmp.Or(s.day(b.Time), undated), 0, b.OwnRereadTokens}
		entry := byID[e.ID]
		if entry == nil {
			entry = &row{Episode: e, Facts: rowFacts{Ending: shownEnding(e), Turns: e.Turns, Seconds: e.Seconds, USD: e.USD}}
			byID[e.ID] = entry
			rows = append(rows, entry)
			facts.Retries = e.Retries
		}
		entry.Blocks = append(entry.Blocks, b)
		entry.Facts.Blocks = append(entry.Facts.Blocks, facts)
	}
	slices.Reverse(rows)
	for i, row := range rows {
		row.Facts.Age = i
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return b.Turns - a.Turns })
	return rows
}

// standIn gives a block that forms no episode the shape of one.
func standIn(b *report.Block) *report.Episode {
	return &report.Episode{
		ID: b.ID, Cause: b.Cause, Label: b.Label, Guard: b.Guard, SessionID: b.SessionID, Origin: b.Origin, Time: b.Time,
		Tool: b.Tool, Aim: cmp.Or(b.Command, b.Path), Ending: noEpisode, Standing: b.Standing, Steps: b.Steps,
	}
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// Broken names the rules that the row's blocks failed, were warned by, or left in doubt.
func (r *row) Broken() string {
	var rules []string
	for _, b := range r.Blocks {
		rules = slices.Concat(rules, b.FailedRules, b.WarnedRules, b.UnclearRules)
	}
	return strings.Join(distinct(rules), ", ")
}

// Reread names the files that were re-read.
func (r *row) Reread() string {
	var names []string
	for _, b := range r.Blocks {
		for _, read := range b.Reads {
			names = append(names, path.Base(cmp.Or(read.Path, read.Set)))
		}
	}
	return strings.Join(distinct(names), ", ")
}

// choices is what the list can be filtered by.
type choices struct {
	Causes map[string]string // each one's name, and how it is shown
	Guards []string
	Days   []string
}

func choicesOf(rows []*row) choices {
	c := choices{Causes: map[string]string{}}
	for _, row := range rows {
		for i, b := range row.Blocks {
			c.Causes[b.Cause] = named(b.Cause, b.Label)
			c.Guards = append(c.Guards, string(b.Guard))
			c.Days = append(c.Days, row.Facts.Blocks[i].Day)
		}
	}
	c.Guards = distinct(c.Guards)
	c.Days = distinct(c.Days)
	return c
}
