// Package reports renders what metrics found. It decides nothing, and it trusts
// nothing: text from a transcript stays text in every format.
package reports

import (
	"fmt"
	"io"
	"strings"
	"time"

	"bro-audit/metrics/report"
)

// Style adjusts how a report looks.
type Style struct {
	Color bool
	Zone  *time.Location
	Home  string // shown as ~
	Limit int    // of the table's long lists; 0 for none
	Input string // the arguments that name this report's input, for the commands that it suggests

	OneScreen bool // let the table of a report show what fits in 45 lines, whatever Limit says
}

// Formats lists the formats of a report.
func Formats() []string {
	return []string{"table", "json", "line", "markdown", "junit", "github", "html"}
}

// Write renders r in one of Formats.
func Write(w io.Writer, format string, r *report.Report, style Style) error {
	switch format {
	case "table":
		return style.print(w, func(p *page) { p.report(r) })
	case "json":
		return reportJSON(w, r)
	case "line":
		return style.print(w, func(p *page) { p.lines(r) })
	case "markdown":
		return style.markdown(w, r)
	case "junit":
		return style.junit(w, r)
	case "github":
		return style.annotations(w, r)
	case "html":
		return style.html(w, r)
	}
	return fmt.Errorf("unknown format %q", format)
}

func (s Style) time(t *time.Time) string {
	if t == nil {
		return "time unknown"
	}
	return t.In(s.Zone).Format("2006-01-02 15:04")
}

func (s Style) day(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.In(s.Zone).Format(time.DateOnly)
}

func (s Style) path(path string) string {
	if rest, ok := strings.CutPrefix(path, s.Home+"/"); ok && s.Home != "" {
		return "~/" + rest
	}
	return path
}

func (s Style) place(file string, line int) string {
	if line == 0 {
		return s.path(file)
	}
	return fmt.Sprintf("%s:%d", s.path(file), line)
}
