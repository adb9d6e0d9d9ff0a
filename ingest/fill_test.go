package ingest_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	"bro-audit/ingest"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/facts"
	"bro-audit/metrics"
	"bro-audit/queries"
)

func TestFillYieldsToWhoeverGotThereFirst(t *testing.T) {
	mine := Save(t, costly("a"), costly("b"))
	other := func(s *queries.Store) { Sync(t, s, Save(t, costly("c"))) }
	forget := func(s *queries.Store) {
		_, err := s.Forget(t.Context(), facts.Forgotten{Sessions: []string{"a"}})
		Check(t, err)
	}
	for name, c := range map[string]struct {
		first        func(*queries.Store)
		pipe         bool
		read, blocks int
	}{
		"nobody":           {func(*queries.Store) {}, false, 2, 2},
		"the same files":   {func(s *queries.Store) { Sync(t, s, mine) }, false, 0, 2},
		"another file":     {other, false, 2, 3},
		"beside a pipe":    {other, true, 3, 4},
		"a session forgot": {forget, false, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			list, err := ingest.Discover([]string{mine}, nil)
			Check(t, err)
			if c.pipe {
				list.Sources = append(list.Sources, ingest.Pipe("-", bytes.NewReader(costly("d").Bytes())))
			}
			path, calls := filepath.Join(t.TempDir(), "store.duckdb"), 0
			store, err := queries.Open(t.Context(), path, queries.Options{Create: true})
			Check(t, err)
			c.first(store)
			Check(t, store.Close())

			summary, err := ingest.Fill(t.Context(), func() (_ *queries.Store, err error) {
				calls++
				store, err = queries.Open(t.Context(), path, queries.Options{})
				return store, err
			}, list, nil)
			Check(t, err)
			defer store.Close()
			r := Report(t, store, nil, metrics.Options{})
			Equal(t, "calls, files read, blocks, turns", fmt.Sprint(calls, summary.Read, len(r.Blocks), r.Inputs.Turns), fmt.Sprint(1, c.read, c.blocks, 4*c.blocks))
		})
	}
}

func TestFillReportsAStoreThatCannotBeMade(t *testing.T) {
	list, err := ingest.Discover([]string{WriteFile(t, filepath.Join(t.TempDir(), "a.jsonl"), string(costly("a").Bytes()))}, nil)
	Check(t, err)
	var full error = &fs.PathError{Op: "mkdir", Path: "/data", Err: syscall.ENOSPC}
	_, err = ingest.Fill(t.Context(), func() (*queries.Store, error) { return nil, full }, list, nil)
	Equal(t, "the error", err, full)
}
