package queries

import (
	"context"
	"embed"
	"errors"
	"strings"
	"time"

	"bro-audit/queries/internal/duck"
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

func (s *Store) exec(ctx context.Context, statements string, params ...duck.Param) error {
	return s.conn.Exec(ctx, statements, params...)
}

// execAll runs statements that have no parameters, up to the first that fails.
func (s *Store) execAll(ctx context.Context, statements ...string) error {
	return s.exec(ctx, strings.Join(statements, ";\n"))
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

// ask lends a connection to a question. Questions can run side by side.
func (s *Store) ask(ctx context.Context, question func(*duck.Conn) error) error {
	start := time.Now()
	if err := s.lend(ctx, question); err != nil {
		return err
	}
	return s.noteQuestion(ctx, time.Since(start))
}

func (s *Store) lend(ctx context.Context, question func(*duck.Conn) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	conn, err := s.idleReader(ctx)
	if err != nil {
		return err
	}
	if err := question(conn); err != nil {
		conn.Close()
		return err
	}
	select {
	case s.readers <- conn:
	default:
		conn.Close()
	}
	return nil
}

// idleReader returns a connection that no question is using, which may be a new one.
func (s *Store) idleReader(ctx context.Context) (*duck.Conn, error) {
	select {
	case conn := <-s.readers:
		return conn, nil
	default:
	}
	conn, err := s.db.Connect()
	if err != nil {
		return nil, err
	}
	if err := conn.Exec(ctx, useStore); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (s *Store) closeReaders() {
	for len(s.readers) > 0 {
		(<-s.readers).Close()
	}
}

// each calls visit for every row of a query. The row is good until visit returns.
func each[T any](ctx context.Context, s *Store, query string, visit func(*T), params ...duck.Param) error {
	return s.ask(ctx, func(c *duck.Conn) error { return duck.Each(ctx, c, query, visit, params...) })
}

func all[T any](ctx context.Context, s *Store, query string, params ...duck.Param) (rows []T, err error) {
	err = s.ask(ctx, func(c *duck.Conn) (err error) {
		rows, err = duck.All[T](ctx, c, query, params...)
		return err
	})
	return rows, err
}

// one returns the zero T if the query has no row.
func one[T any](ctx context.Context, s *Store, query string, params ...duck.Param) (row T, err error) {
	err = each(ctx, s, query, func(r *T) { row = *r }, params...)
	return row, err
}

// into is all, for a caller with several questions.
func into[T any](ctx context.Context, s *Store, rows *[]T, query string, params ...duck.Param) (err error) {
	*rows, err = all[T](ctx, s, query, params...)
	return err
}
