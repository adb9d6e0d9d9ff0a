package watch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bro-audit/ingest"
	. "bro-audit/internal/audittest"
)

func TestOnlyRecentFoldersAreWatchedWhereEachFileCosts(t *testing.T) {
	all := &ingest.Listing{Folders: []string{"/p", "/p/old", "/p/live", "/p/live/s", "/p/live/s/subagents"}}
	for i := range 3000 {
		all.Sources = append(all.Sources, ingest.Source{Path: fmt.Sprintf("/p/old/%d.jsonl", i), Modified: 1})
	}
	all.Sources = append(all.Sources, ingest.Source{Path: "/p/live/s/subagents/a.jsonl", Modified: 2})
	chosen := func(budget int, perFile bool) string {
		return fmt.Sprint(slices.Sorted(maps.Keys(choose(all, budget, perFile))))
	}
	Equal(t, "with kqueue", chosen(512, true), "[/p /p/live /p/live/s /p/live/s/subagents]")
	Equal(t, "with few watches", chosen(4, false), "[/p /p/live /p/live/s /p/live/s/subagents]")
	Equal(t, "with inotify", chosen(512, false), "[/p /p/live /p/live/s /p/live/s/subagents /p/old]")
}

func TestATimedScanFindsWhatNoEventAnnounced(t *testing.T) {
	dir := t.TempDir()
	w := New([]string{dir}, false)
	defer w.Close()
	w.budget, w.period = 0, time.Millisecond
	Equal(t, "files at first", len(w.Scan().Sources), 0)
	WriteFile(t, filepath.Join(dir, "new", "s.jsonl"), "{}\n")
	for len(w.Wait(t.Context()).Sources) == 0 { // the test's own deadline ends this if it never does
	}
	Equal(t, "files seen again", len(w.Scan().Sources), 0)
}
