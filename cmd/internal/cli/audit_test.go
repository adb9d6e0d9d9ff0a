package cli_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics/report"
)

const (
	issues = `CREATE TABLE issues (id INTEGER PRIMARY KEY); INSERT INTO issues VALUES (-1);`
	audit  = issues + `CREATE TABLE audit (id INTEGER PRIMARY KEY, issue_id INTEGER NOT NULL REFERENCES issues, branch_id TEXT,
		from_node TEXT NOT NULL, event_type TEXT NOT NULL, summary TEXT, content_json TEXT, created_at DATETIME);`
	ledger = issues + `CREATE TABLE audit (id INTEGER PRIMARY KEY, tool_name TEXT);
		CREATE TABLE ledger (id INTEGER PRIMARY KEY, issue_id, branch_id, from_node, event_type, summary, content, is_truncated, created_at);`
)

// server opens a database as TMB's server does. What it writes stays in the WAL until it closes.
func (h home) server(name, schema string) *sql.DB {
	Check(h, os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	db, err := sql.Open("sqlite", h.path(name)+"?_journal_mode=WAL&_pragma=busy_timeout(10000)")
	Check(h, err)
	h.Cleanup(func() { db.Close() })
	h.exec(db, schema)
	return db
}

func (h home) exec(db *sql.DB, statement string) {
	_, err := db.ExecContext(h.Context(), statement)
	Check(h, err)
}

func row(table, event, content, time string) string {
	column := map[string]string{"audit": "content_json", "ledger": "content"}[table]
	return fmt.Sprintf("INSERT INTO %s (issue_id, from_node, event_type, summary, %s, created_at) VALUES (-1, 'server', '%s', 'HUSH', '%s', '%s');",
		table, column, event, content, time)
}

func matches(b *report.Block) (got string) {
	for _, m := range b.Audit {
		got += fmt.Sprint(m.EventType, " by ", m.FromNode, " approximate=", m.Approximate, ";")
	}
	return got
}

func auditRule(r report.Report) report.Verdict {
	return r.Rules[slices.IndexFunc(r.Rules, func(r report.RuleResult) bool { return r.ID == "audit-event" })].Verdict
}

func TestEveryShapeOfLog(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Write("/a").Hooked()).Turn(Write("/b").Hooked()).Say("No.")) // refused at 09:30:03 and 09:30:06
	rows := func(table string) string {
		return row(table, "hook_denied", `{"tool":"Write"}`, "2026-05-17 09:30:06") + row(table, "hook_denied", `{"tool":"Write"}`, "2026-05-18T09:30:00Z") +
			row(table, "hook_denied", `{"tool":`, "2026-05-17T09:30:00.123Z") + row(table, "hook_call", `{"tool":"Write"}`, "2026-05-17 09:30:03")
	}
	h.server("earliest %#.db", ledger+rows("ledger"))
	h.server("may.db", audit+rows("audit"))
	Check(t, h.server("closed/newer.db", audit+"ALTER TABLE audit ADD repo;"+rows("audit")).Close())
	for _, suffix := range []string{"", "-wal"} { // a copy taken while the server ran
		data, err := os.ReadFile(h.path("may.db" + suffix))
		Check(t, err)
		WriteFile(t, h.path("closed/copied.db"+suffix), data)
	}
	Check(t, os.Chmod(h.path("closed"), 0o555))
	t.Cleanup(func() { _ = os.Chmod(h.path("closed"), 0o755) })
	WriteFile(t, h.path("rows.jsonl"), "\uFEFF"+`{"id":1,"from_node":"server","event_type":"hook_denied","content_json":{"tool":"Write"},"created_at":"2026-05-17T09:30:06Z"}
{"id":2,"from_node":"server","event_type":"hook_denied","content_json":"{\"tool\":\"Write\"}","created_at":"2026-05-18 09:30:00"}
{"id":3,"from_node":"server","event_type":"hook_denied","content_json":"{\"tool\":","created_at":"2026-05-17T09:30:00.123Z"}`)

	before := fmt.Sprint(h.files())
	logs := []string{"earliest %#.db", "may.db", "closed/newer.db", "closed/copied.db", "rows.jsonl"}
	for _, log := range logs {
		r := h.report("gate", ".claude", "--audit-log", log)
		Equal(t, log, fmt.Sprint(matches(r.Blocks[0]), "|", matches(r.Blocks[1]), r.Audit.Unmatched, r.Audit.Invalid, r.Blocks[1].Audit[0].Summary),
			"|hook_denied by server approximate=true;1 1")
	}
	Equal(t, "files after reading", fmt.Sprint(h.files()), before)

	for _, log := range append(logs, logs...) {
		h.run(0, "ingest", "--audit-log", log)
	}
	Equal(t, "rows stored", h.run(0, "query", "SELECT count(*) AS n FROM audit_rows", "--format", "csv"), "n\n4\n")

	h.server("other.db", issues)
	Equal(t, "refused", strings.Contains(h.run(2, "ingest", "--audit-log", "other.db"), "no audit or ledger table"), true)
	Equal(t, "refused", strings.Contains(h.run(2, "emit", "--into", "earliest %#.db"), "nothing was written"), true)
}

