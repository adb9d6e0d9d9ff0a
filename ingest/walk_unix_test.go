//go:build unix

package ingest_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
)

func TestTheWalkNeverEnds(t *testing.T) {
	dir, elsewhere := t.TempDir(), Save(t, costly("s"))
	Check(t, os.Symlink(elsewhere, filepath.Join(dir, "linked")))
	Check(t, os.Symlink(dir, filepath.Join(elsewhere, "cycle")))
	Check(t, os.Symlink("gone", filepath.Join(dir, "broken.jsonl")))
	Check(t, syscall.Mkfifo(filepath.Join(dir, "pipe.jsonl"), 0o600))
	store := NewStore(t)
	defer store.Close()
	summary := Sync(t, store, dir)
	Equal(t, "problems", len(summary.Problems), 1)
	Equal(t, "problem", filepath.Base(summary.Problems[0].Path), "broken.jsonl")
	wantCostly(t, Report(t, store, nil, metrics.Options{}), 0)
}
