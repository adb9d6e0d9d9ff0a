package reports

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/words"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
)

//go:embed page
var pageFiles embed.FS

// bar is one bar of a chart. Its sizes are percentages of the longest.
type bar struct {
	metrics.Total
	Blocks, Failed, Tokens float64
}

// chart is a row or a column of bars, with the figures that fill it.
type chart struct {
	Bars                 []bar
	MaxBlocks, MaxTokens int
}

func newChart(totals []metrics.Total) (c chart) {
	for _, t := range totals {
		c.MaxBlocks, c.MaxTokens = max(c.MaxBlocks, t.Blocks), max(c.MaxTokens, t.RereadTokens)
	}
	for _, t := range totals {
		c.Bars = append(c.Bars, bar{t, share(t.Blocks, c.MaxBlocks), share(t.Failed, t.Blocks), share(t.RereadTokens, c.MaxTokens)})
	}
	return c
}

func share(n, of int) float64 { return float64(1000*n/max(of, 1)) / 10 }

// everyDay adds the days without blocks, unless the bars would get too thin to see.
func everyDay(days []metrics.Total) (all []metrics.Total) {
	for _, day := range days {
		for len(all) > 0 {
			last, _ := time.Parse(time.DateOnly, all[len(all)-1].Name)
			next := last.AddDate(0, 0, 1).Format(time.DateOnly)
			if len(all) > 120 {
				return days
			} else if next >= day.Name {
				break
			}
			all = append(all, metrics.Total{Name: next})
		}
		all = append(all, day)
	}
	return all
}

func (s Style) html(w io.Writer, r *metrics.Report) error {
	css, _ := pageFiles.ReadFile("page/style.css") // both are compiled in
	script, _ := pageFiles.ReadFile("page/filter.js")
	hash := sha256.Sum256(script)
	blocks := slices.Clone(r.Blocks)
	slices.Reverse(blocks)
	var total metrics.Total
	for _, g := range r.Guards {
		total.Judged, total.Failed, total.RereadTokens = total.Judged+g.Judged, total.Failed+g.Failed, total.RereadTokens+g.RereadTokens
		total.Estimated = total.Estimated || g.Estimated
	}

	page, err := template.New("report.html").Funcs(s.templateFuncs()).ParseFS(pageFiles, "page/report.html")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = page.Execute(out, struct {
		*metrics.Report
		CSS            template.CSS
		Script         template.JS
		ScriptHash     string
		Total          metrics.Total
		ByDay, ByGuard chart
		TopFiles       []metrics.FileTotal
		Latest         []*metrics.Block
	}{
		r, template.CSS(css), template.JS(script), base64.StdEncoding.EncodeToString(hash[:]),
		total, newChart(everyDay(r.Days)), newChart(r.Guards), capped(r.Files, 10), blocks,
	})
	return cmp.Or(err, out.Flush())
}

// templateFuncs words things for the page. html/template escapes markup; text
// also goes through Safe, because the page may be printed to a terminal.
func (s Style) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"safe": Safe, "text": SafeText, "number": words.Number, "tokens": words.Tokens, "count": words.Count,
		"mark": mark, "shown": shown, "tally": tally, "standing": standing, "check": checkVerdict, "strength": strength,
		"refused": refused, "outcome": outcome, "directions": directions, "roles": roles,
		"scope": s.scope, "inputs": inputs, "policy": s.policy, "audit": s.audit, "auditMatch": auditMatch,
		"time": s.time, "path": s.path, "place": s.place, "read": s.read, "finding": s.finding, "tool": policy.BareTool,
		"notes":    func(r *metrics.Report) []string { return capped(s.notes(r), 100) },
		"findings": latestFindings, "upper": func(v metrics.Verdict) string { return strings.ToUpper(string(v)) },
		"figure": func(n int, estimated bool) string { return words.Tokens(&n, estimated) },
		"share":  share, "clip": words.Clip,
		"last": func(bars []bar) bar { return bars[len(bars)-1] },
		// weight is a call's bar, against the costliest call of its block or 1,000 tokens.
		"weight": func(b *metrics.Block, c metrics.StepCall) float64 {
			most := 1000
			for _, step := range b.Steps {
				for _, other := range step.Calls {
					most = max(most, policy.Value(other.Tokens, 0))
				}
			}
			return share(policy.Value(c.Tokens, 0), most)
		},
	}
}
