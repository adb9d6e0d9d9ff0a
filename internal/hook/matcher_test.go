package hook_test

import (
	"slices"
	"strings"
	"testing"

	"bro-audit/internal/hook"
)

func TestAMatcherSelectsWhatTheCLISelects(t *testing.T) {
	tools := []string{"Bash", "NotebookEdit", "Agent", "mcp__menu-db__get"}
	const all = "Bash NotebookEdit Agent mcp__menu-db__get"
	for text, want := range map[string]string{
		"": all, "*": all, ".*": all,
		"Bash": "Bash", " Bash ": "Bash", "Edit, Bash": "Bash", "Edit,Bash|Write": "Bash", "Bash|": "Bash",
		"bash": "", "Bas": "", "Edit Bash": "", " ": "", "|": "",
		"Edit": "", "Edit$": "NotebookEdit", "^Edit": "",
		"mcp__menu-db": "", "mcp__menu-db__get": "mcp__menu-db__get", "mcp__menu-db.*": "mcp__menu-db__get",
		"Task": "Agent", "^Task$": "Agent", "Agent": "Agent",
		"^(?!Bash|mcp)": "NotebookEdit Agent", "(?<name>Bash)": "Bash", "(?i:bash)": "Bash",
		`\ABash`: "", "Bash(ls)": "", "[[:alpha:]]+": "",
	} {
		m, err := hook.ParseMatcher(text)
		got := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return !m.Matches(tool) })
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q selects %v, want %q; %v", text, got, want, err)
		}
	}
}

func TestAMatcherThatIsNoJavaScriptSelectsNothing(t *testing.T) {
	for _, text := range []string{"(?i)bash", "**", "(?P<name>Bash)", "(Bash", "(?>Bash)", "Bash(?#note)"} {
		if m, err := hook.ParseMatcher(text); err == nil || m.Matches("Bash") {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAMatcherCannotBacktrackForever(t *testing.T) {
	m, err := hook.ParseMatcher(`^(\w+\w*)+(?=!)\1$`)
	if err != nil || m.Matches(strings.Repeat("a", 200)) {
		t.Errorf("it matched, or %v", err)
	}
}
