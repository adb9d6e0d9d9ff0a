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

// KnownSessions lists the sessions, kept or forgotten, that an id or the start of one names.
func (s *Store) KnownSessions(ctx context.Context, id string) ([]string, error) {
	return all[string](ctx, s, sql("known_sessions"), duck.Text("id", id))
}

// Removal is what Forget did.
type Removal struct {
	Turns int      // how many it removed
	Forks []string // the sessions that stay, and have copies of calls that a forgotten session made
}

// Forget removes history for good, from the file itself. Afterwards s can only be closed.
func (s *Store) Forget(ctx context.Context, what facts.Forgotten) (Removal, error) {
	if err := s.Acquire(ctx); err != nil {
		return Removal{}, err
	}
	if now := time.Now(); what.Before.After(now) { // Otherwise no later session would ever be kept.
		what.Before = now
	}
	var removal Removal
	err := s.transaction(ctx, func() (err error) {
		removal, err = s.remove(ctx, what)
		return err
	})
	if err != nil {
		return Removal{}, fmt.Errorf("forgetting: %w", err)
	}
	if err := s.rewrite(ctx); err != nil {
		return Removal{}, fmt.Errorf("rewriting the store %s: %w", s.path, err)
	}
	return removal, nil
}

func (s *Store) remove(ctx context.Context, what facts.Forgotten) (Removal, error) {
	err := s.exec(ctx, sql("forgetting"), duck.Texts("sessions", what.Sessions), duck.Time("before", what.Before))
	if err != nil {
		return Removal{}, err
	}
	turns, err := duck.All[int](ctx, s.conn, sql("forget")+"; SELECT (FROM turns_before) - count(*) FROM turns")
	if err != nil {
		return Removal{}, err
	}
	forks, err := duck.All[string](ctx, s.conn, sql("forks"))
	return Removal{Turns: turns[0], Forks: forks}, err
}
