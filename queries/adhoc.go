package queries

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"bro-audit/queries/internal/duck"
)

// Named is a question that ships with bro-audit.
type Named struct {
	Name     string
	Question string
	SQL      string
}

// NamedQueries lists the questions that ship with bro-audit.
func NamedQueries() (named []Named) {
	files, _ := fs.Glob(sqlFiles, "named/*.sql") // the pattern is well formed
	for _, file := range files {
		text := mustRead(sqlFiles, file)
		question, _, _ := strings.Cut(strings.TrimPrefix(text, "-- "), "\n")
		named = append(named, Named{strings.TrimSuffix(path.Base(file), ".sql"), question, text})
	}
	return named
}

// Expose prepares s for Query or Export. It adds the tables blocks, reads, findings,
// episodes, causes and hooks from a report's JSON, and narrows the facts to the selected scope.
func (s *Store) Expose(ctx context.Context, report []byte) error {
	if err := s.useCores(ctx, runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	return s.exec(ctx, sql("expose"), duck.Text("report", string(report)))
}

// Table is the answer to a user's query. Each cell is a JSON value.
type Table struct {
	Columns []string
	Rows    [][]json.RawMessage
}

// Query runs a user's SELECT. Afterwards s can reach no file.
func (s *Store) Query(ctx context.Context, query string) (*Table, error) {
	if err := s.exec(ctx, "SET enable_external_access = false; SET lock_configuration = true"); err != nil {
		return nil, err
	}
	// query() takes one SELECT and nothing else, and DuckDB knows best how to spell its own types.
	columns, rows, err := duck.Table(ctx, s.conn, `SELECT to_json(COLUMNS(*))::VARCHAR AS '\0' FROM query(`+quote(query)+`)`)
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n\nLINE ") // the rest quotes the wrapper
		if strings.Contains(message, "Expected a single SELECT") {
			message = "query is read-only, and takes a single SELECT statement"
		}
		return nil, errors.New(message)
	}
	table := &Table{Columns: columns}
	for _, texts := range rows {
		cells := make([]json.RawMessage, len(texts))
		for i, text := range texts {
			if cells[i] = json.RawMessage(cmp.Or(text, "null")); !json.Valid(cells[i]) { // NaN and Infinity
				cells[i], _ = json.Marshal(text)
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table, nil
}

// Export writes each exposed table to dir as Parquet, and returns the files.
// Without text, it leaves out the columns that quote a transcript.
func (s *Store) Export(ctx context.Context, dir string, text bool) (files []string, err error) {
	tables := []struct{ name, hide string }{
		{"files", "EXCLUDE (state)"}, {"threads", ""}, {"turns", ""}, {"calls", "EXCLUDE (command, args)"},
		{"results", "EXCLUDE (paths)"}, {"errors", "EXCLUDE (text)"},
		{"events", "EXCLUDE (detail) REPLACE (if(kind = 'hook_failure', '', ref) AS ref)"}, {"damage", ""}, {"hook_runs", "EXCLUDE (command, message)"},
		{"audit_rows", "EXCLUDE (summary, content)"},
		{"blocks", "EXCLUDE (command, refusal)"}, {"reads", ""}, {"findings", "EXCLUDE (hook)"},
		{"episodes", "EXCLUDE (aim)"}, {"causes", ""}, {"hooks", "EXCLUDE (command, message)"},
	}
	for _, table := range tables {
		if text {
			table.hide = ""
		}
		file := filepath.Join(dir, table.name+".parquet")
		err := s.exec(ctx, fmt.Sprintf("COPY (SELECT * %s FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd)", table.hide, table.name, quote(file)))
		if err != nil {
			return nil, fmt.Errorf("writing %s: %w", file, err)
		}
		files = append(files, file)
	}
	return files, nil
}
