package reports

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// Lists of 30 rows of clipped cells stay far below the 1 MiB of a GitHub step summary.
const (
	markdownRows = 30
	markdownCell = 800
)

// md returns s as Markdown that shows it and does nothing else.
func md(s string) string {
	runes := []rune(Safe(words.Clip(s, markdownCell)))
	isWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		switch {
		case strings.ContainsRune("<>&@", r): // @ would mention someone
			fmt.Fprintf(&out, "&#%d;", r)
		case strings.ContainsRune("\\`*[]|~#!$", r),
			r == '_' && (!isWord(i-1) || !isWord(i+1)),
			r == ':' && i+1 < len(runes) && startsLinkOrEmoji(runes[i+1]),
			r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// startsLinkOrEmoji reports whether a colon before next could be read as part of either.
func startsLinkOrEmoji(next rune) bool { return next == '/' || next == ':' || unicode.IsLetter(next) }

// document is Markdown.
type document struct {
	Style
	strings.Builder
}

func (d *document) paragraph(label, text string) {
	fmt.Fprintf(d, "\n%s%s\n", label, md(text))
}

func (d *document) bullets(texts []string) {
	if len(texts) > 0 {
		d.WriteString("\n")
	}
	for _, text := range capped(texts, markdownRows) {
		fmt.Fprintf(d, "- %s\n", md(text))
	}
}

// mdTable writes a section that is one table. Its cells are plain text.
func mdTable[T any](d *document, title string, list []T, columns ...column[T]) {
	if len(list) == 0 {
		return
	}
	g := fill(capped(list, markdownRows), columns)
	fmt.Fprintf(d, "\n### %s\n\n| %s |\n|", title, strings.Join(g.titles, " | "))
	for _, l := range g.layouts {
		if l == flushRight {
			d.WriteString("--:|")
		} else {
			d.WriteString("---|")
		}
	}
	d.WriteString("\n")
	for _, row := range g.rows {
		for _, c := range row {
			d.WriteString("| " + md(c.text) + " ")
		}
		d.WriteString("|\n")
	}
	if len(list) > markdownRows {
		fmt.Fprintf(d, "\nAnd %s more; `--format json` has all.\n", words.Number(len(list)-markdownRows))
	}
}

func (s Style) markdown(w io.Writer, r *report.Report) error {
	d := &document{Style: s}
	d.opening(r)
	mdTable(d, "Rules", rulesShown(r), ruleColumns...)
	mdTable(d, "The bill", charged(r.Bill), billColumns...)
	if len(r.Bill) > 0 {
		d.paragraph("", billNote(r))
	}
	if t := billTrend(r.BillDays); len(t.periods) > 1 {
		mdTable(d, "The bill by "+t.unit, t.latestFirst(), t.columns()...)
	}
	mdTable(d, "Causes", r.Causes, causeColumns...)
	if len(r.Causes) > 0 {
		d.paragraph("", spending(r)+".")
	}
	mdTable(d, "Ways around a guard", s.detoursTaken(r), detourColumns...)
	mdTable(d, "In doubt", s.detoursInDoubt(r), detourColumns...)
	mdTable(d, "Broken or slow hooks", troubled(r.Hooks), s.hookColumns()...)
	mdTable(d, "What to change", r.Advice,
		left("Cause", adviceName),
		left("Change", change),
		left("Why", func(a report.Advice) string { return a.Evidence }),
		left("Got through", s.gotThrough))
	for _, note := range adviceNotes(r.Advice) {
		d.paragraph("", note)
	}
	mdTable(d, "Blocks that broke a rule", flagged(r),
		left("Where", func(b *report.Block) string { return s.place(b.File, b.Line) }),
		left("Rules", broken),
		left("What happened", s.teller(r)))
	mdTable(d, "Findings", latestFindings(r),
		left("Where", func(f finding) string { return s.place(f.File, f.Line) }),
		left("Rule", func(f finding) string { return mark(f.Level) + " " + f.Rule }),
		left("What happened", s.finding))
	mdTable(d, "Notes", s.notes(r), left("Note", func(note string) string { return note }))
	_, err := io.WriteString(w, d.String())
	return err
}

func (d *document) opening(r *report.Report) {
	var bullets []string
	if r.Informal {
		d.WriteString("## bro-audit\n")
		d.paragraph("", strings.Join(summary(r), " "))
		for _, p := range problems(r) {
			bullets = append(bullets, mark(p.Level)+" "+p.Text)
		}
	} else {
		fmt.Fprintf(d, "## bro-audit: %s %s\n", gateMark(r.Verdict), strings.ToUpper(string(r.Verdict)))
		bullets = reasons(r)
	}
	d.bullets(bullets)
	d.paragraph("**Scope:** ", d.scope(r)+dot+inputs(r))
	d.paragraph("**Policy:** ", d.policy(r))
	if r.Audit != nil {
		d.paragraph("**Audit:** ", d.audit(r))
	}
}
