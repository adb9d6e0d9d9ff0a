package queries

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bro-audit/internal/facts"
)

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	must(0, err)(t)
}

// filled returns the path of a store that has one file.
func filled(t *testing.T, steps []string) string {
	path := filepath.Join(t.TempDir(), "audit.duckdb")
	s := must(open(t.Context(), path, Options{Create: true}, steps))(t)
	check(t, s.Acquire(t.Context()))
	w := s.NewWriter()
	check(t, w.Add(t.Context(), &facts.Batch{File: facts.File{Path: "only-copy.jsonl", Stamp: facts.Stamp{ID: 1}}}))
	check(t, w.Close(t.Context()))
	check(t, s.Close())
	return path
}

func TestAnOlderStoreIsMigratedWholeOrNotAtAll(t *testing.T) {
	path := filled(t, migrations())
	next := append(migrations(), "ALTER TABLE files ADD COLUMN host VARCHAR DEFAULT 'here'")
	if _, err := open(t.Context(), path, Options{}, append(next, "SELECT broken")); err == nil {
		t.Fatal("a broken migration succeeded")
	}
	check(t, must(Open(t.Context(), path, Options{}))(t).Close()) // it is still as it was

	for range 2 {
		s := must(open(t.Context(), path, Options{}, next))(t)
		if got := must(one[string](t.Context(), s, "SELECT path || ' ' || host FROM files"))(t); got != "only-copy.jsonl here" {
			t.Errorf("got %q", got)
		}
		check(t, s.Close())
	}
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	foreign, text, empty := filepath.Join(dir, "foreign.duckdb"), filepath.Join(dir, "notes.csv"), filepath.Join(dir, "empty")
	s := must(connect())(t)
	check(t, s.exec(t.Context(), "ATTACH "+quote(foreign)+" AS other; CREATE TABLE other.files AS SELECT 1"))
	check(t, s.Close())
	check(t, os.WriteFile(text, []byte("a,b\n1,2\n3,4\n5,6\n"), 0o644))
	check(t, os.WriteFile(empty, nil, 0o644))

	for path, want := range map[string]string{
		filled(t, append(migrations(), "CREATE TABLE future (n INTEGER)")): "from a newer bro-audit",
		foreign: "not a bro-audit store", text: "not a bro-audit store", empty: "not a bro-audit store",
	} {
		before := must(os.ReadFile(path))(t)
		if _, err := Open(t.Context(), path, Options{Create: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
		if !bytes.Equal(before, must(os.ReadFile(path))(t)) {
			t.Errorf("%s was changed", path)
		}
	}
}

// A long ingest commits and compresses on its way, and then goes on in the compressed rows.
func TestALongIngestKeepsEveryRow(t *testing.T) {
	const files, turns = 5, commitRows / 4
	ctx := t.Context()
	for _, s := range []*Store{must(Open(ctx, "", Options{}))(t), must(Open(ctx, filepath.Join(t.TempDir(), "s.duckdb"), Options{Create: true}))(t)} {
		check(t, s.Acquire(ctx))
		const limit = "SELECT current_setting('memory_limit')"
		before, w := must(one[string](ctx, s, limit))(t), s.NewWriter()
		add := func(file int64, mode facts.Mode, first, last int) {
			thread := facts.NewThreadID(file, 0)
			b := &facts.Batch{File: facts.File{Stamp: facts.Stamp{ID: file}}, Mode: mode, Threads: []facts.Thread{{ID: thread, FileID: file, Turns: last}}}
			for n := first; n <= last; n++ {
				b.Turns = append(b.Turns, facts.Turn{Thread: thread, Turn: n})
			}
			check(t, w.Add(ctx, b))
		}
		for file := range int64(files) {
			add(file+1, facts.Create, 1, turns)
		}
		add(1, facts.Continue, turns, turns+1) // a batch brings the last turn again
		check(t, w.Close(ctx))

		if got := must(one[int](ctx, s, "SELECT count(*) FROM turns"))(t); got != files*turns+1 {
			t.Errorf("%d turns, want %d", got, files*turns+1)
		}
		if after := must(one[string](ctx, s, limit))(t); strings.Fields(after)[1] != strings.Fields(before)[1] {
			t.Errorf("the memory limit went from %s to %s", before, after)
		}
		check(t, s.Close())
	}
}

func TestAStoreThatSavesOnCloseKeepsEveryRow(t *testing.T) {
	ctx := t.Context()
	path := filepath.Join(t.TempDir(), "s.duckdb")
	const count = "SELECT count(*) FROM files"
	for id := int64(1); id <= 2; id++ { // The first makes the store.
		s := must(Open(ctx, path, Options{Create: true, SaveOnClose: true}))(t)
		check(t, s.Acquire(ctx))
		w := s.NewWriter()
		check(t, w.Add(ctx, &facts.Batch{File: facts.File{Stamp: facts.Stamp{ID: id}}, Mode: facts.Create}))
		check(t, w.Close(ctx))
		if got := must(one[int64](ctx, s, count))(t); got != id {
			t.Errorf("a question sees %d files, want %d", got, id)
		}
		check(t, s.Close())

		s = must(Open(ctx, path, Options{}))(t)
		if got := must(one[int64](ctx, s, count))(t); got != id {
			t.Errorf("%d files were saved, want %d", got, id)
		}
		check(t, s.Close())
	}
}
