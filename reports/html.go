package reports

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

//go:embed page
var pageFiles embed.FS

// webPage is what the templates under page/ are filled from.
type webPage struct {
	*report.Report
	CSS        template.CSS
	Script     template.JS
	ScriptHash string

	Total      report.Charge
	Taken      []detour
	InDoubt    []detour
	Troubled   []report.Hook
	HooksShown int // of Troubled, before the fold
	BillRows   []billRow
	BillKinds  []billKind
	CauseRows  []causeRow
	Rows       []*row
	Endings    []policy.Ending
	Choices    choices
}

func (s Style) html(w io.Writer, r *report.Report) error {
	templates, err := template.New("report.html").Funcs(s.templateFuncs()).ParseFS(pageFiles, "page/*.html")
	if err != nil {
		return err
	}
	script := `"use strict";` + "\n" + embedded("chart.js", "bill.js", "list.js", "page.js")
	hash := sha256.Sum256([]byte(script))
	rows := s.rowsOf(r)
	broken := slices.DeleteFunc(troubled(r.Hooks), isSlow)
	slow := slices.DeleteFunc(troubled(r.Hooks), func(h report.Hook) bool { return !isSlow(h) })

	out := bufio.NewWriter(w)
	err = templates.Execute(out, webPage{
		Report:     r,
		CSS:        template.CSS(embedded("style.css")),
		Script:     template.JS(script),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		Total:      billTotal(r),
		Taken:      s.detoursTaken(r),
		InDoubt:    s.detoursInDoubt(r),
		Troubled:   slices.Concat(slow, broken),
		HooksShown: len(slow) + min(4, len(broken)),
		BillRows:   billRows(r),
		BillKinds:  kindsIn(charged(r.Bill)),
		CauseRows:  causeRows(r),
		Rows:       rows,
		Endings:    allEndings,
		Choices:    choicesOf(rows),
	})
	return cmp.Or(err, out.Flush())
}

// embedded joins some of the page's files.
func embedded(names ...string) string {
	var joined []byte
	for _, name := range names {
		text, _ := pageFiles.ReadFile("page/" + name) // They are compiled in.
		joined = append(joined, text...)
	}
	return string(joined)
}

// templateFuncs words things for the page. html/template escapes markup; text
// also goes through Safe, because the page may be printed to a terminal.
func (s Style) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"safe": Safe, "text": SafeText, "shorten": shorten, "json": scriptData,
		"upper": func(v report.Verdict) string { return strings.ToUpper(string(v)) },

		// Figures.
		"number": words.Number, "count": words.Count, "times": words.Times, "tokens": words.Tokens, "seconds": seconds,
		"dollars": dollars, "spent": spent, "usage": usage, "time": s.time, "path": s.path, "place": s.place,
		"chargeTime": chargeTime, "chargeTurns": chargeTurns, "chargeTokens": chargeTokens, "chargeDollars": chargeDollars,
		"figure": func(n int, estimated bool) string { return words.Tokens(&n, estimated) },

		// The report as a whole.
		"summary": summary, "problems": problems, "reasons": reasons, "spending": spending, "rules": rulesShown,
		"scope": s.scope, "inputs": inputs, "policy": s.policy, "audit": s.audit,
		"findings": latestFindings,
		"billNote": billNote, "chargedFor": chargedFor, "sentence": sentence,
		"notes": func(r *report.Report) []string { return capped(s.notes(r), 100) },
		"files": func(r *report.Report) []report.FileTotal { return capped(r.Files, 10) },

		// The items of its lists.
		"named": named, "nameOf": nameOf, "mark": mark, "tally": tally, "check": checkVerdict, "finding": s.finding,
		"outcome": outcome, "directions": directions, "roles": roles, "tool": tool, "aim": s.aim, "read": s.read,
		"attempt": s.attempt, "waiver": waiver, "auditMatch": auditMatch, "inSettings": s.inSettings,
		"trouble": trouble, "isSlow": isSlow, "failingSince": s.failingSince, "inlineCommand": inlineCommand,
		"adviceTitle": adviceTitle, "instruction": instruction, "worth": worth,
		"gotThrough": s.gotThrough, "adviceNotes": adviceNotes,
		"hookTable": func(hooks []report.Hook) [][]webCell { return webTable(fill(hooks, s.hookColumns())) },
	}
}

// scriptData returns a value as JSON, for an attribute that the page's script reads.
func scriptData(v any) (string, error) {
	doc, err := json.Marshal(v)
	return string(doc), err
}

// webCell is a cell of a table that the page shares with the other formats.
type webCell struct {
	Title, Text string
	IsNumber    bool
}

func webTable(g grid) [][]webCell {
	table := make([][]webCell, len(g.rows))
	for i, row := range g.rows {
		for j, c := range row {
			table[i] = append(table[i], webCell{g.titles[j], c.text, g.layouts[j] == flushRight})
		}
	}
	return table
}
