package queries

import (
	"context"
	"database/sql/driver"
	"embed"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"bro-audit/internal/facts"
)

//go:embed sql/*.sql named/*.sql
var sqlFiles embed.FS

// sql returns the text of one of our own questions.
func sql(name string) string { return mustRead(sqlFiles, "sql/"+name+".sql") }

func mustRead(files embed.FS, name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the files are compiled in
	}
	return string(text)
}

// param is the value of $name in a statement. The zero time is NULL.
func param(name string, value driver.Value) driver.NamedValue {
	if t, ok := value.(time.Time); ok && t.IsZero() {
		value = nil
	} else if ok { // DuckDB would move a bound time into the local zone
		value = t.UTC().Format("2006-01-02 15:04:05.999999")
	}
	return driver.NamedValue{Name: name, Value: value}
}

func numbered(params []driver.NamedValue) []driver.NamedValue {
	for i := range params {
		params[i].Ordinal = i + 1
	}
	return params
}

func (s *Store) exec(ctx context.Context, statement string, params ...driver.NamedValue) error {
	_, err := s.conn.ExecContext(ctx, statement, numbered(params))
	return err
}

// script runs several statements, giving each the parameters that it mentions.
func (s *Store) script(ctx context.Context, statements string, params ...driver.NamedValue) error {
	for statement := range strings.SplitSeq(strings.TrimSpace(statements), ";\n") {
		var used []driver.NamedValue
		for _, p := range params {
			if strings.Contains(statement, "$"+p.Name) {
				used = append(used, p)
			}
		}
		if err := s.exec(ctx, statement, used...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) transaction(ctx context.Context, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.exec(ctx, "BEGIN"); err != nil {
		return err
	}
	if err := work(); err != nil {
		return errors.Join(err, s.exec(context.WithoutCancel(ctx), "ROLLBACK"))
	}
	return s.exec(ctx, "COMMIT")
}

// each calls visit for every row of a query. Queries can run side by side.
func (s *Store) each(ctx context.Context, query string, visit func(*row), params ...driver.NamedValue) (err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	conn, err := s.reader(ctx)
	if err != nil {
		return err
	}
	defer func() {
		select {
		case s.readers <- conn:
		default:
			err = errors.Join(err, conn.Close())
		}
	}()
	rows, err := conn.QueryContext(ctx, query, numbered(params))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	r := &row{values: make([]driver.Value, len(rows.Columns()))}
	for {
		if err := rows.Next(r.values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.column = 0
		visit(r)
	}
}

func (s *Store) reader(ctx context.Context) (*duckdb.Conn, error) {
	select {
	case conn := <-s.readers:
		return conn, nil
	default:
	}
	opened, err := s.connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := opened.(*duckdb.Conn)
	if _, err := conn.ExecContext(ctx, useStore, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (s *Store) closeReaders() (err error) {
	for len(s.readers) > 0 {
		err = errors.Join(err, (<-s.readers).Close())
	}
	return err
}

func all[T any](ctx context.Context, s *Store, query string, scan func(*row) T, params ...driver.NamedValue) (out []T, err error) {
	err = s.each(ctx, query, func(r *row) { out = append(out, scan(r)) }, params...)
	return out, err
}

// one returns the zero T if the query has no row.
func one[T any](ctx context.Context, s *Store, query string, scan func(*row) T, params ...driver.NamedValue) (out T, err error) {
	err = s.each(ctx, query, func(r *row) { out = scan(r) }, params...)
	return out, err
}

// row hands out its columns from left to right. NULL reads as the zero value.
type row struct {
	values []driver.Value
	column int
}

func (r *row) next() driver.Value {
	r.column++
	return r.values[r.column-1]
}

func (r *row) isNull() bool { return r.values[r.column] == nil }

func (r *row) string() string {
	s, _ := r.next().(string)
	return s
}

func (r *row) bool() bool {
	b, _ := r.next().(bool)
	return b
}

func (r *row) time() time.Time {
	t, _ := r.next().(time.Time)
	return t
}

func (r *row) int64() int64 {
	switch n := r.next().(type) {
	case nil:
		return 0
	case int32:
		return int64(n)
	case uint32:
		return int64(n)
	default:
		return n.(int64)
	}
}

func (r *row) int() int               { return int(r.int64()) }
func (r *row) thread() facts.ThreadID { return facts.ThreadID(r.int64()) }
func (r *row) callKey() facts.CallKey { return facts.CallKey{Thread: r.thread(), Call: r.int()} }
