package queries

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

// A migration is never edited once it is released: a store may be the only copy
// of its history. Version n of the schema is the first n files, in name order.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func migrations() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // the pattern is well formed
	steps := make([]string, len(names))
	for i, name := range names {
		steps[i] = mustRead(migrationFiles, name)
	}
	return steps
}

// upgrade brings an attached store to the latest version.
func (s *Store) upgrade(ctx context.Context, steps []string) error {
	version, err := one[int](ctx, s, "SELECT schema_version FROM store.bro_audit")
	switch {
	case err != nil && strings.Contains(err.Error(), "Catalog Error"), err == nil && version == 0:
		return notOurs(s.path)
	case err != nil:
		return fmt.Errorf("reading the store %s: %w", s.path, err)
	case version > len(steps):
		return tooNew(s.path, version, len(steps))
	case version == len(steps):
		return nil
	case s.opts.NoUpgrade:
		return fmt.Errorf("the store %s %w", s.path, ErrOutdated)
	case s.writable:
		if s.opts.Upgrading != nil {
			s.opts.Upgrading()
		}
		return s.migrate(ctx, version, steps)
	}
	if err := s.Acquire(ctx); err != nil {
		return err
	}
	return s.upgrade(ctx, steps)
}

func tooNew(path string, version, known int) error {
	return fmt.Errorf("the store %s is from a newer bro-audit (schema %d; this one knows up to %d), "+
		"and was left as it is; upgrade bro-audit", path, version, known)
}

// migrate applies the steps after version, all or none.
func (s *Store) migrate(ctx context.Context, version int, steps []string) error {
	err := s.transaction(ctx, func() error {
		for _, step := range steps[version:] {
			if err := s.exec(ctx, step); err != nil {
				return err
			}
		}
		return s.exec(ctx, fmt.Sprintf("UPDATE bro_audit SET schema_version = %d", len(steps)))
	})
	if err != nil {
		return fmt.Errorf("migrating the store from schema %d: %w", version, err)
	}
	return s.save(ctx)
}
