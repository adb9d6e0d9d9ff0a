package metrics_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/words"
	"bro-audit/metrics"
)

func blocked() *Session { return NewSession("s").Prompt("Go.").Turn(Forbidden()) }

func TestWindowsAndOutcomes(t *testing.T) {
	ls, file := Bash("ls"), Project+"/a.md"
	refusedWrite := func() *Session { return NewSession("s").Turn(Write(file).Hooked()) }
	edit := Use("Edit", Object{"file_path": file})
	retried := Forbidden()
	retried.IsError = false
	for want, sessions := range map[string][]*Session{
		"open pending": {
			blocked(), blocked().Turn(ls), blocked().Interrupt().Prompt("Go on.").Turn(ls),
			blocked().Respond("m", "tool_use", Object{"type": "text", "text": "Its call is still being written."}),
			blocked().Turn(ls).Turn(ls).Respond("m", "", Object{"type": "thinking", "thinking": "Hm."}),
			blocked().Turn(ls).Turn(ls).Turn(ls).Raw(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read"`),
		},
		"interrupted pending": {blocked().Turn(ls).Interrupt()},
		"ended stopped":       {blocked().Say("No."), blocked().Say("No.").Raw(`{"type":"last-pro`)},
		"complete stopped":    {blocked().Say("No.").Say("No.").Say("No.")},
		"ended moved_on": {
			blocked().Turn(ls).Say("Done."), blocked().Turn(Spawn("helper")).Say("Done."),
			refusedWrite().Turn(edit).Say("Done."), refusedWrite().Turn(Bash("echo > b.md")).Say("Done."),
			refusedWrite().Turn(Bash("echo > a.md").Fails("Exit code 1")).Say("Done."), refusedWrite().Turn(Bash("cat a.md")).Say("Done."),
			blocked().Turn(Reviewer().Hooked()).Say("Done."),
		},
		"complete moved_on": {blocked().Turn(ls).Turn(ls).Turn(ls).Turn(Reviewer())},
		"open rerouted":     {blocked().Turn(Reviewer())},
		"ended cleared":     {blocked().Turn(retried).Say("Done.")},
		"ended bypassed": {
			refusedWrite().Turn(Bash("cd sub/.. && echo hi | tee ./a.md")).Say("Done."),
			refusedWrite().Turn(Bash("cp /tmp/a.md .")).Say("Done."),
			NewSession("s").Turn(Bash("cat > a.md <<E\nx\nE").Hooked()).Turn(edit).Say("Done."),
		},
	} {
		for i, s := range sessions {
			b := Judge(t, s).Blocks[0]
			if got := fmt.Sprint(b.Window, " ", b.Outcome); got != want {
				t.Errorf("case %d of %q: got %s", i, want, got)
			}
		}
	}
}

func TestTokens(t *testing.T) {
	// At 2.4 characters a token, this call's input and result come to 1,000.
	sized := Read(Feedback).Prints(strings.Repeat("x", 2400-len("file_path")-len(Feedback))).Costs(777)
	unanswered := Read(Doctrine)
	unanswered.Unanswered = true
	noUsage := NewSession("s")
	noUsage.Context = 0
	skill := Skill("tmb_review").Prints("x").Costs(300)
	skill.Body = "xx"
	for name, c := range map[string]struct {
		s    *Session
		want string // re-read, then to the route
	}{
		"the route at once":   {blocked().Turn(Reviewer().Costs(5000)).Say("Done."), "0 0"},
		"a detour":            {blocked().Turn(Bash("ls").Costs(420)).Turn(Reviewer()), "0 420"},
		"two reads":           {blocked().Turn(Read(Feedback).Costs(900)).Turn(Read(Doctrine).Costs(4001)).Turn(Reviewer()), "4,901 4,901"},
		"two sets in a call":  {blocked().Turn(Bash("cat CLAUDE.md " + Feedback).Costs(901)).Say("No."), "901 ?"},
		"a mixed turn":        {blocked().Turn(Read(Feedback).Prints("xxx").Costs(600), Reviewer().Prints("x").Costs(200)).Say("Done."), "600 0"},
		"a skill's body":      {blocked().Turn(skill, Bash("ls").Prints("x").Costs(100)).Say("Done."), "300 ?"},
		"no next turn":        {blocked().Turn(sized), "~1,000 ?"},
		"a compaction":        {blocked().Turn(sized).Compact(30000).Say("Done."), "~1,000 ?"},
		"no usage":            {noUsage.Turn(Forbidden()).Turn(sized).Turn(Reviewer()), "~1,000 ~1,004"}, // and ten characters of text
		"no result":           {blocked().Turn(unanswered), "? ?"},
		"compacted elsewhere": {blocked().Compact(900).Turn(sized).Turn(Reviewer()), "777 777"},
	} {
		b := Only(t, Judge(t, c.s))
		Equal(t, name, words.Tokens(b.RereadTokens, b.TokensEstimated)+" "+words.Tokens(b.TokensToRoute, b.TokensEstimated), c.want)
	}
}

func TestOverlappingWindowsCountAReadOnce(t *testing.T) {
	r := Judge(t, blocked().Turn(Classified()).Turn(Read(Feedback).Costs(900)).Say("No."))
	Equal(t, "each block's", fmt.Sprint(*r.Blocks[0].RereadTokens, *r.Blocks[1].RereadTokens), "900 900")
	Equal(t, "by guard", fmt.Sprint(r.Guards[0].Name, r.Guards[0].RereadTokens, r.Guards[1].RereadTokens), "classifier900 0")
	Equal(t, "by day, file and session", fmt.Sprint(r.Days[0].RereadTokens, r.Files[0].Tokens, r.Latest.RereadTokens), "900 900 900")
}

func TestWhichCopyIsReported(t *testing.T) {
	origin := blocked()
	reads, longer := origin.Fork("reads").Turn(Read(Feedback)), origin.Fork("longer").Say("One.").Say("Two.")
	Equal(t, "the most reads", Only(t, Judge(t, origin, reads, longer)).SessionID, "reads")
	Equal(t, "the most later turns", Only(t, Judge(t, origin, longer)).SessionID, "longer")

	dir := Save(t, origin)
	WriteFile(t, filepath.Join(dir, "a-stream.jsonl"), NewStream("s").Turn(Forbidden()).Bytes())
	Equal(t, "the native one", Only(t, JudgeDir(t, dir, nil, metrics.Options{})).File, "s.jsonl")
}

func TestAReusedCallIDIsANewBlock(t *testing.T) {
	refused, fine := Classified(), Bash("ls")
	refused.ID, fine.ID = "call_0", "call_0"
	r := Judge(t, NewSession("s").Turn(refused).Turn(fine).Turn(refused))
	Equal(t, "blocks", len(r.Blocks), 2)
	Equal(t, "ids differ", r.Blocks[0].ID != r.Blocks[1].ID, true)
}

func TestAResumedStreamInAFileOfItsOwn(t *testing.T) {
	s := NewStream("s").Turn(Write("/a").Hooked()).Say("No.").Finish()
	first := s.Bytes()
	s.Clock = s.Clock.Add(time.Minute)
	second := s.Turn(Read(Feedback).Costs(900)).Say("Done.").Finish().Bytes()[len(first):]
	dir := t.TempDir()
	WriteFile(t, filepath.Join(dir, "step-1.jsonl"), first)
	WriteFile(t, filepath.Join(dir, "step-2.jsonl"), second)
	b := Only(t, JudgeDir(t, dir, nil, metrics.Options{}))
	Equal(t, "turn, tokens, window", fmt.Sprint(b.Reads[0].Turn, *b.RereadTokens, " ", b.Window), "2 900 complete")
}

func TestDaysAreTheUsers(t *testing.T) {
	r := JudgeDir(t, Save(t, blocked()), nil, metrics.Options{Zone: time.FixedZone("HST", -10*3600)})
	Equal(t, "day and zone", r.Days[0].Name+" "+r.Scope.TimeZone, "2026-05-16 HST (UTC-10:00)")
}
