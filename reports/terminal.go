package reports

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

const width = 100

// page is text for a terminal. All that goes into it is made Safe.
type page struct {
	Style
	wide int // the columns that a table may take, if more than usual
	out  bytes.Buffer
	err  error
}

func (s Style) print(w io.Writer, draw func(*page)) error {
	p := &page{Style: s}
	if draw(p); p.err != nil {
		return p.err
	}
	_, err := p.out.WriteTo(w)
	return err
}

// ink is an SGR parameter.
type ink string

const (
	plain  ink = ""
	bold   ink = "1"
	faint  ink = "2"
	red    ink = "1;31"
	green  ink = "1;32"
	yellow ink = "1;33"
)

func inkOf(v report.Verdict) ink {
	switch v {
	case report.Pass:
		return green
	case report.Fail:
		return red
	case report.NotExercised:
		return faint
	default:
		return yellow
	}
}

func (p *page) paint(color ink, safe string) string {
	if !p.Color || color == plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(color) + "m" + safe + "\x1b[0m"
}

func (p *page) blank() { p.out.WriteByte('\n') }

// line writes a label and a text, however long they are.
func (p *page) line(color ink, label, text string) {
	p.out.WriteString(strings.TrimRight(safeLine(p.paint(color, Safe(label))+Safe(text)), " ") + "\n")
}

// wrap writes a label and a text that continues below its own start.
func (p *page) wrap(color ink, label, text string) {
	indent := runewidth.StringWidth(Safe(label))
	room, rest := max(20, width-indent), Safe(text)
	for runewidth.StringWidth(rest) > room {
		head := runewidth.Truncate(rest, room, "")
		if space := strings.LastIndexByte(rest[:len(head)+1], ' '); space > 0 {
			head = rest[:space]
		}
		p.line(color, label, head)
		label, rest = strings.Repeat(" ", indent), strings.TrimLeft(rest[len(head):], " ")
	}
	p.line(color, label, rest)
}

// clip writes a label and as much of a text as fits on the line.
func (p *page) clip(color ink, label, text string) {
	p.line(color, label, runewidth.Truncate(Safe(text), width-runewidth.StringWidth(Safe(label)), "…"))
}

// heading starts a list of n entries, if there are any. which says how those within the limit were chosen.
func (p *page) heading(title, which string, n int) {
	if n == 0 {
		return
	}
	p.blank()
	if p.Limit > 0 && n > p.Limit {
		p.line(bold, title, fmt.Sprintf(" (%s %d of %s; --limit 0 shows all)", which, p.Limit, words.Number(n)))
	} else {
		p.line(bold, title, "")
	}
}

// suggest words a command on the report's input, which it spells out if that leaves room.
func (s Style) suggest(command string, room int) string {
	text := strings.TrimSpace("bro-audit " + command + " " + s.Input)
	if runewidth.StringWidth(Safe(text)) > room {
		return "bro-audit " + command + " PATH..."
	}
	return text
}

func (p *page) offerStory(id string) {
	const label = "Turn by turn: "
	p.line(faint, label, p.suggest("explain "+id, width-len(label)))
}

// tail fits s into n columns by dropping its start, since a path's end says most.
func tail(s string, n int) string {
	s = Safe(s)
	if over := runewidth.StringWidth(s) - n; over > 0 {
		return runewidth.TruncateLeft(s, over+1, "…")
	}
	return s
}

// cell is a table cell.
type cell struct {
	text  string
	color ink
}

func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}

// table writes borderless columns. align has an l or an r for each.
func (p *page) table(align string, header []string, rows [][]cell) {
	alignment := make(tw.Alignment, len(align))
	for i := range alignment {
		if alignment[i] = tw.AlignLeft; align[i] == 'r' {
			alignment[i] = tw.AlignRight
		}
	}
	var out bytes.Buffer
	table := tablewriter.NewTable(&out,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}}),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithAlignment(alignment), tablewriter.WithRowAutoWrap(tw.WrapNone))
	titles := cells(header...)
	for i := range titles {
		titles[i].color = faint
	}
	for _, row := range slices.Concat([][]cell{titles}, rows) {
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

// capped returns as much of a list as the style allows.
func capped[T any](list []T, limit int) []T {
	if limit == 0 {
		return list
	}
	return list[:min(len(list), limit)]
}
