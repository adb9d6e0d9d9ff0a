package reports

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

//go:embed page
var pageFiles embed.FS

// row is an entry of the page's list: an episode, or a block that forms none.
type row struct {
	*report.Episode
	Blocks []*report.Block
	Steps  []report.Step
	Age    int // 0 for the latest
}

// rowsOf returns the costliest first.
func rowsOf(r *report.Report) (rows []*row) {
	episodes, byID := episodesByID(r), map[string]*row{}
	for _, b := range r.Blocks {
		e := episodes[policy.Value(b.Episode, "")]
		steps := b.Steps
		if e == nil {
			e = &report.Episode{ID: b.ID, Cause: b.Cause, Guard: b.Guard, Tool: b.Tool, Time: b.Time, Standing: b.Standing}
		} else {
			steps = e.Steps
		}
		if byID[e.ID] == nil {
			byID[e.ID] = &row{Episode: e, Steps: steps}
			rows = append(rows, byID[e.ID])
		}
		byID[e.ID].Blocks = append(byID[e.ID].Blocks, b)
	}
	slices.Reverse(rows)
	for i, row := range rows {
		row.Age = i
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return b.Turns - a.Turns })
	return rows
}

// distinct joins what the blocks of a row have to say, each thing once.
func (r *row) distinct(of func(*report.Block) []string, separator string) string {
	var all []string
	for _, b := range r.Blocks {
		all = append(all, of(b)...)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), separator)
}

// Broken names the rules that the row's blocks failed or were warned by.
func (r *row) Broken() string {
	return r.distinct(func(b *report.Block) []string { return slices.Concat(b.FailedRules, b.WarnedRules) }, ", ")
}

// Reread names the files that were re-read.
func (r *row) Reread() string {
	return r.distinct(func(b *report.Block) (names []string) {
		for _, read := range b.Reads {
			names = append(names, path.Base(cmp.Or(read.Path, read.Set)))
		}
		return names
	}, ", ")
}

func (s Style) html(w io.Writer, r *report.Report) error {
	css, _ := pageFiles.ReadFile("page/style.css") // both are compiled in
	script, _ := pageFiles.ReadFile("page/page.js")
	hash := sha256.Sum256(script)
	page, err := template.New("report.html").Funcs(s.templateFuncs()).ParseFS(pageFiles, "page/*.html")
	if err != nil {
		return err
	}
	var retried *report.Cause
	for i, c := range r.Causes {
		if c.Retries > 0 && (retried == nil || c.Retries > retried.Retries) {
			retried = &r.Causes[i]
		}
	}
	out := bufio.NewWriter(w)
	err = page.Execute(out, struct {
		*report.Report
		CSS        template.CSS
		Script     template.JS
		ScriptHash string
		Endings    []policy.Ending
		Retried    *report.Cause
		Bars       []causeBar
		Trends     []trend
		Rows       []*row
	}{
		r, template.CSS(css), template.JS(script), base64.StdEncoding.EncodeToString(hash[:]),
		allEndings, retried, causeBars(r), s.trends(r), rowsOf(r),
	})
	return cmp.Or(err, out.Flush())
}

// templateFuncs words things for the page. html/template escapes markup; text
// also goes through Safe, because the page may be printed to a terminal.
func (s Style) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"safe": Safe, "text": SafeText, "number": words.Number, "tokens": words.Tokens, "count": words.Count, "clip": words.Clip,
		"seconds": words.Seconds, "dollars": dollars, "spent": spent, "spending": spending, "usage": usage, "worth": worth, "endings": endings,
		"mark": mark, "tally": tally, "check": checkVerdict, "strength": strength, "share": share,
		"outcome": outcome, "directions": directions, "roles": roles, "tool": tool, "aim": s.aim,
		"scope": s.scope, "inputs": inputs, "policy": s.policy, "audit": s.audit, "auditMatch": auditMatch,
		"time": s.time, "path": s.path, "place": s.place, "read": s.read, "finding": s.finding,
		"findings": latestFindings, "sidesteps": sidesteps,
		"notes":     func(r *report.Report) []string { return capped(s.notes(r), 100) },
		"files":     func(r *report.Report) []report.FileTotal { return capped(r.Files, 10) },
		"upper":     func(v report.Verdict) string { return strings.ToUpper(string(v)) },
		"figure":    func(n int, estimated bool) string { return words.Tokens(&n, estimated) },
		"hookTable": func(hooks []report.Hook) [][]string { return fill(hooks, s.hookColumns()).texts() },
		"days": func(r *row) string {
			return r.distinct(func(b *report.Block) []string { return []string{cmp.Or(s.day(b.Time), undated)} }, " ")
		},
	}
}
