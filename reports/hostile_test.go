package reports_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/compare"
	"bro-audit/metrics/doctor"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

const hostile = "\x1b[2J\x1b]0;x\x07\u009b\u202e\r\n::error::EVIL\n ##[error]EVIL ##vso[x] %0A ]]><img src=x onerror=window.evil=1></script></noscript><img src=y>\"'&amp; " +
	"| `x` [a](http:evil) ![b](c) **b** www.evil.example @evil \\"

var style = reports.Style{Zone: time.UTC, Limit: 3, OneScreen: true}

// hostileReport has hostile text wherever a transcript or a file's name can put some.
func hostileReport(t *testing.T) *report.Report {
	s := NewSession("::" + hostile)
	s.Cwd, s.Model, s.Version = "/"+hostile, hostile, hostile
	refusal, err := json.Marshal(Object{"error": "forbidden", "next_action": hostile, "doc": hostile})
	Check(t, err)
	open := Use("Write", Object{"file_path": "/.blue/docs/" + hostile + ".md"})
	open.HookExit = 1
	s.Turn(Use("mcp__x__"+hostile, nil).Fails(string(refusal)+hostile), Bash(hostile).Hooked(), Use(hostile, nil).Fails(hostile)).
		Turn(Read("/"+hostile+"/feedback_a.md"), open).Say("Done.").Raw("{\"cut\n")
	dir := t.TempDir()
	WriteFile(t, filepath.Join(dir, "::"+strings.ReplaceAll(hostile, "/", "")+".jsonl"), s.Bytes())
	return JudgeDir(t, dir, Policy(t, `extends = ["tmb", "blue"]`), metrics.Options{Detail: metrics.Detail{Stories: true}})
}

func render(t *testing.T, format string, r *report.Report) string {
	var out strings.Builder
	Check(t, reports.Write(&out, format, r, style))
	return out.String()
}

func TestTextNeverActsOnATerminalOrARunner(t *testing.T) {
	r := hostileReport(t)
	cell, err := json.Marshal(hostile)
	Check(t, err)
	writers := map[string]func(io.Writer) error{
		"finding": func(w io.Writer) error { return reports.FindingEvent(w, r.Findings[0], style) },
		"compare": func(w io.Writer) error {
			return reports.Comparison(w, "table", compare.Blocks(hostile, r.Blocks, hostile, r.Blocks), style)
		},
		"csv": func(w io.Writer) error {
			return reports.Rows(w, "csv", []string{hostile}, [][]json.RawMessage{{cell}}, style)
		},
	}
	for _, format := range reports.Formats() {
		writers[format] = func(w io.Writer) error { return reports.Write(w, format, r, style) }
	}
	for _, format := range []string{"table", "json"} {
		writers["explain "+format] = func(w io.Writer) error { return reports.ExplainEpisode(w, format, r, r.Blocks[0], style) }
		writers["episode "+format] = func(w io.Writer) error { return reports.ExplainEpisode(w, format, r, r.Blocks[1], style) }
		writers["blocks "+format] = func(w io.Writer) error { return new(reports.Selection).Blocks(w, format, r, style) }
		writers["episodes "+format] = func(w io.Writer) error { return new(reports.Selection).Episodes(w, format, r, style) }
		writers["loop "+format] = func(w io.Writer) error { return reports.EpisodeEvent(w, format, "loop", r.Episodes[0], style) }
		writers["replay "+format] = func(w io.Writer) error {
			return reports.Replay(w, format, &report.Replay{Failures: []report.ReplayedCall{{Tool: "::" + hostile, Target: hostile, Reason: hostile, File: hostile}}}, style)
		}
		writers["watch "+format] = func(w io.Writer) error { return reports.BlockEvent(w, format, r.Blocks[0], style) }
		writers["query "+format] = func(w io.Writer) error {
			return reports.Rows(w, format, []string{"::" + hostile}, [][]json.RawMessage{{cell}}, style)
		}
		writers["doctor "+format] = func(w io.Writer) error {
			return reports.Doctor(w, format, &doctor.Checkup{Report: r, Damage: r.Diagnostics, Unclaimed: []doctor.Cluster{{Tool: r.Blocks[0].Tool, Starts: r.Blocks[0].Refusal, Count: 1}}}, style)
		}
	}
	ours := regexp.MustCompile(`^::(error|warning|notice) (file=[^,:]*,line=\d+,)?title=[^,:]*::([^%]|%25)*$`)
	for name, write := range writers {
		var out strings.Builder
		Check(t, write(&out))
		Equal(t, name+" shows the text", strings.Contains(out.String(), "2J"), name != "line")
		for line := range strings.SplitSeq(strings.TrimSpace(out.String()), "\n") {
			acts := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) })
			command := strings.HasPrefix(strings.TrimSpace(line), "::")
			if acts || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") || command != (name == "github") || command && !ours.MatchString(line) {
				t.Errorf("%s: %q", name, line)
			}
		}
	}
}

