package queries_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/facts"
)

// job writes a file into dir, as every job of a CI does at the same path, and returns a new store of it.
func job(t T, dir, name, content string) storeFile {
	runs := filepath.Join(dir, "runs")
	path := WriteFile(t, filepath.Join(runs, name), content)
	folder, err := os.MkdirTemp(dir, "job")
	Check(t, err)
	store := storeFile(filepath.Join(folder, "ci.duckdb")).sync(t, runs)
	Check(t, os.Remove(path))
	return store
}

func TestImportLosesNothingInAnyOrder(t *testing.T) {
	t.Parallel()
	log := strings.Repeat("installing a package\n", 300)
	checkProperty(t, func(t *rapid.T, dir string) {
		runs := [][]string{drawRun(t, "a"), drawRun(t, "a"), drawRun(t, "b")} // Two start alike, and may go on differently.
		var jobs []storeFile
		for range 4 {
			lines := rapid.SampledFrom(runs).Draw(t, "run")
			text := log + strings.Join(lines[:rapid.IntRange(1, len(lines)).Draw(t, "lines")], "")
			jobs = append(jobs, job(t, dir, "run.jsonl", text))
		}
		together, oneByOne := storeFile(filepath.Join(dir, "1.duckdb")), storeFile(filepath.Join(dir, "2.duckdb"))
		together.take(t, "ci", jobs...)
		for _, store := range rapid.Permutation(jobs).Draw(t, "order") {
			oneByOne.take(t, "ci", store)
		}
		Equal(t, "transcripts that are new the second time", together.take(t, "ci", jobs...), 0)

		all := together.everyRow(t, "true")
		Equal(t, "rows", fmt.Sprint(oneByOne.rows(t, all)), fmt.Sprint(together.rows(t, all)))
		Equal(t, "report", asJSON(t, oneByOne), asJSON(t, together))
		const lasting = `SELECT session_id, line, tool_use_id, input_hash::VARCHAR FROM calls JOIN threads USING (thread_id)
			UNION SELECT session_id, line, tool_use_id, text FROM errors JOIN threads USING (thread_id)
			UNION SELECT session_id, line, message_id, '' FROM turns JOIN threads USING (thread_id)
			UNION SELECT '', line, message, '' FROM damage`
		var want []string
		for _, store := range jobs {
			want = append(want, store.rows(t, lasting)...)
		}
		slices.Sort(want)
		together.want(t, lasting, strings.Join(slices.Compact(want), " "))
	})
}

func asJSON(t T, store storeFile) string {
	text, err := json.Marshal(store.report(t))
	Check(t, err)
	return string(text)
}

// inBothOrders imports two stores one after the other, each way round, and checks the results.
func inBothOrders(t *testing.T, a, b storeFile, check func(team storeFile)) {
	for _, order := range [][2]storeFile{{a, b}, {b, a}} {
		team := newStoreFile(t)
		team.take(t, "ci", order[0])
		team.take(t, "ci", order[1])
		check(team)
	}
}

func TestAGrownTranscriptTakesThePlaceOfItsStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	whole := string(twoDays("s").Raw(`{"type":"user","mess` + "\n").Say("Done.").Bytes())
	early, late := job(t, dir, "s.jsonl", whole[:len(whole)/2]), job(t, dir, "s.jsonl", whole)
	all := late.everyRow(t, "true")
	inBothOrders(t, early, late, func(team storeFile) {
		team.want(t, all, strings.Join(late.rows(t, all), " "))
		team.want(t, "SELECT incomplete FROM files", "[false]")
	})
	team := newStoreFile(t)
	Equal(t, "new or grown", fmt.Sprint(team.take(t, "ci", early), team.take(t, "ci", late), team.take(t, "ci", early)), "1 1 0")
}

func TestOneJobsFileDoesNotHideAnothersLoss(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cut := job(t, dir, "run.jsonl.gz", "\x1f\x8b\x08")
	inBothOrders(t, cut, job(t, dir, "run.jsonl.gz", "\x1f\x8b\x08\x00"), func(team storeFile) {
		Equal(t, "lost records of two jobs", team.report(t).Inputs.LostRecords, 2)
	})

	// A job that fetches its file again has lost nothing.
	whole := string(NewSession("s").Say("Done.").Bytes())
	mended := job(t, dir, "run.jsonl.gz", "\x1f")
	before := newStoreFile(t)
	before.take(t, "ci", mended)
	mended.sync(t, filepath.Dir(WriteFile(t, filepath.Join(dir, "runs", "run.jsonl.gz"), whole)))
	inBothOrders(t, before, mended, func(team storeFile) {
		Equal(t, "lost records of the job that fetched again", team.report(t).Inputs.LostRecords, 0)
	})
	inBothOrders(t, cut, mended, func(team storeFile) {
		Equal(t, "lost records beside it", team.report(t).Inputs.LostRecords, 1)
	})
}

