package queries_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/facts"
)

func TestForgettingOneSessionLeavesEveryOtherRow(t *testing.T) {
	checkProperty(t, func(t *rapid.T, dir string) {
		files := map[string]string{}
		for _, id := range []string{"gone", "b", "c", "d"} {
			name := rapid.SampledFrom([]string{id, id, "shared"}).Draw(t, "file") + ".jsonl"
			lines := drawRun(t, id)
			if files[name] != "" && strings.Contains(lines[0], `"parentUuid":"`) { // It would go on with the session before it.
				name = id + ".jsonl"
			}
			files[name] += strings.Join(lines, "")
		}
		for name, text := range files {
			WriteFile(t, filepath.Join(dir, "runs", name), text)
		}
		store := storeFile(filepath.Join(dir, "s.duckdb")).sync(t, filepath.Join(dir, "runs"))
		others := strings.Join(store.rows(t, store.everyRow(t, "session_id <> 'gone'")), " ")

		store.forget(t, facts.Forgotten{Sessions: []string{"gone"}, Before: time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)})
		all := strings.ReplaceAll(store.everyRow(t, "true"), "thread_id IN (SELECT thread_id FROM threads WHERE true)", "true")
		store.want(t, all, others)
	})
}

// twoDays has a call with the command early on 17 May, and one with the command late on 19 May.
func twoDays(id string) *Session {
	early := Bash("early").Fails("early")
	early.HookExit = 1
	s := NewSession(id).Prompt("Go.").Turn(early)
	s.Clock = s.Clock.AddDate(0, 0, 2)
	return s.Turn(Bash("late").Fails("late"))
}

var betweenTheDays = facts.Forgotten{Before: time.Date(2026, 5, 18, 0, 0, 0, 0, time.UTC)}

func wantOnlyTheLateDay(t *testing.T, store storeFile) {
	t.Helper()
	store.want(t, `SELECT (SELECT list(turn) FROM turns), (SELECT list(command) FROM calls), (SELECT list(call) FROM results),
		(SELECT list(text) FROM errors), (SELECT count(*) FROM events), (SELECT count(*) FROM hook_runs),
		(SELECT day(first_time) FROM threads)`, `[[2],["late"],[2],["late"],0,0,18]`)
	Equal(t, "the file has the early command", store.holds(t, "early"), false)
}

func TestForgettingATimeCutsASessionThere(t *testing.T) {
	t.Parallel()
	store := newStoreFile(t).sync(t, Save(t, twoDays("s")))
	Equal(t, "turns", store.forget(t, betweenTheDays).Turns, 1)
	wantOnlyTheLateDay(t, store)
}

func TestALostRecordOfNoSessionIsForgottenByItsFilesTime(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(WriteFile(t, filepath.Join(t.TempDir(), "runs.zip"), ""))
	store := newStoreFile(t).sync(t, dir)
	store.forget(t, facts.Forgotten{Before: time.Now().Add(-time.Hour)})
	Equal(t, "lost records that are newer", store.report(t).Inputs.LostRecords, 1)
	store.forget(t, facts.Forgotten{Before: time.Now()})
	Equal(t, "lost records that are older", store.report(t).Inputs.LostRecords, 0)
}

func TestForgetNamesTheForksThatKeepCopies(t *testing.T) {
	t.Parallel()
	s := NewSession("s").Turn(Bash("deploy"))
	alike := NewSession("alike").Turn(Bash("deploy"))
	store := newStoreFile(t).sync(t, Save(t, s, s.Fork("fork").Turn(Bash("ls")), alike))
	Equal(t, "turns and forks", fmt.Sprint(store.forget(t, facts.Forgotten{Sessions: []string{"s"}})), "{1 [fork]}")
	Equal(t, "turns and forks", fmt.Sprint(store.forget(t, facts.Forgotten{Sessions: []string{"fork"}})), "{2 []}")
}
