package queries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"bro-audit/queries/internal/duck"
)

// Source is another store, and the name under which its history is imported.
type Source struct {
	Path, Origin string
	Files        int // that were new or had grown; filled in by Import
}

// Import merges other stores into s, all or none. It only reads them. What they had
// imported themselves keeps its origin.
func (s *Store) Import(ctx context.Context, sources []Source) error {
	if err := s.Acquire(ctx); err != nil {
		return err
	}
	versions := make([]int, len(sources))
	for i, src := range sources {
		var err error
		if versions[i], err = s.attachSource(ctx, src.Path, fmt.Sprint("source", i)); err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
	}
	if err := s.useCores(ctx, runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	err := s.transaction(ctx, func() error {
		for i := range sources {
			if err := s.merge(ctx, &sources[i], fmt.Sprint("source", i), versions[i]); err != nil {
				return fmt.Errorf("nothing was imported: reading %s, which may be damaged: %w", sources[i].Path, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.Save(ctx)
}

// attachSource returns the source's schema version.
func (s *Store) attachSource(ctx context.Context, path, name string) (int, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if own, err := os.Stat(s.path); err == nil && os.SameFile(own, info) {
		return 0, fmt.Errorf("%s is the store that is imported into", path)
	}
	notAStore := fmt.Errorf("%s is not a bro-audit store", path)
	if !IsStoreFile(path) {
		return 0, notAStore
	}
	err = s.whileLocked(ctx, path, func() error { return s.exec(ctx, fmt.Sprintf("ATTACH %s AS %s (READ_ONLY)", quote(path), name)) })
	if err != nil {
		return 0, err
	}
	switch version, err := one[int](ctx, s, "SELECT schema_version FROM "+name+".bro_audit"); {
	case err != nil && strings.Contains(err.Error(), "Catalog Error"), err == nil && version == 0:
		return 0, notAStore
	case err != nil:
		return 0, fmt.Errorf("reading %s, which may be damaged: %w", path, err)
	case version > len(migrations()):
		return 0, tooNew(path, version, len(migrations()))
	default:
		return version, nil
	}
}

func (s *Store) merge(ctx context.Context, src *Source, name string, version int) error {
	// A view of each table gives an older schema the columns that it lacks.
	var views strings.Builder
	for _, table := range []string{"files", "threads", "turns", "calls", "results", "errors", "events", "hook_runs", "damage", "forgotten", "audit_logs", "audit_rows"} {
		fmt.Fprintf(&views, "CREATE OR REPLACE TEMP VIEW their_%s AS (FROM store.%[1]s LIMIT 0)", table)
		if table != "hook_runs" || version > 1 {
			fmt.Fprintf(&views, " UNION ALL BY NAME FROM %s.%s", name, table)
		}
		views.WriteString(";\n")
	}
	if err := s.exec(ctx, views.String()+sql("import_plan"), duck.Text("origin", src.Origin)); err != nil {
		return err
	}
	counts, err := duck.All[int](ctx, s.conn, "SELECT count(*) FROM incoming WHERE format <> ''")
	if err != nil {
		return err
	}
	replaced, err := duck.All[int64](ctx, s.conn, "SELECT replaces FROM incoming WHERE replaces IS NOT NULL")
	src.Files = counts[0]
	return errors.Join(err, s.exec(ctx, strings.Join([]string{sql("drop_facts"), sql("drop_provisional"), sql("import"), sql("merge_audit_rows")}, ";\n"),
		duck.Ints("files", replaced), duck.Text("origin", src.Origin)))
}
