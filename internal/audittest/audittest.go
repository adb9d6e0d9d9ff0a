// Package audittest runs the real pipeline, from files to a report, for tests.
package audittest

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"time"

	"bro-audit/fixtures"
	"bro-audit/ingest"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// T is what these helpers need of a test, or of a property test.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

// TempT is a T that has temporary folders.
type TempT interface {
	T
	TempDir() string
}

// Check ends the test if there was an error.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// WriteFile writes a file and its folders, and returns its path.
func WriteFile[S string | []byte](t T, path string, content S) string {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Save writes sessions into a new folder, and returns it.
func Save(t TempT, sessions ...*fixtures.Session) string {
	t.Helper()
	dir := t.TempDir()
	for _, s := range sessions {
		_, err := s.Save(dir)
		Check(t, err)
	}
	return dir
}

// Policy loads a policy from the text of its file.
func Policy(t TempT, text string) *policy.Policy {
	t.Helper()
	p, err := metrics.LoadPolicy(WriteFile(t, filepath.Join(t.TempDir(), policy.FileName), text), nil)
	Check(t, err)
	p.File = ""
	return p
}

// NewStore returns an empty store in memory. The caller closes it.
func NewStore(t T) *queries.Store {
	t.Helper()
	store, err := queries.Open(t.Context(), "", queries.Options{})
	Check(t, err)
	return store
}

// Sync ingests a folder.
func Sync(t T, store *queries.Store, dir string) *ingest.Summary {
	t.Helper()
	list, err := ingest.Discover([]string{dir}, nil)
	Check(t, err)
	summary, err := ingest.Sync(t.Context(), store, list, nil)
	Check(t, err)
	return summary
}

// Report judges a store. A nil policy is the default one.
func Report(t T, store *queries.Store, p *policy.Policy, opts metrics.Options) *report.Report {
	t.Helper()
	var err error
	if p == nil {
		p, err = metrics.LoadPolicy("", nil)
		Check(t, err)
	}
	if opts.Zone == nil {
		opts.Zone = time.UTC
	}
	r, err := metrics.Judge(t.Context(), store, p, opts)
	Check(t, err)
	return r
}

// JudgeDir ingests a folder and judges it.
func JudgeDir(t T, dir string, p *policy.Policy, opts metrics.Options) *report.Report {
	t.Helper()
	store := NewStore(t)
	defer store.Close()
	Sync(t, store, dir)
	opts.Input.Dir, _ = filepath.EvalSymlinks(dir)
	return Report(t, store, p, opts)
}

// Judge judges sessions under the default policy.
func Judge(t TempT, sessions ...*fixtures.Session) *report.Report {
	t.Helper()
	return JudgeDir(t, Save(t, sessions...), nil, metrics.Options{})
}

// Only returns the one block of a report.
func Only(t T, r *report.Report) *report.Block {
	t.Helper()
	if len(r.Blocks) != 1 {
		t.Fatalf("got %d blocks, want 1; diagnostics: %v", len(r.Blocks), r.Diagnostics)
	}
	return r.Blocks[0]
}

// Equal ends the test unless got is want.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Count runs a query that gives one number, through a driver and not through the store.
func Count(t T, driver, source, query string) (n int) {
	t.Helper()
	db, err := sql.Open(driver, source)
	Check(t, err)
	defer db.Close()
	Check(t, db.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}
