package auditlog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver "sqlite", which has the FTS5 that TMB's triggers need

	"bro-audit/internal/facts"
)

func openSQLite(path, options string) (*sql.DB, error) {
	// In a URL, a path of Windows has a slash before its drive.
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	uri := url.URL{Scheme: "file", Path: rooted, RawQuery: options + "&_pragma=busy_timeout(10000)"}
	return sql.Open("sqlite", uri.String())
}

// readSQLite leaves the database's folder as it found it. Even a read-only
// connection creates the -wal and -shm files of a database in WAL mode, and
// cannot work in a read-only folder without them. Then no server has it open
// either, so a private copy is as good.
func readSQLite(ctx context.Context, path string, wal bool) (rows []facts.AuditRow, err error) {
	if !wal || exists(path+"-wal") && exists(path+"-shm") {
		rows, err = readTables(ctx, path, "mode=ro")
		if err == nil || !wal {
			return rows, err
		}
	}
	for range 3 {
		before, _ := Stat(path)
		if exists(path + "-wal") {
			rows, err = readCopy(ctx, path)
		} else {
			rows, err = readTables(ctx, path, "mode=ro&immutable=1")
		}
		if after, _ := Stat(path); after.SameAs(before) {
			return rows, err
		}
	}
	return readTables(ctx, path, "mode=ro") // a server has started meanwhile
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readCopy(ctx context.Context, path string) (_ []facts.AuditRow, err error) {
	dir, err := os.MkdirTemp("", "bro-audit-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	private := filepath.Join(dir, "copy.db")
	if err := errors.Join(copyFile(path, private), copyFile(path+"-wal", private+"-wal")); err != nil {
		return nil, err
	}
	return readTables(ctx, private, "mode=ro")
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// readTables reads the audit table, and the ledger that came before it. It goes
// by their columns: the earliest schema has an audit table that is something else.
func readTables(ctx context.Context, path, options string) ([]facts.AuditRow, error) {
	db, err := openSQLite(path, options)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows := newCollector()
	found := false
	for _, table := range []struct{ name, content string }{{"ledger", "content"}, {"audit", "content_json"}} {
		ok, err := hasColumns(ctx, db, table.name, table.content)
		if err == nil && ok {
			found = true
			err = readTable(ctx, db, table.name, table.content, rows)
		}
		if err != nil {
			return nil, err
		}
	}
	if !found {
		return nil, errors.New("it is no audit log: " +
			"this SQLite database has no audit or ledger table with an event_type column")
	}
	return rows.rows, nil
}

func hasColumns(ctx context.Context, db *sql.DB, table, content string) (bool, error) {
	rows, err := db.QueryContext(ctx, "SELECT name FROM pragma_table_info(?)", table)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	missing := []string{"id", "from_node", "event_type", "summary", content, "created_at"}
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return false, err
		}
		missing = slices.DeleteFunc(missing, func(column string) bool { return column == name })
	}
	return len(missing) == 0, rows.Err()
}

func readTable(ctx context.Context, db *sql.DB, table, contentColumn string, into *collector) error {
	// Concatenating makes text of whatever a column holds, and keeps the driver from parsing times.
	const query = `SELECT ifnull(id, '') || '', ifnull(event_type, '') || '', ifnull(from_node, '') || '',
		ifnull(summary, '') || '', ifnull(%s, '') || '', ifnull(created_at, '') || '' FROM %s ORDER BY id`
	rows, err := db.QueryContext(ctx, fmt.Sprintf(query, contentColumn, table))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id, createdAt string
		var row facts.AuditRow
		if err := rows.Scan(&id, &row.EventType, &row.FromNode, &row.Summary, &row.Content, &createdAt); err != nil {
			return err
		}
		into.add(id, createdAt, row)
	}
	return rows.Err()
}
