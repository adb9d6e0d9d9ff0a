package queries

import (
	"context"
	"database/sql/driver"
	"fmt"

	"bro-audit/internal/facts"
)

// AuditLogs returns the logs that have been loaded, without their rows.
func (s *Store) AuditLogs(ctx context.Context) ([]facts.AuditLog, error) {
	return all(ctx, s, "SELECT path, size, modified FROM audit_logs ORDER BY path", func(r *row) facts.AuditLog {
		return facts.AuditLog{Path: r.string(), Size: r.int64(), Modified: r.time()}
	})
}

// SaveAuditLog merges a log into the store. Rows that it no longer has stay.
func (s *Store) SaveAuditLog(ctx context.Context, log facts.AuditLog) error {
	if err := s.Acquire(ctx); err != nil {
		return err
	}
	err := s.transaction(ctx, func() error {
		rows := &appender{store: s, table: "audit_rows"}
		for _, r := range log.Rows {
			var reads driver.Value
			if r.Reads != nil {
				reads = *r.Reads
			}
			rows.add(r.Key, log.Path, log.Modified.UTC(), orNull(r.Time), r.EventType, r.FromNode, r.Summary, r.Content, r.Valid,
				r.Tool, r.Agent, r.ToolUseID, r.SessionID, reads)
		}
		if err := rows.close(); err != nil {
			return err
		}
		return s.script(ctx, sql("merge_audit_rows"), param("path", log.Path), param("size", log.Size), param("modified", log.Modified.UTC()))
	})
	if err != nil {
		return fmt.Errorf("loading %s: %w", log.Path, err)
	}
	return s.saveError(s.checkpoint(ctx))
}

// AuditRows lists, in time order, the rows of the given event types, those that
// name a call, and those whose content is not JSON.
func (s *Store) AuditRows(ctx context.Context, eventTypes []string) ([]facts.AuditRow, error) {
	return all(ctx, s, sql("audit_rows"), func(r *row) facts.AuditRow {
		a := facts.AuditRow{
			Key: r.string(), Source: r.string(), Time: r.time(), EventType: r.string(), FromNode: r.string(),
			Summary: r.string(), Content: r.string(), Valid: r.bool(),
			Tool: r.string(), Agent: r.string(), ToolUseID: r.string(), SessionID: r.string(),
		}
		if !r.isNull() {
			a.Reads = new(r.int())
		}
		return a
	}, param("types", eventTypes))
}
