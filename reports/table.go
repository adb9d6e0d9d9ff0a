package reports

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// layout is how a column holds its texts.
type layout int

const (
	flushLeft layout = iota
	flushRight
	cutToFit // on the left, and shortened if the table is too wide
)

// column says what a table shows of a T, in a terminal, in Markdown and on the page.
type column[T any] struct {
	title  string
	layout layout
	of     func(T) cell
}

type cell struct {
	text  string
	color ink
}

func plainColumn[T any](title string, l layout, text func(T) string) column[T] {
	return column[T]{title, l, func(item T) cell { return cell{text: text(item)} }}
}

func left[T any](title string, text func(T) string) column[T] {
	return plainColumn(title, flushLeft, text)
}

func right[T any](title string, text func(T) string) column[T] {
	return plainColumn(title, flushRight, text)
}

func flexible[T any](title string, text func(T) string) column[T] {
	return plainColumn(title, cutToFit, text)
}

func idCell(id string, standing report.Verdict) cell {
	return cell{mark(standing) + " " + id, inkOf(standing)}
}

// nonZero words a count, and leaves a cell empty that has nothing to say.
func nonZero(n int) string {
	if n == 0 {
		return ""
	}
	return words.Number(n)
}

// seconds words a time, and leaves a cell empty if that is unknown.
func seconds(s *float64) string {
	if s == nil {
		return ""
	}
	return words.Duration(*s)
}

// grid is a filled table.
type grid struct {
	titles  []string
	layouts []layout
	rows    [][]cell
}

// fill leaves out each column that has nothing to say of any item.
func fill[T any](list []T, columns []column[T]) grid {
	g := grid{rows: make([][]cell, len(list))}
	for _, c := range columns {
		saysSomething := func(item T) bool {
			text := c.of(item).text
			return text != "" && text != "?"
		}
		if !slices.ContainsFunc(list, saysSomething) {
			continue
		}
		g.titles = append(g.titles, c.title)
		g.layouts = append(g.layouts, c.layout)
		for i, item := range list {
			g.rows[i] = append(g.rows[i], c.of(item))
		}
	}
	return g
}

const columnGap = "  "

// widths returns how wide each column may be. Those that are cut to fit give way, the widest first.
func (g grid) widths(room int) []int {
	const narrowest = 12
	widths := make([]int, len(g.titles))
	total := -len(columnGap)
	for i, title := range g.titles {
		widths[i] = len(title)
		for _, row := range g.rows {
			widths[i] = max(widths[i], min(width, twwidth.Width(Safe(row[i].text))))
		}
		total += widths[i] + len(columnGap)
	}
	for range total - room {
		widest := -1
		for i, w := range widths {
			if g.layouts[i] == cutToFit && w > narrowest && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		if widest >= 0 {
			widths[widest]--
		}
	}
	return widths
}

// tabulate writes a table that fits the terminal, if the list has any items.
func tabulate[T any](p *page, list []T, columns ...column[T]) {
	if len(list) == 0 {
		return
	}
	g := fill(list, columns)
	for i, room := range g.widths(cmp.Or(p.wide, width)) {
		g.titles[i] = strings.ToUpper(g.titles[i])
		for _, row := range g.rows {
			row[i].text = shorten(row[i].text, room)
		}
	}
	p.table(g)
}

// table writes columns without borders.
func (p *page) table(g grid) {
	alignment := make(tw.Alignment, len(g.titles))
	titles := make([]cell, len(g.titles))
	for i, title := range g.titles {
		titles[i] = cell{title, faint}
		alignment[i] = tw.AlignLeft
		if g.layouts[i] == flushRight {
			alignment[i] = tw.AlignRight
		}
	}
	var out bytes.Buffer
	table := tablewriter.NewTable(&out,
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: columnGap, Overwrite: true}),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithRowAutoWrap(tw.WrapNone))
	for _, row := range slices.Concat([][]cell{titles}, g.rows) {
		texts := make([]string, len(row))
		for i, c := range row {
			texts[i] = p.paint(c.color, Safe(c.text))
		}
		p.err = cmp.Or(p.err, table.Append(texts))
	}
	p.err = cmp.Or(p.err, table.Render())
	for line := range strings.Lines(out.String()) {
		p.out.WriteString(safeLine(strings.TrimRight(line, " \n")) + "\n")
	}
}
