package queries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"bro-audit/queries/internal/duck"
)

// An import has two steps. First each source is copied into the catalog staged, in memory, where its secrets are
// masked and what was forgotten is removed, so that neither ever reaches the file. Then one transaction moves the
// staged rows into the store. A copy of a file is left out, or dropped, only if another copy has all of its facts.

// Source is another store, and the name under which its history is imported.
type Source struct {
	Path, Origin string
	Files        int // how many transcripts were new or had grown; Import fills it in

	lastID int64 // the highest id that one of its files has in staged
}

// threadTables are the tables that have a thread_id and no file_id.
var threadTables = []string{"turns", "calls", "results", "errors", "events", "hook_runs"}

// importedTables are all but the table that has the schema's version.
var importedTables = slices.Concat(threadTables,
	[]string{"files", "threads", "damage", "forgotten", "audit_logs", "audit_rows"})

// Import merges other stores into s, all or none. It only reads them. What they had imported
// themselves keeps its origin. Afterwards s can only be closed.
func (s *Store) Import(ctx context.Context, sources []Source) error {
	if err := s.Acquire(ctx); err != nil {
		return err
	}
	if err := s.useCores(ctx, runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	if err := s.stage(ctx, sources); err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	if err := s.transaction(ctx, func() error { return s.merge(ctx, sources) }); err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	forgot, err := duck.All[bool](ctx, s.conn, "SELECT count(*) > 0 FROM forgetting")
	if err != nil {
		return err
	}
	if forgot[0] {
		return s.saveError(s.rewrite(ctx))
	}
	return s.save(ctx)
}

func (s *Store) stage(ctx context.Context, sources []Source) error {
	statements := []string{attachSQL(":memory:", "staged", memoryOptions)}
	for _, table := range importedTables {
		statements = append(statements, fmt.Sprintf("CREATE TABLE staged.%s AS FROM store.%[1]s LIMIT 0", table))
	}
	if err := s.execAll(ctx, statements...); err != nil {
		return err
	}
	for i := range sources {
		src := &sources[i]
		if err := s.attachSource(ctx, src.Path); err != nil {
			return err
		}
		if err := s.copySource(ctx, src); err != nil {
			return fmt.Errorf("reading %s, which may be damaged: %w", src.Path, err)
		}
	}
	return s.execAll(ctx, "CREATE TEMP TABLE forgetting AS FROM store.forgotten UNION FROM staged.forgotten",
		"USE staged", sql("forget"), useStore)
}

// attachSource attaches a store as source, if this release knows its schema.
func (s *Store) attachSource(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if own, err := os.Stat(s.path); err == nil && os.SameFile(own, info) {
		return fmt.Errorf("%s is the store that is imported into", path)
	}
	err = s.whileLocked(ctx, path, func() error {
		if _, err := checkHeader(path, false); err != nil {
			return err
		}
		return s.exec(ctx, attachSQL(path, "source", "READ_ONLY"))
	})
	notAStore := fmt.Errorf("%s is not a bro-audit store", path)
	if errors.Is(err, errNoStore) {
		return notAStore
	} else if err != nil {
		return err
	}
	version, err := one[int](ctx, s, "SELECT schema_version FROM source.bro_audit")
	switch {
	case err != nil && strings.Contains(err.Error(), "Catalog Error"), err == nil && version == 0:
		return notAStore
	case err != nil:
		return fmt.Errorf("reading %s, which may be damaged: %w", path, err)
	case version > len(migrations()):
		return tooNew(path, version, len(migrations()))
	}
	return nil
}

// copySource copies the attached source into staged, under ids that are free, and detaches it.
func (s *Store) copySource(ctx context.Context, src *Source) error {
	if err := s.viewSource(ctx); err != nil {
		return err
	}
	if err := s.exec(ctx, sql("import_stage"), duck.Text("origin", src.Origin)); err != nil {
		return err
	}
	for _, table := range threadTables {
		err := s.exec(ctx, fmt.Sprintf(`INSERT INTO staged.%s BY NAME
			SELECT t.* REPLACE (thread_id + thread_shift AS thread_id)
			FROM their_%[1]s t JOIN new_ids ON thread_id >> 24 = file_id`, table))
		if err != nil {
			return err
		}
	}
	last, err := duck.All[int64](ctx, s.conn, "DETACH source; CHECKPOINT staged; SELECT max(file_id) FROM staged.files")
	if err != nil {
		return err
	}
	src.lastID = last[0]
	return nil
}

// viewSource makes a view their_TABLE of each table of the source. It masks the secrets, and has
// NULL for the columns that an older schema lacks.
func (s *Store) viewSource(ctx context.Context) error {
	hasHookRuns, err := one[bool](ctx, s, "SELECT schema_version > 1 FROM source.bro_audit")
	if err != nil {
		return err
	}
	for _, table := range importedTables {
		view := fmt.Sprintf("CREATE OR REPLACE TEMP VIEW their_%s AS (FROM store.%[1]s LIMIT 0)", table)
		if table != "hook_runs" || hasHookRuns {
			rows, err := s.maskedRows(ctx, "source", table)
			if err != nil {
				return err
			}
			view += " UNION ALL BY NAME (" + rows + ")"
		}
		if err := s.exec(ctx, view); err != nil {
			return err
		}
	}
	return nil
}

// merge moves the staged rows into the store. It leaves in the table forgetting what only the sources had forgotten.
func (s *Store) merge(ctx context.Context, sources []Source) error {
	err := s.execAll(ctx, "CREATE OR REPLACE TEMP TABLE forgetting AS FROM staged.forgotten EXCEPT FROM store.forgotten",
		"INSERT INTO store.forgotten FROM forgetting", sql("forget"), sql("import_copies"))
	if err != nil {
		return err
	}
	outgrown, err := duck.All[int64](ctx, s.conn, "SELECT file_id FROM outgrown SEMI JOIN store.files USING (file_id)")
	if err != nil {
		return err
	}
	statements := []string{sql("drop_facts"), sql("drop_provisional"), sql("import_merge"), sql("merge_audit_rows")}
	for _, table := range threadTables {
		statements = append(statements,
			fmt.Sprintf("INSERT INTO store.%s FROM staged.%[1]s WHERE thread_id >> 24 NOT IN (FROM outgrown)", table))
	}
	if err := s.exec(ctx, strings.Join(statements, ";\n"), duck.Ints("files", outgrown)); err != nil {
		return err
	}
	const added = "SELECT file_id FROM staged.files ANTI JOIN outgrown USING (file_id) WHERE format IN ('native', 'stream')"
	return duck.Each(ctx, s.conn, added, func(id *int64) {
		sources[slices.IndexFunc(sources, func(src Source) bool { return *id <= src.lastID })].Files++
	})
}
