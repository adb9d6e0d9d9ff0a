package queries

import (
	"context"
	"fmt"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// Forgotten returns what Forget has removed.
func (s *Store) Forgotten(ctx context.Context) (f facts.Forgotten, err error) {
	type row struct {
		Session string    `db:"session_id"`
		Before  time.Time `db:"before"`
	}
	err = each(ctx, s, "SELECT session_id, before FROM forgotten WHERE origin IS NULL", func(r *row) {
		if r.Session != "" {
			f.Sessions = append(f.Sessions, r.Session)
		} else if r.Before.After(f.Before) {
			f.Before = r.Before
		}
	})
	return f, err
}

// Forget removes history for good, and returns how many turns it had. Deleted
// rows linger in a DuckDB file, so the rest is copied to a new one that then
// takes its place. After that, s can only be closed.
func (s *Store) Forget(ctx context.Context, what facts.Forgotten) (turns int, err error) {
	if err := s.Acquire(ctx); err != nil {
		return 0, err
	}
	if now := time.Now(); what.Before.After(now) { // or no later session would ever be kept
		what.Before = now
	}
	const count = "SELECT count(*) FROM turns"
	before, err := one[int](ctx, s, count)
	if err != nil {
		return 0, err
	}
	err = s.transaction(ctx, func() error {
		return s.exec(ctx, sql("forget"), duck.Texts("sessions", what.Sessions), duck.Time("before", what.Before))
	})
	if err != nil {
		return 0, fmt.Errorf("forgetting: %w", err)
	}
	after, err := one[int](ctx, s, count)
	if err != nil {
		return 0, err
	}

	return before - after, s.rewrite(ctx)
}
