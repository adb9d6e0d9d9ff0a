package queries

import (
	"context"
	"fmt"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/bulk"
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
		if err := s.appendAuditRows(log); err != nil {
			return err
		}
		return s.script(ctx, sql("merge_audit_rows"), param("path", log.Path), param("size", log.Size), param("modified", log.Modified))
	})
	if err != nil {
		return fmt.Errorf("loading %s: %w", log.Path, err)
	}
	return s.saveError(s.checkpoint(ctx))
}

func (s *Store) appendAuditRows(log facts.AuditLog) error {
	to, err := bulk.New(s.conn, "store", "audit_rows")
	if err != nil {
		return err
	}
	for _, r := range log.Rows {
		to.Row().Text(r.Key).Text(log.Path).Time(log.Modified).Time(r.Time).Text(r.EventType).
			Text(r.FromNode).Text(r.Summary).Text(r.Content).TextOrNull(r.Flaw).
			Text(r.Tool).Text(r.Agent).Text(r.ToolUseID).Text(r.SessionID)
		if r.Reads != nil {
			to.Int(*r.Reads)
		} else {
			to.Null()
		}
	}
	return to.Close()
}

// AuditRows lists, in time order, the rows of the given event types, those that
// name a call, and those that have a flaw.
func (s *Store) AuditRows(ctx context.Context, eventTypes []string) ([]facts.AuditRow, error) {
	return all(ctx, s, sql("audit_rows"), func(r *row) facts.AuditRow {
		a := facts.AuditRow{
			Key: r.string(), Source: r.string(), Time: r.time(), EventType: r.string(), FromNode: r.string(),
			Summary: r.string(), Content: r.string(), Flaw: r.string(),
			Tool: r.string(), Agent: r.string(), ToolUseID: r.string(), SessionID: r.string(),
		}
		if !r.isNull() {
			a.Reads = new(r.int())
		}
		return a
	}, param("types", eventTypes))
}