func TestImportBringsBackNothingThatWasForgotten(t *testing.T) {
	t.Parallel()
	old := NewSession("old").Turn(Bash("early"))
	gone := twoDays("gone").Turn(Bash("early"))
	laptop := newStoreFile(t).sync(t, Save(t, twoDays("s"), old, gone))
	what := betweenTheDays
	what.Sessions = []string{"gone"}

	team := newStoreFile(t)
	team.forget(t, what)
	team.take(t, "laptop", laptop)
	wantOnlyTheLateDay(t, team)
}

func TestWhatAStoreForgetsLeavesItsHistoryInATeams(t *testing.T) {
	t.Parallel()
	dir := Save(t, twoDays("s"), twoDays("gone"))
	before, after := newStoreFile(t).sync(t, dir), newStoreFile(t).sync(t, dir)
	what := betweenTheDays
	what.Sessions = []string{"gone"}
	after.forget(t, what)
	inBothOrders(t, before, after, func(team storeFile) { wantOnlyTheLateDay(t, team) })

	team := newStoreFile(t).sync(t, dir)
	team.take(t, "desk", before)
	team.take(t, "laptop", before, after)
	team.want(t, "SELECT origin, count(*) FROM calls JOIN threads USING (thread_id) JOIN files USING (file_id) GROUP BY origin",
		`["desk",4] ["laptop",1] [null,4]`)
}

func TestASessionThatATeamForgetsLeavesTheStoresThatImportIt(t *testing.T) {
	t.Parallel()
	team, company := newStoreFile(t), newStoreFile(t)
	team.take(t, "laptop", newStoreFile(t).sync(t, Save(t, twoDays("gone"))))
	company.take(t, "team", team)
	team.forget(t, facts.Forgotten{Sessions: []string{"gone"}})
	company.take(t, "team", team)
	Equal(t, "the file has the command", company.holds(t, "early"), false)
}

func TestImportMasksWhatAnOlderReleaseStored(t *testing.T) {
	t.Parallel()
	old := newStoreFile(t).sync(t, Save(t, twoDays("s")))
	const leak = "deploy --token=hunter2hunter2"
	Count(t, "duckdb", string(old), strings.ReplaceAll(`UPDATE files SET extractor = 2;
		UPDATE calls SET command = 'LEAK', path = 'LEAK', args = '{"note":"LEAK"}'; UPDATE results SET paths = 'LEAK';
		UPDATE errors SET text = 'LEAK'; UPDATE events SET ref = 'LEAK', detail = 'LEAK';
		UPDATE hook_runs SET command = 'LEAK', message = 'LEAK';
		INSERT INTO audit_rows (key, summary, content) VALUES ('k', 'LEAK', '{"note":"LEAK"}')`, "LEAK", leak))
	team := newStoreFile(t)
	team.take(t, "laptop", old)
	Equal(t, "the secret is in the source, and in the team's store", fmt.Sprint(old.holds(t, "hunter2"), team.holds(t, "hunter2")), "true false")
	team.want(t, "SELECT DISTINCT command, args ->> 'note' FROM calls", `["deploy --token=MASKED","deploy --token=MASKED"]`)
}

func TestAuditRowsAreMaskedAndForgottenWithTheirSession(t *testing.T) {
	t.Parallel()
	laptop := newStoreFile(t).sync(t, Save(t, twoDays("gone")))
	s := laptop.open(t)
	Check(t, s.SaveAuditLog(t.Context(), facts.AuditLog{Path: "log", Modified: time.Now(), Rows: []facts.AuditRow{
		{Key: "1", SessionID: "gone", Summary: "PGPASSWORD=hunter2hunter2", Content: `{"api_key":"hunter2hunter2"}`},
		{Key: "2", SessionID: "kept"},
	}}))
	Check(t, s.Close())
	Equal(t, "the file has the secret", laptop.holds(t, "hunter2"), false)

	team := newStoreFile(t)
	team.take(t, "laptop", laptop)
	team.want(t, "SELECT key FROM audit_rows", `["1"] ["2"]`)
	laptop.forget(t, facts.Forgotten{Sessions: []string{"gone"}})
	team.take(t, "laptop", laptop)
	team.want(t, "SELECT key FROM audit_rows", `["2"]`)
}
