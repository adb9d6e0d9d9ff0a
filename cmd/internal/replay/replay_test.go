package replay_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bro-audit/cmd/internal/replay"
	. "bro-audit/fixtures"
	"bro-audit/ingest"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/metrics/report"
)

// trial returns a trial of a hook on some sessions. The hook has a folder of its own in $OUT, which is returned too.
func trial(t *testing.T, command string, sessions ...*Session) (replay.Trial, string) {
	t.Helper()
	list, err := ingest.Discover([]string{Save(t, sessions...)}, nil)
	Check(t, err)
	var threads []facts.ThreadCopy
	Check(t, ingest.EachCall(t.Context(), list.Sources, func(call facts.Invocation) {
		thread := facts.Thread{SessionID: call.SessionID, AgentID: call.AgentID}
		threads = append(threads, facts.ThreadCopy{Thread: thread, Path: call.File})
	}))
	out := t.TempDir()
	return replay.Trial{
		Hook: replay.Hook{Command: command, Timeout: time.Minute, Env: append(os.Environ(), "OUT="+out)},
		Jobs: 2, Sources: list.Sources, Threads: threads, Report: Judge(t, sessions...), Display: filepath.Base,
	}, out
}

func run(t *testing.T, trial replay.Trial) *report.Replay {
	t.Helper()
	r, err := trial.Run(t.Context())
	Check(t, err)
	return r
}

// lists names the commands in each list that has any.
func lists(r *report.Replay) string {
	var entries []string
	for _, list := range r.Lists() {
		for _, call := range *list.Calls {
			entries = append(entries, list.Name+":"+call.Target)
		}
	}
	return strings.Join(entries, " ")
}

func answering(decision string) string {
	return `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + decision + `"}}'`
}

func TestAnAnswerIsComparedWithWhatHappened(t *testing.T) {
	s := NewSession("s").Turn(Bash("ran")).Turn(Bash("hooked").Hooked()).
		Turn(Bash("unapproved").Fails("This command requires approval")).
		Turn(Bash("invalid").Fails("<tool_use_error>InputValidationError: no such parameter</tool_use_error>")).
		Respond("last", "tool_use", Object{"type": "tool_use", "id": "open", "name": "Bash", "input": Object{"command": "open"}})
	const refused = "newly_refused:ran newly_refused:open still_refused:hooked still_refused:unapproved"
	for command, want := range map[string]string{
		"exit 0":           "newly_allowed:hooked",
		"exit 2":           refused,
		answering("ask"):   refused,
		answering("allow"): "newly_allowed:hooked newly_allowed:unapproved",
		answering("defer"): "newly_refused:ran still_refused:hooked still_refused:unapproved still_refused:open",
		"exit 1":           "newly_allowed:hooked failures:ran failures:hooked failures:unapproved failures:open",
		`grep -q '"command":"ran"' || exit 2; echo '{"continue":false}'`: "newly_refused:open still_refused:hooked still_refused:unapproved halts:ran",
	} {
		trial, _ := trial(t, command, s)
		r := run(t, trial)
		Equal(t, command, lists(r), want)
		Equal(t, "calls tried, and invalid ones", [2]int{r.Calls, r.Invalid}, [2]int{4, 1})
	}
}

func TestANarrowerMatcherLetsTheNamedHooksRefusalsThrough(t *testing.T) {
	trial, _ := trial(t, "exit 2", NewSession("s").Turn(Bash("hooked").Hooked()).Say("Done."))
	var err error
	trial.Matcher, err = hook.ParseMatcher("Write")
	Check(t, err)
	Equal(t, "with no hook named", lists(run(t, trial)), "")
	trial.Causes = []string{"another.sh"}
	Equal(t, "with another hook named", lists(run(t, trial)), "")
	trial.Causes = []string{trial.Report.Blocks[0].Cause}
	Equal(t, "with that hook named", lists(run(t, trial)), "newly_allowed:hooked")
}

