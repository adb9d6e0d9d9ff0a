// Package action says what a tool call does: which files it reads and writes,
// which skill it loads, and which commands it runs.
package action

import (
	"encoding/json"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/shell"
)

// Action is what one call does.
type Action struct {
	shell.Script
	Tool  string
	Skill string
	call  *facts.Call
	args  map[string]json.RawMessage // decoded when first asked for
}

// Of analyses c. env gives the shell's variables, and may be nil.
func Of(c *facts.Call, env func(string) string) *Action {
	a := &Action{Tool: c.Tool, call: c}
	switch {
	case c.Tool == "Bash":
		a.Script = shell.Analyze(c.Command, c.Cwd, env)
	case c.Tool == "PowerShell": // near enough for commands that print or write a file
		a.Script = shell.Analyze(strings.ReplaceAll(c.Command, `\`, "/"), c.Cwd, env)
	case c.Tool == "Skill":
		a.Skill = strings.TrimPrefix(a.Input("skill")+a.Input("command"), "/") // 2.0 called it command
	case c.Tool == "Grep" && a.Input("output_mode") == "content":
		a.Reads = []shell.Read{{Path: shell.Resolve(c.Cwd, c.Path), Search: true, Only: a.Input("glob")}}
	case c.Path == "":
	case c.Tool == "Read" || strings.HasSuffix(c.Tool, "__read_file") || strings.HasSuffix(c.Tool, "__read_text_file"):
		a.Reads = []shell.Read{{Path: shell.Resolve(c.Cwd, c.Path)}}
	case Family(c.Tool) == "Write" || strings.HasSuffix(c.Tool, "__write_file") || strings.HasSuffix(c.Tool, "__edit_file"):
		a.Writes = []shell.Write{{Path: shell.Resolve(c.Cwd, c.Path)}}
	}
	return a
}

// Input returns one of the call's short scalar inputs, or "".
func (a *Action) Input(name string) string {
	switch name {
	case "file_path", "notebook_path", "path":
		return shell.Resolve("", a.call.Path)
	case "command":
		if a.call.Command != "" {
			return a.call.Command
		}
	}
	if a.args == nil && a.call.Args != "" {
		_ = json.Unmarshal([]byte(a.call.Args), &a.args) // what cannot be read matches nothing
	}
	value := string(a.args[name])
	_ = json.Unmarshal(a.args[name], &value) // a number or a boolean stays as it is written
	return value
}

// Family returns one name for all the tools that edit a file, and any other tool's own.
func Family(tool string) string {
	switch tool {
	case "Edit", "MultiEdit", "NotebookEdit":
		return "Write"
	}
	return tool
}

// Writers lists, as globs, the tools that Of can find to write a file.
func Writers() []string {
	return []string{"Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "PowerShell", "*__write_file", "*__edit_file"}
}
