package metrics_test

import (
	"path/filepath"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
)

// Each change leaves the times, turns and calls of the block's session as they were.
func TestTheCacheSeesWhatChangesAVerdictFromAfar(t *testing.T) {
	const note = Memory + "/note.md"
	for name, change := range map[string]func(s *Session) *Session{
		"another session shows that the file is feedback": func(*Session) *Session {
			return NewSession("other").Turn(Read(note).Prints("---\ntype: feedback\n---\n"))
		},
		"a late result shows it": func(s *Session) *Session {
			return s.Raw(`{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"late","content":"---\ntype: feedback\n---\n"}]}}` + "\n")
		},
	} {
		printed := Bash("cat " + Memory + "/other.md")
		printed.ID, printed.Unanswered = "late", true
		s := NewSession("s").Turn(Forbidden()).Turn(Reviewer()).Turn(Read(note), printed).Turn(Bash("ls")).Say("Done.")
		dir, store, opts := Save(t, s), NewStore(t), metrics.Options{Cache: filepath.Join(t.TempDir(), "cache")}
		defer store.Close()
		Sync(t, store, dir)
		Equal(t, name+": before", Report(t, store, nil, opts).Verdict, metrics.Pass)
		_, err := change(s).Save(dir)
		Check(t, err)
		Sync(t, store, dir)
		Equal(t, name+": after", Report(t, store, nil, opts).Verdict, metrics.Fail)
	}
}
