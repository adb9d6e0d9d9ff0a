package ingest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	. "bro-audit/fixtures"
	"bro-audit/ingest"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
)

// costly has one block, after which a feedback file is read for 900 tokens. Its
// lines: 1 prompt, 2-4 the block, 5-7 the read, 8-10 the route, 11 the answer.
func costly(id string) *Session {
	return NewSession(id).Prompt("Go.").Turn(Forbidden()).Turn(Read(Feedback).Costs(900)).Turn(Reviewer()).Say("Done → é.")
}

func lines(s *Session) []string {
	return strings.SplitAfter(strings.TrimSuffix(string(s.Bytes()), "\n"), "\n")
}

func judgeText(t *testing.T, text string) *report.Report {
	t.Helper()
	return JudgeDir(t, filepath.Dir(WriteFile(t, filepath.Join(t.TempDir(), "s.jsonl"), text)), nil, metrics.Options{})
}

func wantCostly(t *testing.T, r *report.Report, lost int) {
	t.Helper()
	b := Only(t, r)
	Equal(t, "reads, tokens, window, turns, lost", fmt.Sprint(b.FeedbackReads, *b.RereadTokens, b.Window, r.Inputs.Turns, r.Inputs.LostRecords),
		fmt.Sprint(1, 900, report.WindowComplete, 4, lost))
}

func TestFilesAsUsersHaveThem(t *testing.T) {
	clean := string(costly("s").Bytes())
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		Check(t, err)
		return text
	}
	var spaced strings.Builder
	for line := range strings.Lines(clean) {
		var out bytes.Buffer
		Check(t, json.Indent(&out, []byte(line), "", " "))
		spaced.WriteString(strings.ReplaceAll(out.String(), "\n", "") + "\n")
	}
	for name, text := range map[string]string{
		"clean":              clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-8 BOM":          "\uFEFF" + clean,
		"UTF-16 LE":          utf16(unicode.LittleEndian),
		"UTF-16 BE":          utf16(unicode.BigEndian),
		"blank lines":        strings.ReplaceAll(clean, "\n", "\n\n  \n"),
		"spaces":             spaced.String(),
		"no final newline":   strings.TrimSuffix(clean, "\n"),
		"one line":           strings.ReplaceAll(clean, "\n", ""),
		"NUL before records": strings.ReplaceAll(clean, "\n", "\n\x00\x00\x00"),
		"stderr lines":       "[DEBUG] starting\n" + strings.ReplaceAll(clean, "\n", "\nAPI Error: 529 {\"type\":\"error\"}\n{ code: 'EPIPE' }\n"),
		"stderr on the line": strings.ReplaceAll(clean, "\n", "warning: slow\n\x1b[2Kretrying..."),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := judgeText(t, text)
			wantCostly(t, r, 0)
			Equal(t, "diagnostics", len(r.Diagnostics), 0)
		})
	}
}

func TestKeyOrderAndDescriptionDoNotHideARetry(t *testing.T) {
	again := Classified()
	again.Input["description"] = "Once more"
	text := string(NewSession("s").Turn(Classified()).Turn(again).Say("No.").Bytes())
	command, _ := json.Marshal(again.Input["command"])
	swapped := strings.Replace(text, `"command":`+string(command)+`,"description":"Once more"`, `"description": "Once more", "command": `+string(command), 1)
	Equal(t, "keys were swapped", swapped != text, true)
	Equal(t, "retries", judgeText(t, swapped).Blocks[0].Retries, 1)
}

func TestDamageIsCountedAndTheRestRecovered(t *testing.T) {
	l := lines(costly("s"))
	with := func(extra string) string { return strings.Join(l[:5], "") + extra + strings.Join(l[5:], "") + "\n" }
	nested := `{"type":"progress","sessionId":"s","data":{"type":"agent_progress","message":{"type":"user","message":{"content":"x"}},"agentId":"a`
	for name, text := range map[string]string{
		"a cut record, then a whole one on its line": with(l[0][:40]),
		"a record cut where a value starts":          with(`{"type":"user","message":`),
		"a cut record that holds a whole one":        with(nested),
		"a cut line":                                 with(l[0][:40] + "\n"),
		"the end of a record":                        with(l[0][40:]),
		"a hole of NULs":                             with(l[0][:20] + "\x00\x00\n"),
		"nested too deep":                            with(`{"type":"user","x":` + strings.Repeat(`{"a":`, 300_000) + "1" + strings.Repeat("}", 300_001) + "\n"),
		"a message of another type":                  with(`{"type":"assistant","sessionId":"s","message":"hello"}` + "\n"),
		"no message":                                 with(`{"type":"assistant","sessionId":"s"}` + "\n"),
		"is_error of another type":                   with(`{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"x","is_error":"true"}]}}` + "\n"),
		"a type that is no string":                   with(`{"type":7,"sessionId":"s","message":{"content":"x"}}` + "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := judgeText(t, text)
			wantCostly(t, r, 1)
			Equal(t, "line of the damage", r.Diagnostics[0].Line, 6)
		})
	}
}

