package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"bro-audit/fixtures"
)

func checkEach(t *testing.T, f func(string) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := f(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestShownFiles(t *testing.T) {
	checkEach(t, func(output string) string { shown, _ := witnessed(output); return shown.String() }, map[string]string{
		"a/b.env:2:HOST=x\na/b.env:3:\nMakefile:7:\tgo vet": "a/b.env\nMakefile",
		"./a.py:def f():\n.env:A=1\nb.py:    return":        "./a.py\n.env\nb.py",
		`C:\my shop\a.md:3:text`:                            `C:\my shop\a.md`,
		"app/[id]/page.tsx:1:import":                        "app/[id]/page.tsx",
		"==> my notes.md <==\ntext":                         "my notes.md",
		"src/a.go\n12:func f()":                             "src/a.go",
		"--- old.txt\t2026\n+++ new.txt\t2026":              "new.txt",

		"a/b.env\nc.md":                        "",
		"a/b.env:3\nc.md:0":                    "",
		"a/b.env: No such file or directory":   "",
		"a.go:12:5: undefined: x":              "",
		"a.py:12: error: bad":                  "",
		"a.py::test_one PASSED":                "",
		"https://host/a.md\n12:30:00 started":  "",
		"src/a.js:12:5\nnote:see":              "",
		"see the file a/b.env:it has the host": "",
	})
}

func TestChangedFiles(t *testing.T) {
	checkEach(t, func(output string) string { _, changed := witnessed(output); return changed.String() }, map[string]string{
		"--- a/x.go\n+++ b/x.go\n--- a/y.go\n+++ /dev/null":             "x.go\ny.go",
		"patching file Makefile\npatching file 'a b.txt'":               "Makefile\na b.txt",
		"Applied patch x.go cleanly.\nApplied patch to 'y.go' cleanly.": "x.go\ny.go",
		"Removing build/\nremoved 'a'\nrm 'b'\nrenamed 'c' -> 'd'":      "build/\na\nb\nc\nd",
		"'a.txt' -> 'b.txt'\nWrote 3 lines to c.txt.":                   "b.txt\nc.txt",
		" conf/a.yml | 2 +-\n 1 file changed":                           "conf/a.yml",

		"Would remove build/\nchecking file a.txt\nChecking patch x.go...": "",
		"Removing intermediate container 12\nUpdated 1 path":               "",
		"--- old.txt\n+++ new.txt\n M a.txt":                               "",
	})
}

func TestALongOutputIsAWitnessToo(t *testing.T) {
	var output strings.Builder
	for i := range 500 {
		fmt.Fprintf(&output, "src/f%d.go:1:package a\n", i)
	}
	output.WriteString("[This command modified 9 files you've previously read: a.go, b c.go and 7 more. Call Read before editing.]")
	got := decodeInPieces(t, fixtures.NewSession("s").Turn(fixtures.Bash("./run").Prints(output.String())).Bytes()).Results[0]
	if !strings.HasSuffix(got.Shown, "\nsrc/f499.go") || got.Noticed != "a.go\nb c.go" {
		t.Errorf("got %+v", got.Witness)
	}
}

func TestEchoOf(t *testing.T) {
	checkEach(t, func(command string) string { return string(echoOf(command)) }, map[string]string{
		"cd a&&make ship | tail -n 3": "bare", "npm run ship": "marked", "make -n ship": "", "cmake .": "",
	})
}

func TestNamedPaths(t *testing.T) {
	checkEach(t, func(output string) string { return namedPaths(output).String() }, map[string]string{
		"Created .blue/docs/rfcs/plan.md.":                 ".blue/docs/rfcs/plan.md",
		`{"file":"/srv/my shop/docs/a.md","ok":true}`:      "/srv/my shop/docs/a.md\nshop/docs/a.md",
		`{"file":"C:\\shop\\docs\\a.md"}`:                  `C:\shop\docs\a.md`,
		"see https://example.org/a.html, 1/2 done, v1/2.0": "",
	})
}

func TestNamedInPrompt(t *testing.T) {
	checkEach(t, func(prompt string) string { return namedInPrompt(prompt).String() }, map[string]string{
		"Edit `limits.yml` and src/a.go:12, then read ~/notes/ and .env.": "limits.yml\nsrc/a.go\n~/notes/\n.env",
		"Look, e.g. at https://host/a.md. It is 1/2 done in v1.2...":      "",
	})
}

func TestFrontMatter(t *testing.T) {
	describe := func(f front) string { return fmt.Sprint(f.types, f.seen) }
	checkEach(t, func(text string) string { return describe(frontOfFile(text)) }, map[string]string{
		"1\t---\n2\tname: a\n3\ttype: feedback\n4\t---\n":                                   "[feedback] true",
		"     1→---\r\n     2→metadata:\r\n     3→  type: \"feedback\"\r\n     4→---":       "[feedback] true",
		"<system-reminder>It is old.</system-reminder>\n1\t---\n2\ttype: project\n3\t---\n": "[project] true",
		"1\t---\n2\tname: a\n3\t---\n4\ttype: feedback\n":                                   "[] true",
		"1\t# Notes\n2\t---\n3\ttype: feedback\n4\t---\n":                                   "[] true",
		"1\t---\n2\tname: a\n": "[] false",
		"11\tThe rest.\n":      "[] false",
	})
	checkEach(t, func(text string) string { return describe(frontOfOutput(text)) }, map[string]string{
		"a.md\n---\ntype: user\n---\nText.\n---\nname: b\ntype: feedback\n---\n": "[user feedback] true",
		"m/a.md-1----\nm/a.md:2:type: feedback\nm/a.md-3----\n":                  "[feedback] true",
		`{"content":"---\ntype: feedback\n---\n"}`:                               "[feedback] true",
		"---\nname: a\n---\n":           "[] true",
		"Title\n---\nSome text.\n---\n": "[] false",
	})
}
