package hook

import (
	"strings"

	"bro-audit/internal/call"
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
func Install(command string) Settings {
	run := []handler{{Type: "command", Command: command + " || true"}}
	writers := strings.ReplaceAll(strings.Join(call.Writers(), "|"), "*", ".*")

	var s Settings
	s.Hooks.PreToolUse = []entry{{Matcher: "^(" + writers + ")$", Hooks: run}}
	s.Hooks.Stop = []entry{{Hooks: run}}
	s.Hooks.SessionEnd = []entry{{Hooks: run}}
	return s
}
