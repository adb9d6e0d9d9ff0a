package claudecode

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"bro-audit/fixtures"
	"bro-audit/internal/facts"
)

// decodeInPieces reads data as one decoder would that is given it a piece at a time.
func decodeInPieces(t *testing.T, data []byte, cuts ...int) facts.Batch {
	t.Helper()
	d := NewDecoder(facts.File{Path: "s.jsonl"}, facts.Forgotten{})
	var all facts.Batch
	done := 0
	for _, end := range append(cuts, len(data)) {
		used, _, err := d.Decode(data[done:end], bytes.Count(data[:done], []byte("\n")), true)
		if err != nil {
			t.Fatal(err)
		}
		b := d.Flush()
		done += used
		all.File, all.Threads = b.File, b.Threads
		all.Calls = append(all.Calls, b.Calls...)
		all.Results = append(all.Results, b.Results...)
		all.Errors = append(all.Errors, b.Errors...)
		all.Events = append(all.Events, b.Events...)
		all.Damage = append(all.Damage, b.Damage...)
		all.Hooks = append(all.Hooks, b.Hooks...)
	}
	return all
}

func checkStrings(t *testing.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if s := v.String(); !utf8.ValidString(s) || strings.Contains(s, "\x00") {
			t.Fatalf("the store would refuse %q", s)
		}
	case reflect.Slice:
		for i := range v.Len() {
			checkStrings(t, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			checkStrings(t, v.Field(i))
		}
	default:
	}
}

// FuzzDecoder checks that any bytes give storable facts, and the same ones
// wherever the file was cut while it was being read.
func FuzzDecoder(f *testing.F) {
	hooked := fixtures.Write("/a/memory/b.md")
	hooked.HookExit = 1
	for _, s := range []*fixtures.Session{
		fixtures.NewSession("s").Prompt("Go.").Turn(fixtures.Forbidden()).Interrupt(),
		fixtures.NewSession("s").Turn(hooked).Compact(9),
		fixtures.NewStream("s").Turn(fixtures.Bash("cat <<E\nx\nE\nsh <<'F'\nls\nF").Prints("---\ntype: a\n---\nmade a/b.md")),
		fixtures.NewSession("s").Raw(`{"type":"user","mess`).Turn(fixtures.Skill("x")).Raw("\x00\x00noise\n"),
		fixtures.NewSession("s").Raw(`{"type":"progress","sessionId":"s","data":{"type":"agent_progress","agentId":"a","message":` +
			`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"\ud83d\u0000"}]}}}}` + "\n" +
			`{"type":"result","session_id":"s","permission_denials":[{"tool_use_id":"t"}]}{"type":"user","isSidechain":true,"sessionId":"s","message":{"content":"x"}}`),
	} {
		f.Add(s.Bytes(), uint(300))
	}
	f.Add(fixtures.Eventful().Bytes(), uint(9000))
	f.Fuzz(func(t *testing.T, data []byte, cut uint) {
		whole := decodeInPieces(t, data)
		checkStrings(t, reflect.ValueOf(whole))
		pieces := decodeInPieces(t, data, int(cut%uint(len(data)+1)))
		if whole.File.Format == facts.FormatOther { // half a line can make a file look like a transcript, and it stays one
			pieces.File.Format = facts.FormatOther
		}
		if !reflect.DeepEqual(pieces, whole) {
			t.Fatalf("in two pieces:\n%+v\nwhole:\n%+v", pieces, whole)
		}
	})
}

func TestNothingPrivateIsKept(t *testing.T) {
	skill := fixtures.Skill("notes")
	skill.Body = "SECRET skill body"
	s := fixtures.NewSession("s").Prompt("SECRET prompt").
		Respond("m", "", fixtures.Object{"type": "thinking", "thinking": "SECRET thought"}).
		Turn(fixtures.Use("Write", fixtures.Object{"file_path": "/a.md", "content": "SECRET contents"})).
		Turn(fixtures.Use("Edit", fixtures.Object{"file_path": "/a.md", "old_string": "SECRET", "new_string": "SECRET"})).
		Turn(fixtures.Use("Agent", fixtures.Object{"subagent_type": "helper", "prompt": "SECRET", "description": "SECRET"})).
		Turn(fixtures.Bash("cat > a.md <<EOF\nSECRET heredoc\nEOF").Prints("SECRET output"), skill).
		Say("SECRET answer")
	got := fmt.Sprintf("%+v", decodeInPieces(t, s.Bytes()))
	if strings.Contains(got, "SECRET") || !strings.Contains(got, `"subagent_type":"helper"`) {
		t.Errorf("kept: %s", got)
	}
}

func TestNoSecretIsKept(t *testing.T) {
	const run = "ship --token plum7"
	atTheCut := strings.Repeat("x ", maxErrorText/2-8) + "ghp_" + strings.Repeat("plum7", 8)
	s := fixtures.NewSession("s").
		Turn(fixtures.Bash(run).Fails("PreToolUse:Bash hook error: [" + run + "]: panic: no\ngoroutine 1 [running]")).
		Turn(fixtures.Bash("ls").Fails(atTheCut)).
		Turn(fixtures.Use("mcp__db__open", fixtures.Object{"path": "db://me:plum7@host", "api_key": "plum7", "command": run})).
		Turn(fixtures.Use("Write", fixtures.Object{"file_path": "/a.sh", "content": "TOKEN=plum7 git push https://me:plum7@host"})).
		Attach(fixtures.Object{
			"type": "hook_non_blocking_error", "hookEvent": "PreToolUse", "toolUseID": "t", "command": run, "stderr": "PASSWORD=plum7",
		}).
		Prompt("Stop hook feedback:\n[" + run + "]: No.")
	if got := fmt.Sprintf("%+v", decodeInPieces(t, s.Bytes())); strings.Contains(got, "plum7") || !strings.Contains(got, "--token MASKED") {
		t.Errorf("kept: %s", got)
	}
}

func TestACallStartsWhereTheShellWasBeforeIt(t *testing.T) {
	for command, want := range map[string]string{"cd src": fixtures.Project, "ls": fixtures.Project + "/src"} {
		s := fixtures.NewSession("s").Prompt("Go.")
		s.Cwd += "/src"
		if got := decodeInPieces(t, s.Turn(fixtures.Bash(command)).Bytes()).Calls[0].Cwd; got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