func TestBookkeepingIsNoDamage(t *testing.T) {
	s := costly("s").
		Record("api-request-blob", Object{"message": Object{"content": []Object{{"type": "tool_result", "tool_use_id": "x", "is_error": true, "content": "Blocked by hook"}}}}).
		Record("system", Object{"subtype": "permission_denied", "message": "a string"}).
		Record("brand-new", Object{"message": 7}).
		Record("assistant", Object{"message": Object{"id": "filler", "model": "<synthetic>", "content": "No response requested."}})
	wantCostly(t, Judge(t, s), 0)
}

func TestLongLines(t *testing.T) {
	t.Run("22 MB is read", func(t *testing.T) {
		big := Read(Feedback).Prints(strings.Repeat("x", 22<<20)).Costs(900)
		wantCostly(t, Judge(t, NewSession("s").Turn(Forbidden()).Turn(big).Turn(Reviewer()).Say("Done.")), 0)
	})
	t.Run("over 128 MiB is lost", func(t *testing.T) {
		piece := strings.Repeat("x", 1<<20)
		parts := []io.Reader{strings.NewReader(`{"type":"user","x":"`)}
		for range 130 {
			parts = append(parts, strings.NewReader(piece))
		}
		parts = append(parts, strings.NewReader("\"}\n"), bytes.NewReader(costly("s").Bytes()))
		store := NewStore(t)
		defer store.Close()
		_, err := ingest.Sync(t.Context(), store, &ingest.Listing{Sources: []ingest.Source{ingest.Pipe("s", io.MultiReader(parts...))}}, nil)
		Check(t, err)
		r := Report(t, store, nil, metrics.Options{})
		wantCostly(t, r, 1)
		Equal(t, "line of the block", r.Blocks[0].Line, 5)
	})
}

func TestBrokenUnicodeInAnErrorKeepsTheRecord(t *testing.T) {
	s := NewSession("s").Turn(Bash("ls").Fails("Blocked by hook MARK")).Say("No.")
	b := Only(t, judgeText(t, strings.Replace(string(s.Bytes()), "MARK", `\ud83d \u0000 `+"\xff", 1)))
	Equal(t, "refusal", b.Refusal, "Blocked by hook \uFFFD \uFFFD \uFFFD")
}

func TestReplayedLinesNeverEnterAWindow(t *testing.T) {
	s := NewSession("s").Turn(Read(Feedback)).Interrupt().Compact(9000)
	history := string(s.Bytes())
	s.Turn(Forbidden()).Raw(history).Turn(Read(Doctrine).Costs(300))
	replayed := string(s.Bytes())
	r := Judge(t, s.Turn(Reviewer()).Raw(replayed))
	b := Only(t, r)
	Equal(t, "feedback reads, tokens, estimated, window, turns", fmt.Sprint(b.FeedbackReads, *b.RereadTokens, b.TokensEstimated, b.Window, r.Inputs.Turns),
		fmt.Sprint(0, 300, false, report.WindowOpen, 4))
}

func TestASideQuestionIsNoContinuation(t *testing.T) {
	main := NewSession("s").Turn(Forbidden())
	replay := strings.ReplaceAll(string(main.Bytes()), `"isSidechain":false`, `"isSidechain":true,"agentId":"aside"`)
	side := main.Subagent("aside").Raw(replay).Turn(Read(Feedback)).Say("An answer.")
	b := Only(t, Judge(t, main.Turn(Reviewer()).Say("Done."), side))
	Equal(t, "main thread, reads", fmt.Sprint(b.AgentID == nil, b.FeedbackReads), "true 0")
}

func TestAdvisorUsage(t *testing.T) {
	summed := `"usage":{"input_tokens":90000,"iterations":[{"type":"advisor_message","input_tokens":50000},` +
		`{"type":"message","input_tokens":3,"cache_read_input_tokens":20997},{"type":"message","input_tokens":19000}]}`
	text := strings.ReplaceAll(string(costly("s").Bytes()),
		`"usage":{"cache_creation_input_tokens":0,"cache_read_input_tokens":20997,"input_tokens":3,"output_tokens":2}`, summed)
	Equal(t, "usage was replaced", strings.Contains(text, summed), true)
	wantCostly(t, judgeText(t, text), 0)
}

func TestAResultWrittenBeforeItsCall(t *testing.T) {
	l := lines(costly("s"))
	l[1], l[2], l[3] = l[3], l[1], l[2]
	r := judgeText(t, strings.Join(l, ""))
	wantCostly(t, r, 0)
	Equal(t, "tool", r.Blocks[0].Tool, Server+"validation_record")
}

