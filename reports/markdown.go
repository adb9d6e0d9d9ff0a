package reports

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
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
			r == ':' && i+1 < len(runes) && (runes[i+1] == '/' || runes[i+1] == ':' || unicode.IsLetter(runes[i+1])), // a link or an emoji
			r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// mdTable writes a section that is one table. Its cells are plain text.
func mdTable[T any](out *strings.Builder, title string, list []T, columns ...column[T]) {
	if len(list) == 0 {
		return
	}
	g := fill(capped(list, markdownRows), columns)
	fmt.Fprintf(out, "\n### %s\n\n| %s |\n|%s\n", title, strings.Join(g.titles, " | "), strings.NewReplacer("l", "---|", "f", "---|", "r", "--:|").Replace(g.layout))
	for _, row := range g.rows {
		for _, c := range row {
			out.WriteString("| " + md(c.text) + " ")
		}
		out.WriteString("|\n")
	}
	if len(list) > markdownRows {
		fmt.Fprintf(out, "\nAnd %s more; `--format json` has all.\n", words.Number(len(list)-markdownRows))
	}
}

func (s Style) markdown(w io.Writer, r *report.Report) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## bro-audit: %s %s\n\n", mark(r.Verdict), strings.ToUpper(string(r.Verdict)))
	for _, reason := range capped(r.Reasons, markdownRows) {
		fmt.Fprintf(&out, "- %s\n", md(reason))
	}
	if r.Strength != nil {
		fmt.Fprintf(&out, "- %s\n", strength(r.Strength))
	}
	fmt.Fprintf(&out, "\n**Scope:** %s%s%s\n\n**Policy:** %s\n", md(s.scope(r)), dot, md(inputs(r)), md(s.policy(r)))
	if r.Audit != nil {
		fmt.Fprintf(&out, "\n**Audit:** %s\n", md(s.audit(r)))
	}

	mdTable(&out, "Rules", r.Rules, ruleColumns...)
	mdTable(&out, "Causes", r.Causes, causeColumns...)
	if len(r.Causes) > 0 {
		fmt.Fprintf(&out, "\n%s.\n", md(spending(r)))
	}
	mdTable(&out, "What to change", r.Advice,
		left("Cause", func(a report.Advice) string { return a.Cause }), left("Change", change),
		left("Why", func(a report.Advice) string { return a.Evidence }))
	mdTable(&out, "Hooks in trouble", troubled(r.Hooks), s.hookColumns()...)
	mdTable(&out, "Blocks that broke a rule", flagged(r),
		left("Where", func(b *report.Block) string { return s.place(b.File, b.Line) }), left("Rules", broken), left("What happened", s.teller(r)))
	mdTable(&out, "Findings", latestFindings(r),
		left("Where", func(f finding) string { return s.place(f.File, f.Line) }),
		left("Rule", func(f finding) string { return mark(f.Level) + " " + f.Rule }), left("What happened", s.finding))
	mdTable(&out, "Notes", s.notes(r), left("Note", func(note string) string { return note }))
	_, err := io.WriteString(w, out.String())
	return err
}

// RecoveryTable writes the section that a plugin's recovery skill should have.
// Its cells are the policy's own Markdown.
func RecoveryTable(w io.Writer, p *policy.Policy) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n| What you see | What to do next | What not to do |\n|---|---|---|\n", report.RecoveryHeading)
	cell := strings.NewReplacer("|", `\|`, "\n", " ").Replace
	for _, r := range p.Recoveries() {
		fmt.Fprintf(&out, "| %s | %s | %s |\n", cell(r.Sees), cell(r.Do), cell(r.Dont))
	}
	_, err := io.WriteString(w, SafeText(out.String()))
	return err
}

// Instructions writes the lines that tell an agent about the protected files.
func Instructions(w io.Writer, p *policy.Policy) error {
	var out strings.Builder
	for _, protect := range p.Protects {
		fmt.Fprintf(&out, "Never write %s directly, with Write, Edit or a shell command.\nAlways use %s. A file that this has created may then be edited.\n",
			strings.Join(protect.Paths, " or "), protect.Advice())
	}
	_, err := io.WriteString(w, SafeText(out.String()))
	return err
}
