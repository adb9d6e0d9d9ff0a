// Package action says what a tool call does: which files it reads and writes,
// which skill it loads, and which commands it runs.
package action

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Action is what one call does.
type Action struct {
	shell.Script
	Tool    string
	Skill   string
	IsShell bool
	call    *facts.Call
}

// An MCP server's file tools are known by their names.
var (
	mcpReader = lazy.Regexp(`__(\w+_)?((read|view|cat)_(\w+_)?files?|get_file_(contents?|text\w*)|read)$`)
	mcpWriter = lazy.Regexp(`__(\w+_)?((write|edit|create|append|patch|save)_(\w+_)?file|write|edit)$`)
)

// mayBeMCPFileTool spares most tools the expressions.
func mayBeMCPFileTool(name string) bool {
	return strings.HasPrefix(name, "mcp__") &&
		slices.ContainsFunc([]string{"file", "read", "write", "edit"}, func(word string) bool { return strings.Contains(name, word) })
}

// Of analyses c. env gives the shell's variables, and may be nil.
func Of(c *facts.Call, env func(string) string) *Action {
	a := &Action{Tool: c.Tool, call: c}
	switch mayBeMCPFile := mayBeMCPFileTool(c.Tool); {
	case c.Tool == "Skill" || c.Tool == "SlashCommand": // 2.0 called the skill a command
		a.Skill, _, _ = strings.Cut(strings.TrimPrefix(a.Input("skill")+a.Input("command"), "/"), " ")
	case c.Tool == "PowerShell":
		a.Script, a.IsShell = shell.AnalyzePowerShell(c.Command, c.Cwd, env), true
	case c.Tool == "Grep" && a.Input("output_mode") == "content":
		a.Reads = []shell.Read{{Path: shell.Resolve(c.Cwd, c.Path), Search: true, Only: a.Input("glob")}}
	case c.Tool == "Read" || mayBeMCPFile && mcpReader().MatchString(c.Tool) || c.Path != "" && c.Command == "view":
		for _, file := range a.files() {
			a.Reads = append(a.Reads, shell.Read{Path: file})
		}
	case Family(c.Tool) == "Write" || mayBeMCPFile && mcpWriter().MatchString(c.Tool):
		for _, file := range a.files() {
			a.Writes = append(a.Writes, shell.Write{Path: file})
		}
	case mayBeMCPFile && (strings.HasSuffix(c.Tool, "__move_file") || strings.HasSuffix(c.Tool, "__copy_file")) && a.Input("destination") != "":
		a.Writes = []shell.Write{{Path: shell.Resolve(c.Cwd, a.Input("destination")), From: shell.Resolve(c.Cwd, a.Input("source"))}}
	case c.Tool == "Bash" || a.Input("command") != "": // Monitor, and the shells of MCP servers
		a.Script, a.IsShell = shell.Analyze(a.Input("command"), c.Cwd, env), true
	}
	return a
}

// files returns the files that the input of a file tool names.
func (a *Action) files() (files []string) {
	if a.call.Path != "" {
		files = append(files, a.call.Path)
	} else if relative := a.Input("relative_path"); relative != "" {
		files = append(files, relative)
	} else {
		_ = json.Unmarshal([]byte(a.Input("paths")), &files) // what cannot be read names nothing
	}
	for i, file := range files {
		files[i] = shell.Resolve(a.call.Cwd, file)
	}
	return files
}

// Input returns one of the call's short inputs, or "".
func (a *Action) Input(name string) string {
	switch name {
	case "file_path", "notebook_path", "path":
		return shell.Resolve("", a.call.Path)
	case "command":
		if a.call.Command != "" {
			return a.call.Command
		}
	}
	if !strings.Contains(a.call.Args, name) {
		return ""
	}
	value, s := "", jsonscan.New([]byte(a.call.Args))
	for key := range s.Members() {
		if key == name {
			value = s.Raw().Scalar()
		}
	}
	return value
}

// InputNames lists the call's short inputs, other than its path and its command.
func (a *Action) InputNames() []string {
	s := jsonscan.New([]byte(a.call.Args))
	return slices.Compact(slices.Sorted(s.Members()))
}

var complaint = lazy.Regexp(`(?i)no such file|permission denied|read-only|cannot|not a directory|not permitted`)

// Written returns the writes that took place although the command ended in an error, of
// which output is the start. The error is put down to the last program that can have one.
func (a *Action) Written(output string) []shell.Write {
	culprit := len(a.Commands) - 1
	for culprit >= 0 && slices.Contains([]string{"echo", "printf", "true", "pwd", ":"}, a.Commands[culprit].Words[0]) {
		culprit--
	}
	if culprit < 0 && len(a.Writes) == 1 { // only its redirection can have failed
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.Writes), func(w shell.Write) bool {
		for line := range strings.Lines(output) {
			if strings.Contains(line, path.Base(w.Path)) && complaint().MatchString(line) {
				return true
			}
		}
		return w.By >= culprit && (!w.Redirected || a.Commands[w.By].Guarded)
	})
}

// Family returns one name for all the tools that edit a file, and any other tool's own.
func Family(tool string) string {
	switch tool {
	case "Edit", "MultiEdit", "NotebookEdit":
		return "Write"
	case "Task":
		return "Agent"
	}
	return tool
}

// Writers lists, as globs, the tools that Of can find to write a file.
func Writers() []string {
	return []string{"Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "PowerShell", "Monitor", "mcp__*"}
}
