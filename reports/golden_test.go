package reports_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

// demo judges the demo's story, and more sessions. Every time in it comes from the story's own clock.
func demo(t *testing.T, more ...*Session) *report.Report {
	dir := Save(t, more...)
	WriteFile(t, filepath.Join(dir, "demo.jsonl"), Demo())
	return JudgeDir(t, dir, nil, metrics.Options{Detail: metrics.Detail{Stories: true}, Input: metrics.Input{Sources: []string{"runs"}}})
}

func TestEachFormatIsPinned(t *testing.T) {
	r, embedded := demo(t), regexp.MustCompile(`(?s)<(style|script)>.*?</(style|script)>|sha256-[^']+`)
	for _, format := range reports.Formats() {
		Golden(t, "testdata/demo."+format, embedded.ReplaceAllString(render(t, format, r), ""))
	}
	var out strings.Builder
	Check(t, reports.ExplainEpisode(&out, "table", r, r.Blocks[3], style))
	Check(t, new(reports.Selection).Blocks(&out, "table", r, style))
	Check(t, (&reports.Selection{Order: "turns"}).Episodes(&out, "table", r, style))
	Check(t, reports.Hooks(&out, "table", r, style))
	Check(t, reports.Advice(&out, "table", r, style))
	Golden(t, "testdata/demo.lists", out.String())
}

func TestAHookThatAlwaysFailsIsOneFinding(t *testing.T) {
	s, open := NewSession("s"), Write("/a")
	open.HookExit = 1
	for range 150 {
		s.Turn(open)
	}
	r := Judge(t, s)
	for format, want := range map[string]int{"table": 1, "markdown": 1, "junit": 1, "github": 1, "html": 1, "json": 150} {
		Equal(t, format, strings.Count(render(t, format, r), "a PreToolUse hook exited 1"), want)
	}
}

func TestHiddenTextIsInNoFormat(t *testing.T) {
	refusal := `{"error":"forbidden","next_action":"tell them HUSH now","doc":"https://a.example/?key=HUSH"}`
	open := Bash("deploy HUSH")
	open.HookExit = 1
	s := NewSession("s").Turn(Use("mcp__a__get", Object{"path": "/v1/a?key=HUSH"}).Fails(refusal)).Turn(open).
		Turn(Bash("python3 run.py HUSH").Fails("This command requires approval")).Turn(Bash("deploy HUSH").Fails("BLOCKED: HUSH")).Turn(Read(Feedback)).Say("HUSH")
	r := JudgeDir(t, Save(t, s), Policy(t, `extends = ["unattended"]`), metrics.Options{Detail: metrics.Detail{Stories: true}})
	Equal(t, "shown", strings.Contains(render(t, "html", r), "HUSH"), true)
	r.HideText()
	for _, format := range reports.Formats() {
		Equal(t, format, regexp.MustCompile(`(?i).{0,60}HUSH`).FindString(render(t, format, r)), "")
	}
}
