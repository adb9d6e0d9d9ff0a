package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	. "bro-audit/internal/audittest"
)

func examples(t *testing.T, doc, language string) (blocks []string) {
	text, err := os.ReadFile("../../../" + doc)
	Check(t, err)
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, m[1])
	}
	Equal(t, doc+" has examples", len(blocks) > 0, true)
	return blocks
}

func TestTheOutputInTheDocsIsReal(t *testing.T) {
	h, example := newHome(t), regexp.MustCompile("(?s)```console\n.*?```")
	for _, doc := range []string{"README.md", "docs/compare.md", "docs/loop.md", "docs/query.md", "docs/reports.md", "docs/tmb.md"} {
		text, err := os.ReadFile("../../../" + doc)
		Check(t, err)
		Equal(t, doc+" has examples", example.Match(text), true)
		Golden(t, "../../../"+doc, example.ReplaceAllStringFunc(string(text), func(block string) string {
			line := strings.Split(block, "\n")[1]
			cmd := h.command()
			cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", strings.TrimPrefix(line, "$ ")}
			out, err := cmd.Output()
			Check(t, err)
			return "```console\n" + line + "\n" + string(out) + "```"
		}))
	}
}

// Each example ends in a comment that says what it makes of the demo.
func TestThePoliciesInTheDocsDoWhatTheySay(t *testing.T) {
	h := newHome(t)
	for _, example := range examples(t, "docs/policy.md", "toml") {
		WriteFile(t, h.path("bro-audit.toml"), example)
		_, want, found := strings.Cut(example, "# On the demo: ")
		got := strings.Join(strings.Fields(h.run(0, "report", "--demo")), " ")
		if !found || !strings.Contains(got, strings.TrimSpace(want)) {
			t.Errorf("%s\ngives: %s", example, got)
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	h := newHome(t)
	var visit func(command ...string)
	visit = func(command ...string) {
		help := h.run(0, append(command, "--help")...)
		Equal(t, strings.Join(command, " ")+" has examples", strings.Contains(help, "Examples:"), true)
		_, list, _ := strings.Cut(help, "Available Commands:\n")
		list, _, _ = strings.Cut(list, "\n\n")
		for line := range strings.Lines(list) {
			if name := strings.Fields(line)[0]; name != "help" && name != "completion" {
				visit(append(command[:len(command):len(command)], name)...)
			}
		}
	}
	visit()
}
