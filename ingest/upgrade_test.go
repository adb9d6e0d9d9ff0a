package ingest_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"bro-audit/fixtures"
	"bro-audit/internal/audittest"
	"bro-audit/internal/facts"
	"bro-audit/queries"
)

// storeOfSchema2 unpacks a store that the release with schema 2 wrote. It has the sessions "gone" and
// "kept", which tell the same story. The transcript of "kept" is put into dir, and the store is told so.
func storeOfSchema2(t *testing.T, dir string) (path string) {
	t.Helper()
	packed, err := os.ReadFile("testdata/schema2.duckdb.gz")
	audittest.Check(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	audittest.Check(t, err)
	content, err := io.ReadAll(unpacker)
	audittest.Check(t, err)
	path = audittest.WriteFile(t, filepath.Join(t.TempDir(), "old.duckdb"), content)

	transcript, err := os.ReadFile("testdata/schema2.jsonl")
	audittest.Check(t, err)
	kept := audittest.WriteFile(t, filepath.Join(dir, "kept.jsonl"), transcript)
	db, err := sql.Open("duckdb", path)
	audittest.Check(t, err)
	_, err = db.ExecContext(t.Context(), "UPDATE files SET path = ? WHERE path LIKE '%kept.jsonl'", kept)
	audittest.Check(t, err)
	audittest.Check(t, db.Close())
	return path
}

// activityBySession returns all that a store knows of each session's only thread.
func activityBySession(t *testing.T, store *queries.Store) map[string]facts.Activity {
	t.Helper()
	audittest.Check(t, store.Select(t.Context(), queries.Scope{}))
	threads, err := store.Threads(t.Context())
	audittest.Check(t, err)
	sessions := map[string]facts.Activity{}
	for _, thread := range threads {
		if _, twice := sessions[thread.SessionID]; twice {
			t.Fatalf("the session %s has two threads", thread.SessionID)
		}
		sessions[thread.SessionID], err = store.ThreadActivity(t.Context(), []facts.ThreadID{thread.ID})
		audittest.Check(t, err)
	}
	return sessions
}

func TestAnUpgradeReadsAgainWhatStillExists(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	audittest.Check(t, err)
	path := storeOfSchema2(t, dir)
	store, err := queries.Open(t.Context(), path, queries.Options{})
	audittest.Check(t, err)
	audittest.Sync(t, store, dir)

	sessions := activityBySession(t, store)
	for id, want := range map[string]string{
		"gone": "4 turns; ship --token MASKED; person other; ",
		"kept": "4 turns; ship --token MASKED; person yes; menu.yml",
	} {
		a := sessions[id]
		reply := a.Events[1]
		got := fmt.Sprintf("%d turns; %s; %s %s; %s", len(a.Turns), a.Calls[0].Command, reply.Source, reply.Stance, a.Calls[1].Shown)
		audittest.Equal(t, id, got, want)
	}
	errs, err := store.Errors(t.Context())
	audittest.Check(t, err)
	audittest.Equal(t, "errors", len(errs), 2)
	for _, e := range errs {
		audittest.Equal(t, "error", e.Text, "PreToolUse:Bash hook error: [gate.sh]: No PASSWORD=MASKED here.")
	}
	audittest.Check(t, store.Close())
	const untouched = "SELECT count(*) FROM calls WHERE command = 'ship --token plum7'"
	audittest.Equal(t, "rows as the old release left them", audittest.Count(t, "duckdb", path, untouched), 1)
}

func TestAnUpgradeDoesNotDoubleAnArchive(t *testing.T) {
	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "s.duckdb")
	transcript := fixtures.NewSession("s").Turn(fixtures.Bash("ls")).Bytes()
	audittest.WriteFile(t, filepath.Join(dir, "runs.tar"), tarred(t, "s.jsonl", string(transcript)))
	for range 2 {
		store, err := queries.Open(t.Context(), path, queries.Options{Create: true})
		audittest.Check(t, err)
		audittest.Equal(t, "files read", audittest.Sync(t, store, dir).Read, 1)
		audittest.Check(t, store.Close())
		audittest.Count(t, "duckdb", path, "UPDATE files SET extractor = 2")
	}
	audittest.Equal(t, "calls", audittest.Count(t, "duckdb", path, "SELECT count(*) FROM calls"), 1)
}

func TestASyncAfterEachLineGivesTheSameFacts(t *testing.T) {
	transcript := fixtures.Eventful().Bytes()
	dir := t.TempDir()
	stepwise := audittest.NewStore(t)
	defer stepwise.Close()
	size := 0
	for line := range bytes.Lines(transcript) {
		size += len(line)
		audittest.WriteFile(t, filepath.Join(dir, "s.jsonl"), transcript[:size])
		audittest.Sync(t, stepwise, dir)
	}
	cold := audittest.NewStore(t)
	defer cold.Close()
	audittest.Sync(t, cold, dir)

	got, want := activityBySession(t, stepwise), activityBySession(t, cold)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	audittest.Equal(t, "noticed", got["eventful"].Calls[2].Noticed, fixtures.Project+"/ship.sh")
	totals, err := stepwise.Totals(t.Context())
	audittest.Check(t, err)
	var hooks []string
	for _, tally := range totals.Hooks {
		hooks = append(hooks, fmt.Sprint(tally.Command, " ", tally.Outcome, " ", tally.Runs))
	}
	audittest.Equal(t, "hooks", fmt.Sprint(hooks), "[remind.sh success 1 tidy.sh objected 2]")
}
