package queries_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // to read the export as another program would

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

type listed struct {
	Name   string `json:"name"`
	Quote  string `json:"quote"`
	Secret string `json:"-"`
	figures
}

type figures struct {
	Turns  *int `json:"turns"`
	Tokens int  `json:"reread_tokens"`
}

func judgedStore(t *testing.T, s *Session) *queries.Store {
	store := NewStore(t)
	t.Cleanup(func() { Check(t, store.Close()) })
	Sync(t, store, Save(t, s))
	Report(t, store, nil, metrics.Options{})
	return store
}

func TestAListHasTheColumnsOfItsJSON(t *testing.T) {
	store := judgedStore(t, NewSession("s").Say("Done."))
	Check(t, store.Expose(t.Context(), []queries.List{{Name: "things", Rows: []listed(nil), Omit: []string{"quote"}}}))
	table, err := store.Query(t.Context(), "SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE things)")
	Check(t, err)
	Equal(t, "columns", string(table.Rows[0][0]), `"name VARCHAR, turns INTEGER, reread_tokens BIGINT"`)
}

func TestAPublicExportKeepsOnlyPathsOfFiles(t *testing.T) {
	s := NewSession("s")
	for _, path := range []string{"/srv/a b/menu@2.csv", `C:\menu.csv`, "/v1/items?page=2", "https://shop.example/x", "ann:pw@shop.example/x"} {
		s.Turn(Use("mcp__web__get", Object{"path": path}))
	}
	dir := t.TempDir()
	list := queries.List{Name: "things", Rows: []listed{{Name: "a", Quote: "b"}}, Hidden: []string{"quote"}}
	_, err := judgedStore(t, s).ExportPublic(t.Context(), dir, []queries.List{list}, report.IsFilePath)
	Check(t, err)

	count := func(query string) int {
		return Count(t, "duckdb", "", strings.ReplaceAll(query, "DIR/", dir+string(filepath.Separator)))
	}
	Equal(t, "paths of files", count(`SELECT count(*) FROM 'DIR/calls.parquet' WHERE path LIKE '%menu%'`), 2)
	Equal(t, "paths left out", count(`SELECT count(*) FROM 'DIR/calls.parquet' WHERE path = ''`), 3)
	Equal(t, "columns of the list", count(`SELECT count(*) FROM (DESCRIBE 'DIR/things.parquet')`), 3)
	Equal(t, "columns that nobody marked",
		count(`SELECT count(*) FROM (DESCRIBE 'DIR/calls.parquet') WHERE column_name IN ('command', 'args', 'written')`), 0)
}

func TestSecretsThatAnOlderReleaseStoredAreMasked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.duckdb")
	store, err := queries.Open(t.Context(), path, queries.Options{Create: true})
	Check(t, err)
	Sync(t, store, Save(t, NewSession("s").Turn(Bash("deploy"), Bash("ls"))))
	Check(t, store.Close())
	db, err := sql.Open("duckdb", path)
	Check(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE files SET extractor = 2;
		UPDATE calls SET command = 'deploy --token abc123def456' WHERE command = 'deploy'`)
	Check(t, errors.Join(err, db.Close()))

	store, err = queries.Open(t.Context(), path, queries.Options{})
	Check(t, err)
	defer store.Close()
	Report(t, store, nil, metrics.Options{})
	dir := t.TempDir()
	_, err = store.Export(t.Context(), dir, nil)
	Check(t, err)
	const masked = "SELECT count(*) FROM %s WHERE command IN ('deploy --token MASKED', 'ls')"
	Equal(t, "exported", Count(t, "duckdb", "", fmt.Sprintf(masked, "'"+filepath.Join(dir, "calls.parquet")+"'")), 2)
	table, err := store.Query(t.Context(), fmt.Sprintf(masked, "calls"))
	Check(t, err)
	Equal(t, "queried", string(table.Rows[0][0]), "2")
}

func TestAFileThatWasLostWholeIsInAUsersTables(t *testing.T) {
	store := NewStore(t)
	defer store.Close()
	dir := Save(t, NewSession("s").Say("Done."))
	WriteFile(t, filepath.Join(dir, "runs.zip"), "")
	Sync(t, store, dir)
	Report(t, store, nil, metrics.Options{})
	Check(t, store.Expose(t.Context(), nil))
	table, err := store.Query(t.Context(), "SELECT list(parse_filename(path)) FROM damage JOIN files USING (file_id)")
	Check(t, err)
	Equal(t, "lost files", string(table.Rows[0][0]), `["runs.zip"]`)
}