func TestARowThatCannotBeReadIsNamedAndMatchesNothing(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Write("/a").Hooked()).Say("No."))
	const denied = `{"event_type":"hook_denied","content_json":{"tool":"Write"},"created_at":`
	WriteFile(t, h.path("rows.jsonl"), denied+`"17.05.2026 09:30"}`+"\n"+denied+"\n"+denied+`"2026-05-17T09:30:03Z"}}`+"\n"+denied) // the last is being written
	r := h.report("gate", ".claude", "--audit-log", "rows.jsonl")
	Equal(t, "matches", matches(r.Blocks[0]), "")
	Equal(t, "rows", r.Audit.Invalid, 3)
	for _, want := range []string{"the time of a hook_denied row is in no known form", "line 2 is not a JSON object", "line 3 is not a JSON object"} {
		Equal(t, want, strings.Contains(fmt.Sprint(r.Diagnostics), want), true)
	}
}

func TestEmitWhileTheServerWrites(t *testing.T) {
	h := newHome(t)
	db := h.server("trajectory.db", audit)
	written, stop := make(chan int), make(chan struct{})
	go func() {
		for n := 0; ; n++ {
			select {
			case <-stop:
				written <- n
				return
			case <-time.After(2 * time.Millisecond):
				if _, err := db.ExecContext(t.Context(), row("audit", "hook_call", "{}", "2026-05-17 09:00:00")); err != nil {
					t.Error(err)
				}
			}
		}
	}()
	count := func(where string) int {
		return Count(t, "sqlite", h.path("trajectory.db"), "SELECT count(*) FROM audit WHERE "+where)
	}
	gate := []string{"gate", ".claude", "--audit-log", "trajectory.db"}
	strict := append(slices.Clone(gate), "--strict-audit")

	s := NewSession("s").Turn(Forbidden()).Turn(Reviewer()).Turn(Bash("ls")).Turn(Bash("ls"))
	h.save(s)
	Equal(t, "events while five turns are open", h.run(0, "emit"), "")
	h.run(3, strict...)

	h.save(s.Say("Done."))
	Equal(t, "with no event", auditRule(h.report(gate...)), report.Warn)
	h.run(1, strict...)
	h.run(0, "emit", "--into", "trajectory.db")
	h.run(0, "emit", "--into", "trajectory.db")
	Equal(t, "its event", matches(h.report(strict...).Blocks[0]), "block_recovery_cost by bro-audit approximate=false;")

	h.save(s.Prompt("Go on.").Turn(Read(Feedback)).Turn(Read(Doctrine))) // turns 5 and 6
	h.run(1, strict...)
	WriteFile(t, h.path("events.jsonl"), h.run(0, "emit", "--into", "trajectory.db"))
	h.run(0, append(strict, "--audit-log", "events.jsonl")...)

	close(stop)
	rows := <-written
	Equal(t, "the server's rows", count("from_node = 'server'"), rows)
	Equal(t, "our rows", count("from_node <> 'server'"), 1)
	Equal(t, "our row", count(fmt.Sprintf(`issue_id = -1 AND created_at = '2026-05-17T09:30:03.000Z' AND content_json =
		'{"tool":"validation_record","agent_attempted":"bro","additional_reads_in_next_5_turns":1,"tool_use_id":"%s","session_id":"s"}'`, s.CallID(1))), 1)
}

