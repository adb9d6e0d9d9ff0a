package ingest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"bro-audit/fixtures"
	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/facts"
	"bro-audit/queries"
)

func TestANewerExtractorReadsAgainWhatStillExists(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(err)
	store, err := queries.Open(t.Context(), "", queries.Options{})
	check(err)
	defer store.Close()

	// An older extractor read both files, and got the errors' texts wrong.
	w := store.NewWriter()
	for i, id := range []string{"deleted", "kept"} {
		path, err := fixtures.NewSession(id).Turn(fixtures.Bash("ls").Fails("right")).Save(dir)
		check(err)
		text, err := os.ReadFile(path)
		check(err)
		info, err := os.Stat(path)
		check(err)
		stamp := facts.Stamp{ID: int64(i + 1), Size: info.Size(), Modified: info.ModTime().UnixNano(), Extractor: claudecode.Extractor - 1}
		old := reading{decoder: claudecode.NewDecoder(facts.File{Path: path, Stamp: stamp}, facts.Forgotten{}), cursor: &tracker{byCRC: false}}
		check(old.scan(t.Context(), bytes.NewReader(text), func(b *facts.Batch) error {
			b.Errors[0].Text = "wrong"
			return w.Add(t.Context(), b)
		}))
	}
	check(w.Close(t.Context()))
	check(os.Remove(filepath.Join(dir, "deleted.jsonl")))

	list, err := Discover([]string{dir}, nil)
	check(err)
	_, err = Sync(t.Context(), store, list, nil)
	check(err)
	check(store.Select(t.Context(), queries.Scope{}))
	errs, err := store.Errors(t.Context())
	check(err)
	if len(errs) != 2 || errs[0].Text+" "+errs[1].Text != "wrong right" {
		t.Errorf("got %+v, want the deleted file's row as it was, and the other's replaced", errs)
	}
}
