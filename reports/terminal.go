package reports

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// width is how many columns of a terminal a report takes.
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
	draw(p)
	if p.err != nil {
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
	indent := twwidth.Width(Safe(label))
	room := max(20, width-indent)
	rest := Safe(text)
	for twwidth.Width(rest) > room {
		head := twwidth.Truncate(rest, room)
		if space := strings.LastIndexByte(rest[:len(head)+1], ' '); space > 0 {
			head = rest[:space]
		}
		p.line(color, label, head)
		label = strings.Repeat(" ", indent)
		rest = strings.TrimLeft(rest[len(head):], " ")
	}
	p.line(color, label, rest)
}

// clip writes a label and as much of a text as fits on the line.
func (p *page) clip(color ink, label, text string) {
	p.line(color, label, cut(text, width-twwidth.Width(Safe(label))))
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
	if twwidth.Width(Safe(text)) > room {
		return "bro-audit " + command + " PATH..."
	}
	return text
}

func (p *page) offerStory(id string) {
	const label = "Turn by turn: "
	p.line(faint, label, p.suggest("explain "+id, width-len(label)))
}

// cut fits s into n columns by dropping its end.
func cut(s string, n int) string {
	s = Safe(s)
	if twwidth.Width(s) <= n {
		return s
	}
	return twwidth.Truncate(s, n, "…")
}

// tail fits s into n columns by dropping its start, since a path's end says most.
func tail(s string, n int) string {
	return backwards(cut(backwards(Safe(s)), n))
}

func backwards(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// deepPath matches a word that is a path with several folders, up to the name of its file.
var deepPath = lazy.Regexp(`^([\pL\pN_.~@+-]*/|[\pL\pN_.:-]+\\)([\pL\pN_.@+-]+[/\\]){2,}`)

// anyPath matches a word that is a path with a folder.
var anyPath = lazy.Regexp(`^[\pL\pN_.~@+:-]*([/\\][\pL\pN_.@+-]+)+\)?$`)

// shorten fits a text into n columns. The paths in it lose their folders first, from the
// start, so that the names of files stay. A name that ends the text and is still too long keeps its end.
func shorten(s string, n int) string {
	const leastOfAName = 12
	parts := strings.Split(Safe(s), " ")
	over := twwidth.Width(Safe(s)) - n
	for i, part := range parts {
		if over <= 0 {
			break
		}
		path := strings.TrimLeft(part, `"'(`)
		least := twwidth.Width(path)
		if folders := deepPath().FindString(path); folders != "" {
			least = twwidth.Width("…/" + path[len(folders):])
		}
		fitting := twwidth.Width(path) - over
		if i == len(parts)-1 && fitting >= leastOfAName && anyPath().MatchString(path) {
			least = leastOfAName
		}
		parts[i] = strings.TrimSuffix(part, path) + tail(path, max(fitting, least))
		over -= twwidth.Width(part) - twwidth.Width(parts[i])
	}
	text := strings.Join(parts, " ")
	if short := cut(text, n-1); over > 0 && strings.HasSuffix(text, ")") && strings.Contains(short, " (") {
		return short + ")" // It ends in a label.
	}
	return cut(text, n)
}

// capped returns as much of a list as the style allows.
func capped[T any](list []T, limit int) []T {
	if limit == 0 {
		return list
	}
	return list[:min(len(list), limit)]
}