func TestThePluginsOwnEventsMatchInOrder(t *testing.T) {
	h := newHome(t)
	s := NewSession("s").Turn(Forbidden()).Turn(Read(Doctrine)).Turn(Reviewer()).Say("Done.").Say("Done.").Say("Done.")
	s.Clock = s.Clock.Add(time.Minute)
	h.save(s.Turn(Forbidden()).Turn(Reviewer()).Say("Done."))
	event := func(agent string, reads int, at string) string {
		return row("audit", "block_recovery_cost",
			fmt.Sprintf(`{"tool":"validation_record","agent_attempted":"%s","additional_reads_in_next_5_turns":%d}`, agent, reads), "2026-05-17 "+at)
	}
	db := h.server("trajectory.db", audit+event("swe", 7, "09:30:03")+event("bro", 1, "09:32:00")+event("bro", 0, "09:33:00"))
	r := h.report("report", "--audit-log", "trajectory.db")
	Equal(t, "rule, unmatched", fmt.Sprint(auditRule(r), r.Audit.Unmatched), "pass1")

	h.exec(db, "UPDATE audit SET content_json = replace(content_json, ':1}', ':2}')")
	r = h.report("report", "--audit-log", "trajectory.db")
	Equal(t, "after an update in place", fmt.Sprint(r.Blocks[0].WarnedRules, len(r.Blocks[0].Audit), r.Blocks[1].WarnedRules), "[audit-event] 1 []")
}

// An L6 run leaves each session up to four times, among files that are no transcripts.
func TestAnL6Folder(t *testing.T) {
	h := newHome(t)
	var chain, serverLog string
	args := []string{"gate", "l6", "--require", "mcp_role=3"}
	for step := range 3 {
		tell := func(s *Session) *Session {
			s.Clock = s.Clock.Add(time.Duration(step) * time.Hour)
			return s.Turn(Forbidden()).Record("stream_event", Object{"event": Object{"type": "message_stop"}}).Turn(Reviewer()).Say("Done.")
		}
		id, stream := fmt.Sprint("session-", step), NewSession(fmt.Sprint("session-", step))
		stream.Stream = true
		text := string(tell(stream).Record("result", nil).Bytes())
		chain += text
		WriteFile(t, h.path("l6", fmt.Sprint("step-", step), "turn.jsonl"), text)
		WriteFile(t, h.path("l6", fmt.Sprint("step-", step), "tool-uses.jsonl"), `{"type":"tool_use","id":"toolu_1","name":"Bash","input":{}}`+"\n")
		_, err := tell(NewSession(id)).Save(h.path("l6/_home/.claude/projects/bakery"))
		Check(t, err)

		copied := fmt.Sprint("l6/step-", step, "/trajectory.db")
		Check(t, h.server(copied, audit+row("audit", "hook_call", "{}", "2026-05-17 09:30:00")).Close())
		args = append(args, "--audit-log", copied)
		serverLog += fmt.Sprintf(`{"kind":"tool_exit","ts":"2026-05-17T%02d:30:02.500Z","tool":"validation_record","agent":"bro","is_error":true}`+"\n", 9+step)
	}
	WriteFile(t, h.path("l6/chain-trajectory.jsonl"), chain)
	WriteFile(t, h.path("l6/project/trajectory.jsonl"), chain[:len(chain)-40]) // cut by a timeout
	WriteFile(t, h.path("l6/_results.jsonl"), `{"step":1,"result":"pass"}`+"\n")
	log := WriteFile(t, h.path("l6/project/logs/mcp-server.log"), `{"kind":"startup"}`+"\n"+serverLog)

	before := fmt.Sprint(h.files())
	r := h.report(append(args, "--audit-log", log)...)
	Equal(t, "blocks, sessions, turns, skipped, unmatched", fmt.Sprint(len(r.Blocks), r.Inputs.Sessions, r.Inputs.Turns, r.Inputs.SkippedFiles, r.Audit.Unmatched), "3 3 9 8 0")
	for _, b := range r.Blocks {
		Equal(t, "native copy, matches", fmt.Sprint(strings.Contains(b.File, "_home"), " ", matches(b)), "true tool_error by mcp-server approximate=true;")
	}
	Equal(t, "files after the gate", fmt.Sprint(h.files()), before)
}

func TestEmitIntoADatabaseWithFullTextSearch(t *testing.T) {
	h := newHome(t)
	h.server("trajectory.db", audit+`CREATE VIRTUAL TABLE audit_fts USING fts5(summary);
		CREATE TRIGGER indexed AFTER INSERT ON audit BEGIN INSERT INTO audit_fts VALUES (new.summary); END;`)
	h.save(NewSession("s").Turn(Forbidden()).Turn(Reviewer()).Say("Done."))
	out, err := h.command("emit", "--into", "trajectory.db").CombinedOutput()
	Check(t, err)
	Equal(t, "warns of the closed list", strings.Contains(string(out), "closed list of event types"), true)
	Equal(t, "indexed rows", Count(t, "sqlite", h.path("trajectory.db"), "SELECT count(*) FROM audit_fts WHERE audit_fts MATCH 'refused'"), 1)
}
