package hook

import (
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// Settings is the part of Claude Code's settings that installs hooks.
type Settings struct {
	Hooks struct{ PreToolUse, Stop, SessionEnd []entry } `json:"hooks"`
}

type entry struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// Install returns the settings that run a command before each call that can write a file,
// and when a run or the session ends. Exit 2 would block the agent, so its status is ignored.
func Install(command string) (s Settings) {
	run := []handler{{"command", command + " || true"}}
	s.Hooks.PreToolUse = []entry{{"^(Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|mcp__.*)$", run}}
	s.Hooks.Stop, s.Hooks.SessionEnd = []entry{{Hooks: run}}, []entry{{Hooks: run}}
	return s
}

var nameList = lazy.Regexp(`^[\w|]+$`)

// Matcher returns the test that a hook's matcher stands for. Names between bars are
// whole names, and anything else is a regular expression that may match a part.
func Matcher(matcher string) (func(tool string) bool, error) {
	switch {
	case matcher == "" || matcher == "*":
		return func(string) bool { return true }, nil
	case nameList().MatchString(matcher):
		names := strings.Split(matcher, "|")
		return func(tool string) bool {
			return slices.Contains(names, tool) || tool == "Agent" && slices.Contains(names, "Task")
		}, nil
	}
	re, err := regexp.Compile(matcher)
	if err != nil {
		return nil, err
	}
	return re.MatchString, nil
}
