package queries

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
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

// Table is the answer to a user's query. Each cell is a JSON value.
type Table struct {
	Columns []string
	Rows    [][]json.RawMessage
}

// Query runs a user's SELECT on the tables of Expose. Afterwards s can reach no file.
func (s *Store) Query(ctx context.Context, query string) (*Table, error) {
	if err := s.exec(ctx, "SET enable_external_access = false; SET lock_configuration = true"); err != nil {
		return nil, err
	}
	// query() takes one SELECT and nothing else, and DuckDB knows best how to spell its own types.
	asJSON := `SELECT to_json(COLUMNS(*))::VARCHAR AS '\0' FROM query(` + quote(query) + `)`
	columns, rows, err := duck.Table(ctx, s.conn, asJSON)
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
			cells[i] = json.RawMessage(cmp.Or(text, "null"))
			if !json.Valid(cells[i]) { // JSON has no NaN or Infinity, so these become texts.
				cells[i], _ = json.Marshal(text)
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table, nil
}
