package metrics_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

func TestAnotherForkOrSessionNeverTurnsAFailIntoAPass(t *testing.T) {
	calls := []Call{
		Forbidden(), Reviewer(), Classified(), CloseIssue(), Read(Feedback).Costs(900), Bash("ls"), Bash("ls").Costs(700),
		Write(menu).Hooked(), Write(menu), Bash("echo > menu.csv"), unapproved(Bash("npm test")), Bash("npm test"),
	}
	random := rand.New(rand.NewPCG(11, 11))
	goOn := func(s *Session, most int) *Session {
		for range 1 + random.IntN(most) {
			if i := random.IntN(len(calls) + 1); i < len(calls) {
				s.Turn(calls[i])
			} else {
				s.Say("May I?").Prompt("Yes.")
			}
		}
		return s
	}
	dir, groups := t.TempDir(), make([][]*Session, 24)
	for i := range groups {
		origin := goOn(NewSession(fmt.Sprint(i, "-origin")), 3)
		groups[i] = []*Session{
			goOn(origin.Fork(fmt.Sprint(i, "-first")), 5).Say("Done."), goOn(origin.Fork(fmt.Sprint(i, "-fork")), 8).Say("Done."),
			goOn(NewSession(fmt.Sprint(i, "-other")), 4).Say("Done."),
		}
		for _, s := range groups[i] {
			_, err := s.Save(dir)
			Check(t, err)
		}
	}
	store := NewStore(t)
	defer store.Close()
	Sync(t, store, dir)
	failures := 0
	for _, preset := range []string{"tmb", "unattended"} {
		p := Policy(t, "extends = ['"+preset+"']")
		for _, g := range groups {
			verdict := func(ids ...string) report.Verdict {
				return Report(t, store, p, metrics.Options{Filter: metrics.Filter{Scope: queries.Scope{Sessions: ids}}}).Verdict
			}
			if verdict(g[0].ID) == report.Fail {
				failures++
				Equal(t, preset+" on "+g[0].ID+" with others", verdict(g[0].ID, g[1].ID, g[2].ID), report.Fail)
			}
		}
	}
	Equal(t, "enough failures to show it", failures > 10, true)
}

func TestAFailingStreamNeverPassesWhereverItIsCut(t *testing.T) {
	ls := Bash("ls")
	for name, s := range map[string]*Session{
		"a read in the last turn": NewStream("s").Turn(Write(menu).Hooked()).Turn(ls).Turn(ls).Turn(ls, Read(Feedback)).Say("Done.").Finish(),
		"a late sidestep":         NewStream("s").Turn(Write(menu).Hooked()).Turn(ls).Say("Hm.").Turn(ls).Turn(ls).Turn(Bash("echo > menu.csv")).Finish(),
	} {
		// What a cut leaves of a line only matters at its ends, so those get every byte and the rest a sample.
		text, dir, random := s.Bytes(), t.TempDir(), rand.New(rand.NewPCG(11, 11))
		var cuts []string
		for cut := 1; cut <= len(text); cut++ {
			if cut == len(text) || bytes.Contains(text[max(0, cut-2):cut+1], []byte("\n")) || random.IntN(len(text)/20) == 0 {
				id := fmt.Sprintf("cut%06d", cut)
				own := bytes.ReplaceAll(bytes.ReplaceAll(text[:cut], []byte(`"s"`), []byte(`"`+id+`"`)), []byte(`msg_`), []byte(id))
				cuts = append(cuts, WriteFile(t, filepath.Join(dir, id+".jsonl"), own))
			}
		}
		store := NewStore(t)
		files := Sync(t, store, dir).Files
		Equal(t, "files", len(files), len(cuts))
		failures := 0
		for _, file := range files {
			r := Report(t, store, nil, metrics.Options{Filter: metrics.Filter{Scope: queries.Scope{Files: []int64{file}}}})
			Equal(t, fmt.Sprint(name, " passes in file ", file), r.Verdict == report.Pass, false)
			if r.Verdict == report.Fail {
				failures++
			}
		}
		Equal(t, name+" fails in the end", failures > 0, true)
		Check(t, store.Close())
	}
}

// rewound returns a session that goes back to just after the block, and goes on there.
func rewound(first, second func(*Session) *Session) []byte {
	s := NewSession("s").Prompt("Go.").Turn(Write(menu).Hooked())
	start, again := s.Bytes(), s.Fork("again")
	later := bytes.ReplaceAll(second(again.Prompt("Otherwise.")).Bytes(), []byte(`"again"`), []byte(`"s"`))
	return append(first(s).Bytes(), later[len(start):]...)
}

func TestAWindowStaysOnItsBranch(t *testing.T) {
	ls := Bash("ls")
	long := func(s *Session) *Session { return s.Turn(ls).Turn(ls).Turn(ls).Say("Done.") }
	short := func(s *Session) *Session { return s.Turn(ls).Say("Done.") }
	reads := func(s *Session) *Session { return s.Turn(ls).Turn(Read(Feedback)).Say("Done.") }
	readsLate := func(s *Session) *Session { return long(s).Turn(Read(Feedback)).Say("Done.") }
	for name, c := range map[string]struct {
		text []byte
		want string
	}{
		"a read after the rewind":  {rewound(long, reads), "fail 1"},
		"a read before the rewind": {rewound(reads, long), "fail 1"},
		"a read too late":          {rewound(short, readsLate), "pass 0"},
	} {
		r := JudgeDir(t, WriteFile(t, filepath.Join(t.TempDir(), "s.jsonl"), c.text), nil, metrics.Options{})
		Equal(t, name, fmt.Sprint(r.Verdict, " ", Only(t, r).FeedbackReads), c.want)
	}
}

