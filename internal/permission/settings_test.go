package permission_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "bro-audit/internal/permission"
)

func load(t *testing.T, files map[Scope]string) (Settings, error) {
	places := Places{Config: t.TempDir(), Project: t.TempDir()}
	for scope, text := range files {
		path := places.File(scope)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(places)
}

func TestLoadJoinsTheFiles(t *testing.T) {
	s, err := load(t, map[Scope]string{
		User:    "\uFEFF{\"permissions\": {\r\n\"defaultMode\": \"plan\",\r\n\"deny\": [\r\n7,\r\n\"Bash(a)\"]}}",
		Project: `{"permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash(x)"], "allow": ["Bash(b)"], "Deny": ["Bash"]}}`,
		Local:   "{\"hooks\": {\"Stop\": [{\"hooks\": [\n{\"command\": \"c.sh\"}]}]}}",
	})
	var got []string
	for _, e := range s.Rules {
		got = append(got, fmt.Sprint(e.Scope, " ", e.List, " ", e.Text, " ", e.Line, " ", e.Never == ""))
	}
	for _, h := range s.Hooks {
		got = append(got, fmt.Sprint(h.Event, " ", h.Command, " ", h.Line))
	}
	want := "user deny 7 4 false; user deny Bash(a) 5 true; project allow Bash(b) 1 true; Stop c.sh 2"
	if strings.Join(got, "; ") != want || s.DefaultMode != Plan || err != nil {
		t.Errorf("got %q in %s mode, %v", got, s.DefaultMode, err)
	}
}

func TestAFlawedFileIsDroppedAndTheOthersHold(t *testing.T) {
	for text, isError := range map[string]bool{
		"{\"permissions\": {\"allow\": [\"Bash\"],\n\"deny\": \"Bash(a)\"}}":     false,
		"{\"permissions\": {\"allow\": [\"Bash\"],\n\"defaultMode\": \"fast\"}}": false,
		"\n[]":            false,
		"{\n\"env\": []}": false,
		"{\"permissions\": {\"additionalDirectories\": [\"a\",\n7]}}":               false,
		"{\"hooks\": {\"PreToolUse\": [\n{\"command\": \"a.sh\"}]}}":                false,
		"{\"hooks\": {\"PreToolUse\": [{\"hooks\": [\n{\"command\": \"a.sh\"}]}]}}": false,
		"{\"permissions\": {\"allow\": [\"Bash\",\n]}}":                             true,
		"{\n\"permissions\": {\n":                                                   true,
	} {
		s, err := load(t, map[Scope]string{User: `{"permissions": {"ask": ["Edit"]}}`, Project: text, Local: " \n"})
		if len(s.Rules) != 1 || len(s.Dropped) != 1 || s.Dropped[0].Line != 2 || (err != nil) != isError {
			t.Errorf("%q: got %d rules, %v, %v", text, len(s.Rules), s.Dropped, err)
		}
	}
}

func TestFilesAsWindowsEditorsSaveThem(t *testing.T) {
	const text = "{\r\n\"permissions\": {\"defaultMode\": \"manual\", \"deny\": [\"Edit\"]}}\r\n"
	wide := strings.Join(strings.Split(text, ""), "\x00")
	for saved, rules := range map[string]int{
		"\uFEFF" + text:            1,
		"\xff\xfe" + wide + "\x00": 1,
		"\xfe\xff" + "\x00" + wide: 0, // The CLI cannot read big-endian UTF-16.
	} {
		s, _ := load(t, map[Scope]string{Project: saved})
		if len(s.Rules) != rules || len(s.Dropped) != 1-rules {
			t.Errorf("%q: got %d rules, and dropped %v", saved[:4], len(s.Rules), s.Dropped)
		}
	}
}

func TestANamedFileMustExist(t *testing.T) {
	if _, err := Load(Places{Project: t.TempDir(), ProjectFile: filepath.Join(t.TempDir(), "a.json")}); err == nil {
		t.Error("no error")
	}
}

func TestRulesThatNeverMatch(t *testing.T) {
	for never, near := range map[string]string{
		"bash(a)": "Bash(a)", "Bash (a)": "Bash(a (b))", "Bash(a": "Bash", "Bash()": "Bash(*)", "Bash( a )": "Bash(a *)", "Bash(:*)": "Bash(a:*)",
		"Bash(a:* b)": "Bash(a * b)", "Bash(a *:*)": "Bash(a:b:*)", "Bash(command:a)": "Bash(command:*)", "Bash(a (b|c))": "Bash(grep -E '(b|c)' *)",
		"Bash(a .*)": "Bash(a ./*)", "Write(a)": "Write", "Grep(a)": "Read(a)", "Edit(a:*)": "Edit(a/*)", "Read($HOME/a)": "Read(~/a)",
		"Read(../a)": "Read(./a)", "Edit(*.{a,b})": "Edit(*.[ab])", "WebFetch(https://a.test)": "WebFetch(domain:a.test)",
		"mcp__a(b)": "mcp__a*", "Agent(a*)": "Agent(model:a*)",
	} {
		for text, want := range map[string]bool{never: true, near: false} {
			rule, err := ParseRule(text)
			if got := err != nil || rule.Check() != nil; got != want {
				t.Errorf("%s: never matches is %v", text, got)
			}
		}
	}
}

func TestShadowing(t *testing.T) {
	for _, test := range []struct{ stronger, shadowed, spared string }{
		{"deny Bash(git push:*)", "allow Bash(git push -u *)", "allow Bash(git pus*)"},
		{"deny Bash(git push *)", "allow Bash(ls && sudo git push)", "allow Bash(git *)"},
		{"ask Bash(a b)", "allow Bash(a b)", "deny Bash(a b c)"},
		{"deny Bash(a * *)", "ask Bash(a b c)", "ask Bash(a b *)"},
		{"ask Bash", "allow Bash(a)", "ask Bash(a)"},
		{"deny Edit(gen/**)", "allow Edit(lib/gen/*.go)", "allow Edit(*.go)"},
		{"deny Edit(/a.md)", "allow Edit(~/site/a.md)", "allow Edit(a.md)"},
		{"ask Edit", "allow Edit", "allow Edit(a)"},
		{"deny mcp__db__*", "allow mcp__db", "allow mcp__db2"},
		{"deny mcp__db__drop*", "allow mcp__db__drop_all", "allow mcp__db"},
		{"deny WebFetch(domain:*.a.test)", "allow WebFetch(domain:b.a.test)", "allow WebFetch(domain:a.test)"},
	} {
		s := settingsOf(t, test.stronger, test.shadowed, test.spared)
		if s.Shadowing(s.Rules[1]) != s.Rules[0] {
			t.Errorf("%s does not shadow %s", test.stronger, test.shadowed)
		}
		if s.Shadowing(s.Rules[2]) != nil {
			t.Errorf("%s shadows %s", test.stronger, test.spared)
		}
	}
}

func TestRulesThatRunAnyCode(t *testing.T) {
	for rule, want := range map[string]bool{
		"allow Bash": true, "allow Bash(node:*)": true, "allow Bash(/bin/sh -c *)": true, "allow Bash(npm run *)": true, "allow Bash(* -V)": true,
		"allow Bash(uv run python *)": true, "allow Bash(python3.12:*)": true, "allow Bash(docker run:*)": true, "allow Bash(timeout *)": true,
		"allow Bash(uv run pytest *)": false, "allow Bash(docker ps:*)": false,
		"deny Bash": false, "allow Bash(node a.js *)": false, "allow Bash(node)": false, "allow Bash(npm run lint *)": false,
	} {
		if got := settingsOf(t, rule).Rules[0].RunsAnyCode(); got != want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}
