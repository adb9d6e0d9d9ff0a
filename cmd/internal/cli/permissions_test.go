package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	. "bro-audit/internal/audittest"
)

func TestTheOutputInThePermissionsPageIsReal(t *testing.T) {
	const doc = "docs/permissions.md"
	h := newHome(t)
	files := examples(t, doc, "json")
	WriteFile(t, h.path("bakery/.claude/settings.json"), files[0])
	WriteFile(t, h.path("bakery/new.json"), files[1])
	text, err := os.ReadFile("../../../" + doc)
	Check(t, err)
	example := regexp.MustCompile("(?s)```console\n.*?```")
	Golden(t, "../../../"+doc, example.ReplaceAllStringFunc(string(text), func(block string) string {
		line := strings.Split(block, "\n")[1]
		cmd := h.command()
		cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", "cd bakery && " + strings.TrimPrefix(line, "$ ")}
		out, err := cmd.Output()
		Check(t, err)
		return "```console\n" + line + "\n" + string(out) + "```"
	}))
}
