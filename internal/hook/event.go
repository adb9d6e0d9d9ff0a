// Package hook is Claude Code's hook protocol: the event that a hook is given, the
// answers that it can give, and the settings that install one.
package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
)

// The events that bro-audit acts on.
const (
	PreToolUse = "PreToolUse"
	Stop       = "Stop"
	SessionEnd = "SessionEnd"
)

// Event is what Claude Code gives a hook.
type Event struct {
	SessionID      string          `json:"session_id"`
	Transcript     string          `json:"transcript_path"`
	Cwd            string          `json:"cwd"`
	PromptID       string          `json:"prompt_id,omitempty"`
	PermissionMode string          `json:"permission_mode"`
	AgentID        string          `json:"agent_id,omitempty"`
	AgentType      string          `json:"agent_type,omitempty"`
	Effort         Effort          `json:"effort,omitzero"`
	Model          string          `json:"model,omitempty"`
	Name           string          `json:"hook_event_name"`
	Tool           string          `json:"tool_name"`
	Input          json.RawMessage `json:"tool_input"`
	ToolUseID      string          `json:"tool_use_id"`
	Server         Server          `json:"mcp_server,omitzero"`
}

// Effort is how hard the model was told to think.
type Effort struct {
	Level string `json:"level"`
}

// Server is the MCP server of a tool.
type Server struct {
	Name   string `json:"name"`
	Source string `json:"source,omitempty"`
}

// ServerOf returns what a tool's name tells of its server.
func ServerOf(tool string) Server {
	parts := strings.SplitN(tool, "__", 3)
	if len(parts) < 3 || parts[0] != "mcp" {
		return Server{}
	}
	if strings.HasPrefix(parts[1], "plugin_") {
		return Server{strings.Replace(parts[1], "_", ":", 2), "plugin"}
	}
	return Server{Name: parts[1]}
}

// Read reads an event. A field of another type than expected is as good as absent.
func Read(r io.Reader) (Event, error) {
	var e Event
	err := json.NewDecoder(r).Decode(&e)
	if e.Name == "" {
		return e, fmt.Errorf("standard input is no hook event: %w", cmp.Or(err, errors.New("it has no hook_event_name")))
	}
	return e, nil
}

// Call returns the call that a PreToolUse event is about.
func (e Event) Call() *facts.Call {
	var input struct {
		FilePath     string `json:"file_path"`
		NotebookPath string `json:"notebook_path"`
		Path         string `json:"path"`
		Command      string `json:"command"`
	}
	_ = json.Unmarshal(e.Input, &input) // another tool's input can have a field of the same name
	return &facts.Call{
		Tool:    e.Tool,
		Cwd:     e.Cwd,
		Path:    cmp.Or(input.FilePath, input.NotebookPath, input.Path),
		Command: shell.WithoutHeredocs(input.Command),
		Args:    string(e.Input),
	}
}

// SessionPaths returns the session's transcript, and the folder of its subagents if it has one.
func (e Event) SessionPaths() ([]string, error) {
	if e.Transcript == "" {
		return nil, errors.New("the event has no transcript_path")
	}
	folder := strings.TrimSuffix(e.Transcript, ".jsonl")
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		return []string{e.Transcript, folder}, nil
	}
	return []string{e.Transcript}, nil
}

// PolicyDir returns where the search for a policy starts, given the project's folder if
// that is known. The agent can cd out of the project, and must not leave the policy behind.
func (e Event) PolicyDir(project string) string {
	below, err := filepath.Rel(project, e.Cwd)
	if project == "" || err == nil && filepath.IsLocal(below) {
		return e.Cwd
	}
	return project
}
