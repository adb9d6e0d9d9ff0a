package ingest_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/queries"
)

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	s := NewSession("s")
	for range 20 {
		s.Turn(Bash("ls"))
	}
	dir, store := Save(t, s), NewStore(t)
	defer store.Close()
	first := Sync(t, store, dir).Bytes
	Equal(t, "files read with nothing new", Sync(t, store, dir).Read, 0)

	path, err := s.Turn(Forbidden()).Save(dir)
	Check(t, err)
	Equal(t, "bytes read after a turn", Sync(t, store, dir).Bytes, int64(len(s.Bytes()))-first)

	Check(t, os.Chtimes(path, time.Now(), time.Now().Add(time.Hour)))
	Equal(t, "bytes read after a touch", Sync(t, store, dir).Bytes, 0)
}

func TestHalfALineIsReadWhenItIsWhole(t *testing.T) {
	l := lines(costly("s"))
	dir, store := t.TempDir(), NewStore(t)
	defer store.Close()
	path := WriteFile(t, filepath.Join(dir, "s.jsonl"), strings.Join(l[:5], "")+l[5][:90])
	Sync(t, store, dir)
	r := Report(t, store, nil, metrics.Options{})
	Equal(t, "verdict, lost, line", fmt.Sprint(r.Verdict, " ", r.Inputs.LostRecords, r.Diagnostics[0].Line), "inconclusive 0 6")

	WriteFile(t, path, strings.Join(l, ""))
	Sync(t, store, dir)
	r = Report(t, store, nil, metrics.Options{})
	wantCostly(t, r, 0)
	Equal(t, "diagnostics", len(r.Diagnostics), 0)
}

func TestHistoryOutlivesItsFile(t *testing.T) {
	padded := func(middle *Session) string {
		padding := strings.Repeat(`{"type":"summary","summary":"padding"}`+"\n", 200)
		return padding + string(middle.Bytes()) + padding
	}
	for name, change := range map[string]struct {
		to     string
		blocks int
	}{
		"deleted":                        {"", 1},
		"rewritten shorter":              {string(NewSession("t").Turn(Classified()).Bytes()), 2},
		"rewritten longer":               {padded(costly("t").Say("More.")), 2},
		"rewritten only in the middle":   {padded(costly("t")), 2},
		"rewritten with the same blocks": {string(costly("s").Bytes()), 1},
	} {
		t.Run(name, func(t *testing.T) {
			dir, store := t.TempDir(), NewStore(t)
			defer store.Close()
			path := WriteFile(t, filepath.Join(dir, "s.jsonl"), padded(costly("s")))
			Check(t, os.Chtimes(path, time.Now(), time.Now().Add(-time.Hour)))
			Sync(t, store, dir)
			Check(t, os.Remove(path))
			if change.to != "" {
				WriteFile(t, path, change.to)
			}
			var now metrics.Options
			now.Filter.Scope.Files = Sync(t, store, dir).Files
			Equal(t, "blocks in the store", len(Report(t, store, nil, metrics.Options{}).Blocks), change.blocks)
			Equal(t, "blocks in the file", len(Report(t, store, nil, now).Blocks), min(1, len(change.to)))
		})
	}
}

// story draws the files of a session that has something of everything.
func story(t *rapid.T, id string) map[string][]byte {
	s := rapid.SampledFrom([]func(string) *Session{NewSession, NewStream}).Draw(t, "format")(id)
	files := map[string][]byte{}
	skill, open, reused := Skill("tmb_review"), Write("/a.md"), Classified()
	skill.Body = strings.Repeat("é", 300)
	open.HookExit = 1
	reused.ID = "call_0"
	calls := []Call{Forbidden(), reused, Read(Feedback).Costs(700), Reviewer(), CloseIssue(), skill, open, Bash("cat CLAUDE.md"), Write("/a.md").Hooked()}
	for i := range rapid.IntRange(2, 10).Draw(t, "steps") {
		switch rapid.IntRange(0, 13).Draw(t, "step") {
		case 0:
			s.Say("Done.").Prompt("Go on.")
		case 1:
			s.Interrupt()
		case 2:
			s.Compact(rapid.SampledFrom([]int{0, 5000}).Draw(t, "context"))
		case 3:
			s.Raw(string(s.Bytes()))
		case 4:
			s.Raw(rapid.SampledFrom([]string{`{"type":"user","mess`, "\x00\x00", "noise\n", "\r\n", `{"type":"mode"}`}).Draw(t, "damage"))
		case 5:
			files[fmt.Sprint(id, "-fork", i)] = s.Fork(fmt.Sprint(id, "-fork", i)).Turn(Read(Feedback)).Bytes()
		case 6:
			agent := fmt.Sprint("a", i)
			files[id+agent] = s.Subagent(agent).Turn(Forbidden()).Turn(Read(Doctrine)).Bytes()
			s.Turn(Spawn("helper").With(Object{"toolUseResult": Object{"agentId": agent}}))
		default:
			s.Turn(rapid.SliceOfNDistinct(rapid.SampledFrom(calls), 1, 3, func(c Call) string { return c.Tool + c.ID }).Draw(t, "calls")...)
		}
	}
	files[id] = s.Bytes()
	if rapid.IntRange(0, 4).Draw(t, "encoding") == 0 {
		files[id], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(files[id])
	}
	return files
}

// anyGrowth checks a property of two stories whose files grow in any order. It is given the steps
// that sync each write into a store, and their folder.
func anyGrowth(t *testing.T, property func(t *rapid.T, store *queries.Store, dir string, steps iter.Seq[int])) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			Check(t, f.Value.Set(value))
		}
	}
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		Check(t, err)
		type write struct {
			name string
			end  int
		}
		files, writes := story(t, "one"), []write{}
		maps.Copy(files, story(t, "two"))
		for _, name := range slices.Sorted(maps.Keys(files)) {
			for _, end := range rapid.SliceOfN(rapid.IntRange(0, 997), 1, 3).Draw(t, "cuts") {
				writes = append(writes, write{name, end * len(files[name]) / 997})
			}
			writes = append(writes, write{name, len(files[name])})
		}

		store, written := NewStore(t), map[string]int{}
		defer store.Close()
		property(t, store, dir, func(yield func(int) bool) {
			for i, w := range rapid.Permutation(writes).Draw(t, "order") {
				written[w.name] = max(written[w.name], w.end)
				WriteFile(t, filepath.Join(dir, w.name+".jsonl"), files[w.name][:written[w.name]])
				Sync(t, store, dir)
				if !yield(i) {
					return
				}
			}
		})
	})
}

func TestAnySequenceOfIngestsGivesTheColdReport(t *testing.T) {
	anyGrowth(t, func(t *rapid.T, store *queries.Store, dir string, steps iter.Seq[int]) {
		for range steps {
		}
		cold := NewStore(t)
		defer cold.Close()
		Sync(t, cold, dir)

		got, err := json.Marshal(Report(t, store, nil, metrics.Options{}))
		Check(t, err)
		want, err := json.Marshal(Report(t, cold, nil, metrics.Options{}))
		Check(t, err)
		Equal(t, "report", string(got), string(want))
	})
}