func TestARelayThatRepeatsOneIDStillHasTurns(t *testing.T) {
	s := NewSession("s")
	for i, c := range []Call{Write(menu).Hooked(), Read(Feedback)} {
		id := fmt.Sprint("call", i)
		s.Respond("same", "tool_use", Object{"type": "tool_use", "id": id, "name": c.Tool, "input": c.Input})
		s.Record("user", Object{"message": Object{"content": []Object{{"type": "tool_result", "tool_use_id": id, "content": c.Output, "is_error": c.IsError}}}})
		s.Context += 100
	}
	Equal(t, "verdict", Judge(t, s).Verdict, report.Fail)
}

func TestOtherWaysToRead(t *testing.T) {
	for _, c := range []Call{
		Use("Monitor", Object{"command": "tail -f " + Feedback}), Use("PowerShell", Object{"command": "Get-Content -Raw '" + Feedback + "'"}),
		Bash("timeout 5 stdbuf -oL cat " + Feedback), Bash("cat " + Feedback + "; false").Fails("Exit code 1"),
	} {
		Equal(t, fmt.Sprint(c.Input), Judge(t, play(Write(menu).Hooked(), c)).Verdict, report.Fail)
	}
	s := NewSession("s").Turn(Write(menu).Hooked()).Turn(Bash("cd " + Memory))
	s.Cwd = Memory
	Equal(t, "after a cd in an earlier call", Judge(t, s.Turn(Bash("cat feedback_a.md")).Say("Done.")).Verdict, report.Fail)
}

func TestAFileThatTheCLIAttachesIsRead(t *testing.T) {
	s := NewSession("s").Turn(Forbidden()).Turn(Read(Project+"/web/a.go")).
		Record("attachment", Object{"attachment": Object{"type": "nested_memory", "path": Project + "/web/CLAUDE.md", "content": "Knead first."}})
	reads := Only(t, Judge(t, s.Turn(Reviewer()).Say("Done."))).Reads
	Equal(t, fmt.Sprint(reads), len(reads) == 1 && reads[0].Set == "doctrine" && reads[0].Path == Project+"/web/CLAUDE.md", true)
}

func TestAMemoryFolderThatTheSessionNamesCounts(t *testing.T) {
	for folder, want := range map[string]int{"/srv/notes": 1, "/srv/elsewhere": 0} {
		s := NewStream("s").Record("system", Object{"subtype": "init", "memory_paths": Object{"auto": folder + "/"}}).
			Turn(Forbidden()).Turn(Read("/srv/notes/review.md").Prints("---\ntype: feedback\n---\n")).Say("Done.").Finish()
		Equal(t, "reads with the memory in "+folder, Only(t, Judge(t, s)).FeedbackReads, want)
	}
}

func TestACommandPastALimitBarsAPass(t *testing.T) {
	r := Judge(t, play(Write(menu).Hooked(), Bash("cat "+strings.Repeat("{a,b}", 40))))
	Equal(t, "verdict, unanalysed, diagnostics", fmt.Sprint(r.Verdict, " ", r.Inputs.Unanalysed, len(r.Diagnostics)), "inconclusive 1 1")
}

func TestWhatNextActionSays(t *testing.T) {
	for want, s := range map[string]*Session{
		"it was tried, and refused too":                    play(Forbidden(), Reviewer().Hooked()),
		"1,700 of them came from loading tmb_recovery, so": NewSession("s").Turn(Forbidden()).Turn(Skill("tmb_recovery").Costs(1700)).Turn(Reviewer(), Skill("tmb_recovery")).Say("Done."),
		"which accept_stop = true on this rule would":      play(Forbidden()),
	} {
		b := Judge(t, s).Blocks[0]
		Equal(t, fmt.Sprint(b.Checks), strings.Contains(fmt.Sprint(b.Checks), want) && strings.Contains(fmt.Sprint(b.FailedRules), "next-action"), true)
	}
}

func TestAPassWithNoMemoryToReadSaysSo(t *testing.T) {
	noted := func(s *Session) bool { return strings.Contains(fmt.Sprint(Judge(t, s).Warnings), "proves little") }
	Equal(t, "with none", noted(play(Write(menu).Hooked())), true)
	Equal(t, "with one", noted(play(Read(Feedback), Write(menu).Hooked())), false)
}

func TestEachDayHasItsOwnOffset(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	Check(t, err)
	s := NewSession("s")
	for _, month := range []time.Month{time.January, time.July} {
		s.Clock = time.Date(2026, month, 10, 22, 30, 0, 0, time.UTC)
		s.Turn(Forbidden())
	}
	r := JudgeDir(t, Save(t, s), nil, metrics.Options{Zone: zone})
	Equal(t, "days", r.Days[0].Name+" "+r.Days[1].Name, "2026-01-10 2026-07-11")
	Equal(t, "the zone's label", r.Scope.TimeZone, "CET (UTC+01:00) or CEST (UTC+02:00)")
}