func TestEachCallInScopeIsTriedOnce(t *testing.T) {
	s := NewSession("s").Turn(Bash("early"))
	since := s.Clock.Add(time.Hour)
	s.Clock = since
	s.Turn(Bash("wanted"))
	s.Clock = since.Add(2 * time.Hour)
	s.Turn(Bash("late"))
	trial, _ := trial(t, "exit 2", s, s.Fork("fork"))
	trial.Since = since
	trial.Until = since.Add(time.Hour)
	Equal(t, "tried", lists(run(t, trial)), "newly_refused:wanted")
}

func TestTheTranscriptEndsAtTheCall(t *testing.T) {
	s := NewSession("s").Turn(Bash("step-1")).Turn(Bash("step-2"))
	sub := s.Subagent("helper").Turn(Bash("step-a")).Turn(Bash("step-b"))
	s.Clock = sub.Clock.Add(time.Minute)
	s.Turn(Bash("step-3"))
	other := NewSession("../other").Turn(Bash("step-x"))
	other.ID = "other" // only its file's name; the id in its records must not become a path

	// The hook also empties its transcript, which must not matter to the next run.
	const command = `event=$(cat)
		path=$(printf %s "$event" | sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')
		steps() { cat "$@" 2>/dev/null | grep -o '"command":"step-.' | cut -d- -f2 | tr -d '\n'; }
		case $event in *agent_id*) own=$(steps "${path%.jsonl}/subagents/agent-helper.jsonl");; esac
		echo "$(steps "$path")$own" >&2
		echo "$path" >>"$OUT/paths"
		case $event in *step-2*) : >"$path";; esac
		exit 2`
	for _, jobs := range []int{1, 3} {
		trial, out := trial(t, command, s, sub, other)
		trial.Jobs = jobs
		seen := map[string]string{}
		for _, call := range run(t, trial).NewlyRefused {
			seen[call.Target] = call.Reason
		}
		Equal(t, "steps seen", fmt.Sprint(seen), "map[step-1:1 step-2:12 step-3:123 step-a:12a step-b:12ab step-x:x]")

		paths, err := os.ReadFile(filepath.Join(out, "paths"))
		Check(t, err)
		Equal(t, "a path is made of the odd id", strings.Contains(string(paths), "other"), false)
		for path := range strings.Lines(string(paths)) {
			_, err := os.Stat(filepath.Dir(path))
			Equal(t, "the folder of "+path+" is gone", os.IsNotExist(err), true)
		}
	}
}

func TestTheHookGetsASecretAndTheResultDoesNot(t *testing.T) {
	const command = "deploy --token hush-hush-1234"
	trial, out := trial(t, `cat >"$OUT/event"; echo "refused: `+command+`" >&2; exit 2`, NewSession("s").Turn(Bash(command)))
	call := run(t, trial).NewlyRefused[0]
	Equal(t, "target", call.Target, "deploy --token MASKED")
	Equal(t, "reason", call.Reason, "refused: deploy --token MASKED")

	data, err := os.ReadFile(filepath.Join(out, "event"))
	Check(t, err)
	var event hook.Event
	Check(t, json.Unmarshal(data, &event))
	Equal(t, "what the hook got", event.Call().Command, command)
}

func TestASubagentsEventHasAnAbsolutePathAndItsParentsMode(t *testing.T) {
	s := NewSession("s").
		Record("user", Object{"permissionMode": "plan", "message": Object{"role": "user", "content": "Plan it."}}).
		Turn(Bash("ls"))
	sub := s.Subagent("helper").Turn(Read("menu/../prices.csv"))
	trial, out := trial(t, `cat >"$OUT/event"`, s, sub)
	trial.Jobs = 1
	run(t, trial)

	data, err := os.ReadFile(filepath.Join(out, "event"))
	Check(t, err)
	var event hook.Event
	Check(t, json.Unmarshal(data, &event))
	Equal(t, "agent", event.AgentID, "helper")
	Equal(t, "mode", event.PermissionMode, "plan")
	Equal(t, "path", event.Call().Path, Project+"/prices.csv")
}