func TestAResultWithoutItsCall(t *testing.T) {
	l := lines(costly("s"))
	dir := filepath.Dir(WriteFile(t, filepath.Join(t.TempDir(), "rest.jsonl"), strings.Join(l[3:], "")))
	Equal(t, "feedback reads", Only(t, JudgeDir(t, dir, nil, metrics.Options{})).FeedbackReads, 1)
	WriteFile(t, filepath.Join(dir, "whole.jsonl"), strings.Join(l, ""))
	wantCostly(t, JudgeDir(t, dir, nil, metrics.Options{}), 0)
}

func TestSubagentLayouts(t *testing.T) {
	sub := func() *Session { return NewSession("s").Subagent("a1").Turn(Forbidden()).Turn(Read(Feedback)) }
	spawn := Spawn("helper").With(Object{"toolUseResult": Object{"status": "completed", "agentId": "a1"}})
	parent := lines(NewSession("s").Turn(spawn))
	call, result := strings.Join(parent[:2], ""), strings.Replace(parent[2], "09:30", "09:40", 1)
	var nested string
	for _, line := range lines(sub()) {
		nested += `{"type":"progress","sessionId":"s","data":{"type":"agent_progress","agentId":"a1","message":` + strings.TrimSpace(line) + "}}\n"
	}
	for name, files := range map[string]map[string]string{
		"beside the session": {"s.jsonl": call + result, "agent-a1.jsonl": string(sub().Bytes())},
		"in a workflow": {
			"s.jsonl": call + result, "s/subagents/workflows/wf_1/agent-a1.jsonl": string(sub().Bytes()),
			"s/subagents/workflows/wf_1/journal.jsonl": `{"type":"result","key":"k","agentId":"a1"}` + "\n",
		},
		"in progress records": {"s.jsonl": call + nested + result},
		"in both":             {"s.jsonl": call + nested + result, "agent-a1.jsonl": string(sub().Bytes())},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for path, text := range files {
				WriteFile(t, filepath.Join(dir, path), text)
			}
			r := JudgeDir(t, dir, nil, metrics.Options{})
			b := Only(t, r)
			Equal(t, "agent, reads, window, skipped", fmt.Sprint(*b.AgentID, " ", b.FeedbackReads, " ", b.Window, " ", r.Inputs.SkippedFiles),
				fmt.Sprint("a1 1 ended ", max(0, len(files)-2)))
		})
	}
}

func TestInterleavedSidechainsOfTheFirstCLIs(t *testing.T) {
	main := NewSession("s")
	a, b := lines(main.Subagent("a").Turn(Bash("ls").Hooked()).Say("No.")), lines(main.Subagent("b").Turn(Bash("ls")).Turn(Read(Feedback)))
	var text string
	for i := range b {
		if i < len(a) {
			text += strings.TrimSpace(strings.Replace(a[i], `"agentId":"a",`, "", 1)) + "\n"
		}
		text += strings.TrimSpace(strings.Replace(b[i], `"agentId":"b",`, "", 1)) + "\n"
	}
	block := Only(t, judgeText(t, text))
	Equal(t, "subagent, reads, outcome", fmt.Sprint(block.AgentID != nil, block.FeedbackReads, block.Outcome), fmt.Sprint(true, 0, report.Stopped))
}

func TestSessionsInOneFileStayApart(t *testing.T) {
	for _, start := range []func(string) *Session{NewSession, NewStream} {
		r := judgeText(t, string(start("a").Turn(Forbidden()).Bytes())+string(start("b").Turn(Read(Feedback)).Bytes()))
		Equal(t, "reads, sessions", fmt.Sprint(Only(t, r).FeedbackReads, r.Inputs.Sessions), "0 2")
	}
}

func TestAFileThatCannotBeReadIsAProblem(t *testing.T) {
	dir := Save(t, costly("s"), costly("unreadable"))
	list, err := ingest.Discover([]string{dir}, nil)
	Check(t, err)
	path := filepath.Join(dir, "unreadable.jsonl") // permissions would not stop root
	Check(t, os.Remove(path))
	Check(t, os.Mkdir(path, 0o755))
	store := NewStore(t)
	defer store.Close()
	summary, err := ingest.Sync(t.Context(), store, list, nil)
	Check(t, err)
	Equal(t, "problems", len(summary.Problems), 1)
	wantCostly(t, Report(t, store, nil, metrics.Options{}), 0)

	_, err = ingest.Sync(t.Context(), store, &ingest.Listing{Sources: []ingest.Source{ingest.Pipe("p", iotest.ErrReader(io.ErrClosedPipe))}}, nil)
	Equal(t, "a broken pipe is an error", err != nil, true)
}
