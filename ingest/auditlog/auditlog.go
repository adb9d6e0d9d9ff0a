// Package auditlog reads a plugin's own audit logs into the store, and writes
// block_recovery_cost events back.
package auditlog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/textfile"
	"bro-audit/queries"
)

var errNoFile = errors.New("it is no file; name trajectory.db, mcp-server.log or a JSONL file of audit rows")

// Stat returns a log's path, size and time, which change whenever its rows do.
func Stat(path string) (facts.AuditLog, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return facts.AuditLog{}, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil { // SQLite keeps its -wal beside the target
		path = target
	}
	info, err := os.Stat(path)
	if err != nil {
		return facts.AuditLog{}, err
	}
	if !info.Mode().IsRegular() {
		return facts.AuditLog{}, errNoFile
	}
	log := facts.AuditLog{Path: path, Size: info.Size(), Modified: info.ModTime()}
	if wal, err := os.Stat(path + "-wal"); err == nil {
		log.Size += wal.Size()
		if wal.ModTime().After(log.Modified) {
			log.Modified = wal.ModTime()
		}
	}
	log.Modified = log.Modified.UTC().Truncate(time.Microsecond)
	return log, nil
}

// Sync loads the logs that have changed into the store.
func Sync(ctx context.Context, store *queries.Store, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	known, err := store.AuditLogs(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, path := range paths {
		log, err := Stat(path)
		if err == nil && slices.ContainsFunc(known, log.SameAs) {
			continue
		}
		if err == nil {
			log.Rows, err = read(ctx, log.Path)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("audit log %s: %w", path, err))
		} else if err := store.SaveAuditLog(ctx, log); err != nil {
			return err
		}
	}
	return errors.Join(errs...)
}

func read(ctx context.Context, path string) ([]facts.AuditRow, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := bufio.NewReader(textfile.NewReader(f))
	if header, _ := r.Peek(100); len(header) == 100 && bytes.HasPrefix(header, []byte("SQLite format 3\x00")) {
		return readSQLite(ctx, path, header[18] == 2)
	}
	return readLines(r)
}

// entry is an audit row, or a line of the server log.
type entry struct {
	ID          json.RawMessage `json:"id"`
	EventType   string          `json:"event_type"`
	FromNode    string          `json:"from_node"`
	Summary     string          `json:"summary"`
	ContentJSON json.RawMessage `json:"content_json"` // an object, or a string that holds one
	Content     json.RawMessage `json:"content"`      // the earliest name of it
	CreatedAt   json.RawMessage `json:"created_at"`

	Kind    string          `json:"kind"`
	TS      json.RawMessage `json:"ts"`
	IsError bool            `json:"is_error"`
}

func readLines(r io.Reader) ([]facts.AuditRow, error) {
	const maxLine = 16 << 20
	rows := newCollector()
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	recognised := false
	blank := true
	cut := "" // the last line, if it may still be being written
	for n := 1; lines.Scan(); n++ {
		if cut != "" {
			rows.addUnreadable(n-1, cut)
		}
		cut = ""
		line := bytes.Trim(lines.Bytes(), "[], \t\r") // sqlite3 -json writes an array, with one row on each line.
		blank = blank && len(line) == 0
		var e entry
		err := json.Unmarshal(line, &e)
		switch {
		case e.EventType != "":
			rows.add(unquote(e.ID), unquote(e.CreatedAt), facts.AuditRow{
				EventType: e.EventType, FromNode: e.FromNode, Summary: e.Summary,
				Content: cmp.Or(unquote(e.ContentJSON), unquote(e.Content)),
			})
		case e.Kind == "tool_exit" && e.IsError:
			row := facts.AuditRow{EventType: facts.ToolError, FromNode: "mcp-server", Content: string(line)}
			rows.add("", unquote(e.TS), row)
		case slices.Contains([]string{"tool_exit", "tool_entry", "startup", "shutdown"}, e.Kind):
		case err == nil || !bytes.HasPrefix(line, []byte("{")):
			continue
		case bytes.HasSuffix(line, []byte("}")):
			rows.addUnreadable(n, string(line))
			continue
		default:
			cut = string(line)
			continue
		}
		recognised = true
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, errors.New("it has a line of over 16 MiB, which no audit log has")
	case err != nil:
		return nil, err
	case !recognised && !blank:
		return nil, errors.New("it is no audit log: not a SQLite database, and no line is a JSON object " +
			"with the event_type of an audit row or the kind of a server log line")
	}
	return rows.rows, nil
}

// unquote returns the text of a JSON string, and any other value as it is.
func unquote(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) == nil {
		return s
	}
	return string(value)
}
