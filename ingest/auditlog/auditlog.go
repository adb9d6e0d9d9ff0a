// Package auditlog reads a plugin's own audit logs into the store, and writes
// block_recovery_cost events back.
package auditlog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/textfile"
	"bro-audit/queries"
)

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
		return facts.AuditLog{}, errors.New("it is no file; name trajectory.db, mcp-server.log or a JSONL file of audit rows")
	}
	log := facts.AuditLog{Path: path, Size: info.Size(), Modified: info.ModTime()}
	if wal, err := os.Stat(path + "-wal"); err == nil {
		if log.Size += wal.Size(); wal.ModTime().After(log.Modified) {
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
	CreatedAt   string          `json:"created_at"`

	Kind    string          `json:"kind"`
	TS      json.RawMessage `json:"ts"`
	IsError bool            `json:"is_error"`
}

func readLines(r io.Reader) ([]facts.AuditRow, error) {
	const maxLine = 16 << 20
	rows := newCollector()
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	recognised, blank := false, true
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		blank = blank && len(line) == 0
		var e entry
		err := json.Unmarshal(line, &e)
		switch {
		case e.EventType != "":
			content := cmp.Or(unquote(e.ContentJSON), unquote(e.Content))
			rows.add(unquote(e.ID), e, content)
		case e.Kind == "tool_exit" && e.IsError:
			rows.add("", entry{EventType: facts.ToolError, FromNode: "mcp-server", CreatedAt: unquote(e.TS)}, string(line))
		case slices.Contains([]string{"tool_exit", "tool_entry", "startup", "shutdown"}, e.Kind):
		case err != nil && bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")):
			rows.add("", entry{EventType: "unreadable"}, string(line))
			continue
		default:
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
		return nil, errors.New("it is no audit log: not a SQLite database, and no line is a JSON object with the event_type " +
			"of an audit row or the kind of a server log line")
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

// collector gives rows the keys by which their copies are known.
type collector struct {
	rows []facts.AuditRow
	seen map[string]int
}

func newCollector() *collector { return &collector{seen: map[string]int{}} }

func (c *collector) add(id string, e entry, content string) {
	clean := func(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
	row := facts.AuditRow{
		Time: parseTime(e.CreatedAt), EventType: clean(e.EventType), FromNode: clean(e.FromNode),
		Summary: clean(e.Summary), Content: clean(content), Valid: content == "" || json.Valid([]byte(content)),
	}
	var fields struct {
		facts.CostContent
		Reads     *int   `json:"additional_reads_in_next_5_turns"`
		Agent     string `json:"agent"`
		AgentType string `json:"agent_type"`
	}
	_ = json.Unmarshal([]byte(content), &fields) // a field of another type is as good as absent
	row.Tool, row.ToolUseID, row.SessionID, row.Reads = fields.Tool, fields.ToolUseID, fields.SessionID, fields.Reads
	row.Agent = cmp.Or(fields.CostContent.Agent, fields.Agent, fields.AgentType)

	// Summary and content can be updated in place, so they identify only a row that has no id.
	identity := fmt.Sprintf("%q %q %d %q", row.EventType, row.FromNode, row.Time.UnixMilli(), id)
	if block := blockOf(row.Summary); row.FromNode == facts.Emitter && block != "" {
		identity = block
	} else if id == "" {
		identity += row.Summary + row.Content
		c.seen[identity]++
		identity += strconv.Itoa(c.seen[identity])
	}
	sum := sha256.Sum256([]byte(identity))
	row.Key = hex.EncodeToString(sum[:12])
	c.rows = append(c.rows, row)
}

// parseTime takes UTC text in any of the forms that TMB has written, or Unix milliseconds.
func parseTime(s string) time.Time {
	for _, layout := range []string{time.RFC3339Nano, time.DateTime, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC()
		}
	}
	if ms, err := strconv.ParseInt(s, 10, 64); err == nil && ms > 1e11 && ms < 1e14 {
		return time.UnixMilli(ms).UTC()
	}
	return time.Time{}
}