func TestJSONKeepsTheText(t *testing.T) {
	var back report.Report
	Check(t, json.Unmarshal([]byte(render(t, "json", hostileReport(t))), &back))
	Equal(t, "command", back.Blocks[1].Command, hostile)
}

func TestMarkdownHasOnlyOurMarkup(t *testing.T) {
	var page bytes.Buffer
	md := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	Check(t, md.Convert([]byte(render(t, "markdown", hostileReport(t))), &page))
	Equal(t, "other markup", regexp.MustCompile(`<(a|img|code|em|/script)\b[^>]*>|<strong>b`).FindString(page.String()), "")
	Equal(t, "whole cells", strings.Contains(page.String(), "| `x` [a](http:evil) ![b](c) **b** www.evil.example @evil"), true)
}

func TestJUnitIsWellFormedAndNeverEmpty(t *testing.T) {
	for want, r := range map[string]*report.Report{
		"overall verdict feedback-reads failed-open direct-write": hostileReport(t),
		"overall verdict": Judge(t),
	} {
		var doc struct {
			Cases []struct {
				Name    string    `xml:"name,attr"`
				Failure *struct{} `xml:"failure"`
			} `xml:"testsuite>testcase"`
		}
		Check(t, xml.Unmarshal([]byte(render(t, "junit", r)), &doc))
		var failed []string
		for _, c := range doc.Cases {
			if c.Failure != nil {
				failed = append(failed, c.Name)
			}
		}
		Equal(t, "failed cases", strings.Join(failed, " "), want)
	}
}

func TestCSVHasNoFormulas(t *testing.T) {
	var out bytes.Buffer
	row := []json.RawMessage{[]byte(`"=1+1"`), []byte(`"\t@SUM(A1)"`), []byte(`"-x"`), []byte(`-5`), []byte(`"a,\"b\"\nc"`)}
	Check(t, reports.Rows(&out, "csv", []string{"+a", "b", "c", "d", "e"}, [][]json.RawMessage{row}, style))
	records, err := csv.NewReader(&out).ReadAll()
	Check(t, err)
	Equal(t, "cells", fmt.Sprintf("%q", records), `[["'+a" "b" "c" "d" "e"] ["'=1+1" "'    @SUM(A1)" "'-x" "-5" "a,\"b\"\nc"]]`)
}

// crowded returns a report with many failing blocks, and long names that are not ASCII.
func crowded(t *testing.T, blocks int) *report.Report {
	s := NewSession("s")
	s.Cwd = "/" + strings.Repeat("長い名前/", 30)
	for i := range blocks {
		refused := []Call{Use("mcp__a__b", Object{"id": i}).Fails(`{"error":"forbidden"}`), Bash(fmt.Sprint("rm ", i)).Fails(Classified().Output), Write(fmt.Sprint("/", i)).Hooked()}[min(i%4, 2)]
		s.Turn(refused).Turn(Read(fmt.Sprintf("%sfeedback_%d.md", s.Cwd, i))).Say("Done.").Say("Done.")
	}
	return JudgeDir(t, Save(t, s), nil, metrics.Options{Detail: metrics.Detail{Stories: true}})
}

func TestLongReportsKeepTheirLimits(t *testing.T) {
	r := crowded(t, 300)
	for _, table := range []string{render(t, "table", r), render(t, "table", hostileReport(t))} {
		for line := range strings.Lines(table) {
			if twwidth.Width(line) > 100 {
				t.Errorf("over 100 columns: %s", line)
			}
		}
	}
	table := render(t, "table", r)
	Equal(t, "fits a screen", strings.Count(table, "\n") <= 45, true)
	Equal(t, "says how to see the rest", strings.Contains(table, " of 300)") && strings.Contains(table, "--limit 0"), true)
	Equal(t, "error annotations", strings.Count(render(t, "github", r), "::error "), 10)
	Equal(t, "Markdown is capped", strings.Contains(render(t, "markdown", r), "And 270 more"), true)
}
