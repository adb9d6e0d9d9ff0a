package reports

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"bro-audit/internal/words"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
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
func mdTable(out *strings.Builder, title, align string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(out, "\n### %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.NewReplacer("l", "---|", "r", "--:|").Replace(align))
	for _, row := range capped(rows, markdownRows) {
		for _, text := range row {
			out.WriteString("| " + md(text) + " ")
		}
		out.WriteString("|\n")
	}
	if len(rows) > markdownRows {
		fmt.Fprintf(out, "\nAnd %s more; `--format json` has all.\n", words.Number(len(rows)-markdownRows))
	}
}

func rowsOf[T any](list []T, row func(T) []string) [][]string {
	rows := make([][]string, len(list))
	for i, item := range list {
		rows[i] = row(item)
	}
	return rows
}

func (s Style) markdown(w io.Writer, r *metrics.Report) error {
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

	mdTable(&out, "Rules", "lll", []string{"Rule", "Result", "Criterion"}, rowsOf(r.Rules, func(r metrics.RuleResult) []string {
		return []string{mark(shown(r)) + " " + r.ID, tally(r), r.Criterion}
	}))
	mdTable(&out, "Guards", "lrrrr", []string{"Guard", "Blocks", "Failed", "Reads", "Re-read tokens"}, rowsOf(r.Guards, func(g metrics.Total) []string {
		return []string{g.Name, words.Number(g.Blocks), words.Number(g.Failed), words.Number(g.Reads), words.Tokens(&g.RereadTokens, g.Estimated)}
	}))
	mdTable(&out, "Blocks that broke a rule", "lll", []string{"Where", "Rules", "What happened"}, rowsOf(flagged(r), func(b *metrics.Block) []string {
		return []string{s.place(b.File, b.Line), broken(b), s.story(b) + quoted(b)}
	}))
	mdTable(&out, "Findings", "lll", []string{"Where", "Rule", "What happened"}, rowsOf(latestFindings(r), func(f metrics.Finding) []string {
		return []string{s.place(f.File, f.Line), mark(f.Level) + " " + f.Rule, s.finding(f)}
	}))
	mdTable(&out, "Notes", "l", []string{"Note"}, rowsOf(s.notes(r), func(note string) []string { return []string{note} }))
	_, err := io.WriteString(w, out.String())
	return err
}

// quoted returns a block's command and refusal, unless they are hidden.
func quoted(b *metrics.Block) (text string) {
	if b.Command != "" {
		text += "; command: " + words.Clip(b.Command, 160)
	}
	if b.Refusal != "" {
		text += "; refusal: " + words.Clip(b.Refusal, 160)
	}
	return text
}

// RecoveryTable writes the section that a plugin's recovery skill should have.
// Its cells are the policy's own Markdown.
func RecoveryTable(w io.Writer, p *policy.Policy) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n| What you see | What to do next | What not to do |\n|---|---|---|\n", metrics.RecoveryHeading)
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
