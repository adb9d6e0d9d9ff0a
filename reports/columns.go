package reports

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// column says what a table shows of a T, in a terminal and in Markdown.
type column[T any] struct {
	title  string
	layout byte // l for left, r for right, f for left and cut to fit
	of     func(T) cell
}

func plainColumn[T any](title string, layout byte, text func(T) string) column[T] {
	return column[T]{title, layout, func(item T) cell { return cell{text: text(item)} }}
}

func left[T any](title string, text func(T) string) column[T] { return plainColumn(title, 'l', text) }

func right[T any](title string, text func(T) string) column[T] { return plainColumn(title, 'r', text) }

func flexible[T any](title string, text func(T) string) column[T] {
	return plainColumn(title, 'f', text)
}

// grid is a filled table.
type grid struct {
	titles []string
	layout string
	rows   [][]cell
}

// texts returns the titles and then the rows, for the page.
func (g grid) texts() [][]string {
	texts := [][]string{g.titles}
	for _, row := range g.rows {
		line := make([]string, len(row))
		for i, c := range row {
			line[i] = c.text
		}
		texts = append(texts, line)
	}
	return texts
}

// fill leaves out each column that has nothing to say of any item.
func fill[T any](list []T, columns []column[T]) grid {
	g := grid{rows: make([][]cell, len(list))}
	for _, c := range columns {
		if !slices.ContainsFunc(list, func(item T) bool { text := c.of(item).text; return text != "" && text != "?" }) {
			continue
		}
		g.titles, g.layout = append(g.titles, c.title), g.layout+string(c.layout)
		for i, item := range list {
			g.rows[i] = append(g.rows[i], c.of(item))
		}
	}
	return g
}

// tabulate writes a table whose flexible columns give way, the widest first, until it fits the page.
func tabulate[T any](p *page, list []T, columns ...column[T]) {
	const gap, narrowest = 2, 12
	if len(list) == 0 {
		return
	}
	g := fill(list, columns)
	widths, total := make([]int, len(g.titles)), -gap
	for i, title := range g.titles {
		g.titles[i], widths[i] = strings.ToUpper(title), len(title)
		for _, row := range g.rows {
			widths[i] = max(widths[i], min(width, runewidth.StringWidth(Safe(row[i].text))))
		}
		total += widths[i] + gap
	}
	for ; total > cmp.Or(p.wide, width); total-- {
		widest, most := -1, narrowest
		for i, w := range widths {
			if g.layout[i] == 'f' && w > most {
				widest, most = i, w
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	for _, row := range g.rows {
		for i := range row {
			row[i].text = runewidth.Truncate(Safe(row[i].text), widths[i], "…")
		}
	}
	p.table(g.layout, g.titles, g.rows)
}

var ruleColumns = []column[report.RuleResult]{
	{"Rule", 'l', func(r report.RuleResult) cell { return idCell(r.ID, r.Standing) }},
	left("Result", tally),
	flexible("Criterion", func(r report.RuleResult) string { return r.Criterion }),
}

var causeColumns = []column[report.Cause]{
	flexible("Cause", func(c report.Cause) string { return c.Cause }),
	left("Guard", func(c report.Cause) string { return string(c.Guard) }),
	right("Blocks", func(c report.Cause) string { return words.Number(c.Blocks) }),
	flexible("Episodes", endings),
	right("Turns", func(c report.Cause) string { return words.Number(c.Turns) }),
	right("Time", func(c report.Cause) string { return words.Seconds(c.Seconds) }),
	right("USD", func(c report.Cause) string { return dollars(c.Cost) }),
	right("Re-read", func(c report.Cause) string { return nonZero(c.Reread) }),
}

func (s Style) hookColumns() []column[report.Hook] {
	return []column[report.Hook]{
		flexible("Hook", func(h report.Hook) string { return h.Hook }),
		left("Event", func(h report.Hook) string { return h.Event }),
		right("Blocks", func(h report.Hook) string { return nonZero(h.Blocks) }),
		right("Objections", func(h report.Hook) string { return nonZero(h.Objections) }),
		flexible("Failures", func(h report.Hook) string { return nonZero(h.Failures) + exitCodes(h) }),
		right("Timeouts", func(h report.Hook) string { return nonZero(h.Timeouts) }),
		right("Time", func(h report.Hook) string { return seconds(h.Seconds) }),
		right("Slowest", func(h report.Hook) string { return seconds(h.Slowest) }),
		left("Last failed", func(h report.Hook) string { return s.day(h.LastFailed) }),
	}
}

func (s Style) day(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.In(s.Zone).Format(time.DateOnly)
}

func idCell(id string, standing report.Verdict) cell {
	return cell{mark(standing) + " " + id, inkOf(standing)}
}

func (s Style) episodeColumns() []column[*report.Episode] {
	return []column[*report.Episode]{
		{"Episode", 'l', func(e *report.Episode) cell { return idCell(e.ID, e.Standing) }},
		left("Day", func(e *report.Episode) string { return s.day(e.Time) }),
		flexible("Cause", func(e *report.Episode) string { return e.Cause }),
		flexible("Aim", s.aim),
		right("Blocks", func(e *report.Episode) string { return words.Number(len(e.Blocks)) }),
		left("Ending", func(e *report.Episode) string { return string(e.Ending) }),
		right("Turns", func(e *report.Episode) string { return words.Number(e.Turns) }),
		right("Time", func(e *report.Episode) string { return words.Seconds(e.Seconds) }),
		right("USD", func(e *report.Episode) string { return dollars(e.Cost) }),
	}
}

func (s Style) blockColumns(episodes map[string]*report.Episode) []column[*report.Block] {
	return []column[*report.Block]{
		{"Block", 'l', func(b *report.Block) cell { return idCell(b.ID, b.Standing) }},
		left("Day", func(b *report.Block) string { return s.day(b.Time) }),
		flexible("Cause", func(b *report.Block) string { return b.Cause }),
		flexible("Tool", func(b *report.Block) string { return tool(b.Tool) }),
		left("Ending", func(b *report.Block) string { return endingOf(b, episodes) }),
		right("Retries", func(b *report.Block) string { return nonZero(b.Retries) }),
		right("Re-read", func(b *report.Block) string {
			if len(b.Reads) == 0 {
				return ""
			}
			return words.Tokens(b.RereadTokens, b.TokensEstimated)
		}),
		flexible("Broke", func(b *report.Block) string { return strings.Join(slices.Concat(b.FailedRules, b.WarnedRules), ", ") }),
	}
}
