package queries_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // to change a store as an older release would have
	"pgregory.net/rapid"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/facts"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// This file has what the tests of forget and import share.

// storeFile is the path of a store. Each method opens and closes it, as a command does.
type storeFile string

func (f storeFile) open(t T) *queries.Store {
	t.Helper()
	s, err := queries.Open(t.Context(), string(f), queries.Options{Create: true})
	Check(t, err)
	return s
}

func (f storeFile) sync(t T, dir string) storeFile {
	s := f.open(t)
	defer s.Close()
	Sync(t, s, dir)
	return f
}

func (f storeFile) forget(t T, what facts.Forgotten) queries.Removal {
	s := f.open(t)
	defer s.Close()
	removal, err := s.Forget(t.Context(), what)
	Check(t, err)
	return removal
}

// take imports stores under one origin, and returns how many transcripts were new or had grown.
func (f storeFile) take(t T, origin string, from ...storeFile) (files int) {
	t.Helper()
	var sources []queries.Source
	for _, path := range from {
		sources = append(sources, queries.Source{Path: string(path), Origin: origin})
	}
	s := f.open(t)
	defer s.Close()
	Check(t, s.Import(t.Context(), sources))
	for _, src := range sources {
		files += src.Files
	}
	return files
}

// rows returns the rows of a query as texts, sorted.
func (f storeFile) rows(t T, query string) (rows []string) {
	t.Helper()
	s := f.open(t)
	defer s.Close()
	table, err := s.Query(t.Context(), query)
	Check(t, err)
	for _, cells := range table.Rows {
		text, err := json.Marshal(cells)
		Check(t, err)
		rows = append(rows, string(text))
	}
	slices.Sort(rows)
	return rows
}

func (f storeFile) want(t T, query, want string) {
	t.Helper()
	Equal(t, query, strings.Join(f.rows(t, query), " "), want)
}

func (f storeFile) report(t T) *report.Report {
	s := f.open(t)
	defer s.Close()
	return Report(t, s, nil, metrics.Options{})
}

// holds reports whether a text is anywhere in the file, deleted rows included.
func (f storeFile) holds(t T, text string) bool {
	content, err := os.ReadFile(string(f))
	Check(t, err)
	return strings.Contains(string(content), text)
}

func newStoreFile(t *testing.T) storeFile { return storeFile(filepath.Join(t.TempDir(), "s.duckdb")) }

// everyRow returns a query for the rows of the threads that fit a condition. It covers every table that has a
// thread_id, also one that is added later, and every column but the ids, which differ from store to store.
func (f storeFile) everyRow(t T, condition string) string {
	var selects []string
	const tables = "SELECT table_name FROM duckdb_columns() WHERE database_name = 'store' AND column_name = 'thread_id'"
	for _, row := range f.rows(t, tables) {
		selects = append(selects, fmt.Sprintf(`SELECT '%s', r::VARCHAR FROM (
			SELECT COLUMNS(c -> c NOT IN ('thread_id', 'file_id')) FROM %[1]s
			WHERE thread_id IN (SELECT thread_id FROM threads WHERE %s)) r`, strings.Trim(row, `["]`), condition))
	}
	return strings.Join(selects, " UNION ALL ")
}

// resultOnly is a run of which only the last line was kept, so that its call has no turn.
func resultOnly(id string) string {
	return `{"type":"result","session_id":"` + id + `","uuid":"r","permission_denials":[` +
		`{"tool_name":"Bash","tool_use_id":"denied-` + id + `","tool_input":{"command":"npm ci"}}]}` + "\n"
}

// drawRun draws the lines of a session that may have rows in every table.
func drawRun(t *rapid.T, id string) []string {
	s := rapid.SampledFrom([]func(string) *Session{NewSession, NewStream}).Draw(t, "format")(id).Prompt("Go.")
	open := Write("/a.md")
	open.HookExit = 1
	calls := []Call{Forbidden(), Read(Feedback), Reviewer(), Bash("make").Hooked(), Bash("ls"), open}
	for _, call := range rapid.SliceOfN(rapid.SampledFrom(calls), 1, 5).Draw(t, "calls") {
		s.Turn(call)
	}
	lines := slices.Collect(strings.Lines(string(s.Say("Done.").Bytes())))
	switch rapid.SampledFrom([]string{"whole", "result only", "no start", "cut record"}).Draw(t, "shape") {
	case "result only":
		return []string{resultOnly(id)}
	case "no start": // Its first result has no call.
		return lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "tool_result") }):]
	case "cut record":
		return slices.Insert(lines, 2, `{"type":"user","mess`+"\n")
	}
	return lines
}

// checkProperty checks a property a few times, with a fixed seed unless flags say otherwise. It gives each an empty folder.
func checkProperty(t *testing.T, property func(t *rapid.T, dir string)) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "10"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			Check(t, f.Value.Set(value))
		}
	}
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		Check(t, err)
		property(t, dir)
	})
}
