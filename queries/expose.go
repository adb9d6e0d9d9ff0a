package queries

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"bro-audit/queries/internal/duck"
)

// List is a list of Go values that a user's query sees as a table.
type List struct {
	Name   string
	Rows   any      // a slice of structs, whose JSON fields are the columns
	Omit   []string // the fields that are no columns
	Hidden []string // the columns that quote a transcript
}

// factTable is a table of the store that users see.
type factTable struct {
	Name     string `db:"name"`
	ScopeKey string `db:"scope_key"` // empty if its rows belong to no transcript
}

// Expose prepares s for Query. It adds a table for each list, and narrows the facts to the selected scope.
func (s *Store) Expose(ctx context.Context, lists []List) error {
	_, err := s.expose(ctx, lists)
	return err
}

// expose is Expose, and returns the names of the tables of facts.
func (s *Store) expose(ctx context.Context, lists []List) (names []string, err error) {
	if err := s.exec(ctx, "RESET threads"); err != nil { // A user's query may use every core.
		return nil, err
	}
	for _, list := range lists {
		if err := s.exposeList(ctx, list); err != nil {
			return nil, fmt.Errorf("making the table %s: %w", list.Name, err)
		}
	}
	tables, err := duck.All[factTable](ctx, s.conn, sql("fact_tables"))
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		if err := s.exposeFacts(ctx, table); err != nil {
			return nil, fmt.Errorf("making the table %s: %w", table.Name, err)
		}
		names = append(names, table.Name)
	}
	return names, nil
}

func (s *Store) exposeList(ctx context.Context, list List) error {
	rows, err := json.Marshal(list.Rows)
	if err != nil {
		return err
	}
	structure := structureOf(reflect.TypeOf(list.Rows), "")
	const create = "CREATE TEMP TABLE %s AS SELECT %s FROM (SELECT unnest(from_json($rows::JSON, %s), max_depth := 2))"
	return s.exec(ctx, fmt.Sprintf(create, list.Name, allBut(list.Omit), quote(structure)), duck.Text("rows", string(rows)))
}

// allBut selects every column except those with the given names, which need not exist.
func allBut(names []string) string {
	return fmt.Sprintf("COLUMNS(lambda name: NOT list_contains(split(%s, ' '), name))", quote(strings.Join(names, " ")))
}

func (s *Store) exposeFacts(ctx context.Context, table factTable) error {
	rows, err := s.maskedRows(ctx, "store", table.Name)
	if err != nil {
		return err
	}
	create := fmt.Sprintf("CREATE TEMP VIEW %s AS FROM (%s)", table.Name, rows)
	if table.ScopeKey != "" {
		create += fmt.Sprintf(" WHERE %[1]s IN (SELECT %[1]s FROM scope)", table.ScopeKey)
	}
	if table.ScopeKey == "file_id" { // A file that was lost whole could have held any session.
		create += ` OR file_id IN (
			SELECT file_id FROM store.damage SEMI JOIN listed USING (file_id) ANTI JOIN store.threads USING (file_id))`
	}
	return s.exec(ctx, create)
}
