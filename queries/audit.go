package queries

import (
	"context"
	"fmt"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/secret"
	"bro-audit/queries/internal/duck"
)

// AuditLogs returns the logs that have been loaded, without their rows.
func (s *Store) AuditLogs(ctx context.Context) ([]facts.AuditLog, error) {
	return all[facts.AuditLog](ctx, s, "FROM audit_logs ORDER BY path")
}

// SaveAuditLog merges a log into the store, with its secrets masked. Rows that it no longer has stay.
func (s *Store) SaveAuditLog(ctx context.Context, log facts.AuditLog) error {
	if err := s.Acquire(ctx); err != nil {
		return err
	}
	err := s.transaction(ctx, func() error {
		if err := s.appendAuditRows(ctx, log); err != nil {
			return err
		}
		if err := s.exec(ctx, sql("merge_audit_rows")); err != nil {
			return err
		}
		return s.exec(ctx, "DELETE FROM audit_logs WHERE path = $path; INSERT INTO audit_logs VALUES ($path, $size, $modified)",
			duck.Text("path", log.Path), duck.Int("size", log.Size), duck.Time("modified", log.Modified))
	})
	if err != nil {
		return fmt.Errorf("loading %s: %w", log.Path, err)
	}
	return s.save(ctx)
}

func (s *Store) appendAuditRows(ctx context.Context, log facts.AuditLog) error {
	type stored struct {
		facts.AuditRow
		Modified time.Time `db:"source_modified"`
	}
	to, err := duck.NewAppender[stored](ctx, s.conn, "store", "audit_rows")
	if err != nil {
		return err
	}
	defer to.Close()
	for _, row := range log.Rows {
		row.Source = log.Path
		maskAuditRow(&row)
		to.Append(stored{row, log.Modified})
	}
	return to.Flush()
}

// AuditRows lists, in time order, the rows of the given event types, those that
// name a call, and those that have a flaw.
func (s *Store) AuditRows(ctx context.Context, eventTypes []string) ([]facts.AuditRow, error) {
	rows, err := all[facts.AuditRow](ctx, s, sql("audit_rows"), duck.Texts("types", eventTypes))
	for i := range rows {
		maskAuditRow(&rows[i]) // An older release stored them as they were.
	}
	return rows, err
}

func maskAuditRow(row *facts.AuditRow) {
	row.Summary = secret.Mask(row.Summary)
	row.Content = secret.MaskJSON(row.Content)
}
