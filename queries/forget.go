package queries

import (
	"context"
	"errors"
	"fmt"
	"os"

	"bro-audit/internal/facts"
)

// Forgotten returns what Forget has removed.
func (s *Store) Forgotten(ctx context.Context) (f facts.Forgotten, err error) {
	err = s.each(ctx, "SELECT session_id, before FROM forgotten", func(r *row) {
		if session, before := r.string(), r.time(); session != "" {
			f.Sessions = append(f.Sessions, session)
		} else if before.After(f.Before) {
			f.Before = before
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
	const count = "SELECT count(*) FROM turns"
	before, err := one(ctx, s, count, (*row).int)
	if err != nil {
		return 0, err
	}
	err = s.transaction(ctx, func() error {
		return s.script(ctx, sql("forget"), param("sessions", orEmpty(what.Sessions)), param("before", what.Before))
	})
	if err != nil {
		return 0, fmt.Errorf("forgetting: %w", err)
	}
	after, err := one(ctx, s, count, (*row).int)
	if err != nil {
		return 0, err
	}

	fresh, err := s.scratchFile("rest")
	if err != nil {
		return 0, err
	}
	err = s.exec(ctx, fmt.Sprintf("ATTACH %s AS rest (%s); COPY FROM DATABASE store TO rest; CHECKPOINT rest; DETACH rest; "+
		"PRAGMA disable_checkpoint_on_shutdown", quote(fresh), writeOptions))
	if err = errors.Join(err, os.Chmod(fresh, 0o600)); err != nil {
		return 0, fmt.Errorf("rewriting the store %s: %w", s.path, err)
	}
	return before - after, os.Rename(fresh, s.path)
}
