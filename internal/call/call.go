// Package call says what a tool call does: which files it reads and writes,
// which skill it loads, and which commands it runs.
package call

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

// Call is what one call does.
type Call struct {
	shell.Script
	Tool    string
	Skill   string
	IsShell bool
	stored  *facts.Call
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

// Of analyses stored. env gives the shell's variables, and may be nil.
func Of(stored *facts.Call, env func(string) string) *Call {
	c := &Call{Tool: stored.Tool, stored: stored}
	switch mayBeMCPFile := mayBeMCPFileTool(stored.Tool); {
	case stored.Tool == "Skill" || stored.Tool == "SlashCommand": // 2.0 called the skill a command
		c.Skill, _, _ = strings.Cut(strings.TrimPrefix(c.Input("skill")+c.Input("command"), "/"), " ")
	case stored.Tool == "PowerShell":
		c.Script, c.IsShell = shell.AnalyzePowerShell(stored.Command, stored.Cwd, env), true
	case stored.Tool == "Grep" && c.Input("output_mode") == "content":
		c.Reads = []shell.Read{{Path: shell.Resolve(stored.Cwd, stored.Path), Search: true, Only: c.Input("glob")}}
	case stored.Tool == "Read" || mayBeMCPFile && mcpReader().MatchString(stored.Tool) || stored.Path != "" && stored.Command == "view":
		for _, file := range c.files() {
			c.Reads = append(c.Reads, shell.Read{Path: file})
		}
	case Family(stored.Tool) == "Write" || mayBeMCPFile && mcpWriter().MatchString(stored.Tool):
		for _, file := range c.files() {
			c.Writes = append(c.Writes, shell.Write{Path: file})
		}
	case mayBeMCPFile && (strings.HasSuffix(stored.Tool, "__move_file") || strings.HasSuffix(stored.Tool, "__copy_file")) && c.Input("destination") != "":
		c.Writes = []shell.Write{{Path: shell.Resolve(stored.Cwd, c.Input("destination")), From: shell.Resolve(stored.Cwd, c.Input("source"))}}
	case stored.Tool == "Bash" || c.Input("command") != "": // Monitor, and the shells of MCP servers
		c.Script, c.IsShell = shell.Analyze(c.Input("command"), stored.Cwd, env), true
	}
	return c
}

// files returns the files that the input of a file tool names.
func (c *Call) files() (files []string) {
	if c.stored.Path != "" {
		files = append(files, c.stored.Path)
	} else if relative := c.Input("relative_path"); relative != "" {
		files = append(files, relative)
	} else {
		_ = json.Unmarshal([]byte(c.Input("paths")), &files) // what cannot be read names nothing
	}
	for i, file := range files {
		files[i] = shell.Resolve(c.stored.Cwd, file)
	}
	return files
}

// Input returns one of the call's short inputs, or "".
func (c *Call) Input(name string) string {
	switch name {
	case "file_path", "notebook_path", "path":
		return shell.Resolve("", c.stored.Path)
	case "command":
		if c.stored.Command != "" {
			return c.stored.Command
		}
	}
	if !strings.Contains(c.stored.Args, name) {
		return ""
	}
	value, s := "", jsonscan.New([]byte(c.stored.Args))
	for key := range s.Members() {
		if key == name {
			value = s.Raw().Scalar()
		}
	}
	return value
}

// InputNames lists the call's short inputs, other than its path and its command.
func (c *Call) InputNames() []string {
	s := jsonscan.New([]byte(c.stored.Args))
	return slices.Compact(slices.Sorted(s.Members()))
}

var complaint = lazy.Regexp(`(?i)no such file|permission denied|read-only|cannot|not a directory|not permitted`)

// Written returns the writes that took place although the command ended in an error, of
// which output is the start. The error is put down to the last program that can have one.
func (c *Call) Written(output string) []shell.Write {
	culprit := len(c.Commands) - 1
	for culprit >= 0 && slices.Contains([]string{"echo", "printf", "true", "pwd", ":"}, c.Commands[culprit].Words[0]) {
		culprit--
	}
	if culprit < 0 && len(c.Writes) == 1 { // only its redirection can have failed
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Writes), func(w shell.Write) bool {
		for line := range strings.Lines(output) {
			if strings.Contains(line, path.Base(w.Path)) && complaint().MatchString(line) {
				return true
			}
		}
		return w.By >= culprit && (!w.Redirected || c.Commands[w.By].Guarded)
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

// BareTool returns a tool's name without its MCP server.
func BareTool(tool string) string {
	if i := strings.LastIndex(tool, "__"); i >= 0 && i+2 < len(tool) {
		return tool[i+2:]
	}
	return tool
}

var toolName = lazy.Regexp(`^[\w.-]+$`)

// PublicName returns a tool's name, or a stand-in for what is no name.
func PublicName(name string) string {
	if len(name) > 128 || !toolName().MatchString(name) {
		return "unknown-tool"
	}
	return name
}
