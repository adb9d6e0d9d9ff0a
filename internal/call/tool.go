package call

import (
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// Kind is what a tool is for.
type Kind int

// The kinds of tool.
const (
	Other      Kind = iota
	Reader          // prints a file
	Searcher        // looks for a text in files
	Lister          // looks for files by name
	Writer          // writes a whole file
	Editor          // changes a part of a file
	Copier          // copies or moves a file
	Shell           // runs a POSIX command
	PowerShell      // runs a PowerShell command
	Spawner         // starts a subagent
	Loader          // loads a skill
	Fetcher         // gets a web page
	Question        // asks the person, and waits
	Aside           // keeps the agent's own notes, or finds a tool
	Answer          // gives a job's result in the form that was asked for, which ends the run
	Plan            // shows the person a plan, and waits
)

// tools has the CLI's own tools. Task and SlashCommand are the names of Agent and Skill in 2.0.
var tools = map[string]Kind{
	"Read": Reader, "Grep": Searcher, "Glob": Lister, "LS": Lister,
	"Write": Writer, "Edit": Editor, "MultiEdit": Editor, "NotebookEdit": Editor,
	"Bash": Shell, "Monitor": Shell, "PowerShell": PowerShell,
	"Agent": Spawner, "Task": Spawner, "Skill": Loader, "SlashCommand": Loader,
	"WebFetch": Fetcher, "AskUserQuestion": Question, "ExitPlanMode": Plan,
	"TodoWrite": Aside, "TaskCreate": Aside, "TaskUpdate": Aside, "TaskList": Aside, "TaskGet": Aside, "TaskOutput": Aside,
	"BashOutput": Aside, "ToolSearch": Aside, "StructuredOutput": Answer,
}

// mcpTools has the file tools of MCP servers, which are known by their names.
var mcpTools = []struct {
	kind Kind
	name func() *regexp.Regexp
}{
	{Reader, lazy.Regexp(`^(\w+_)?((read|view|cat)_(\w+_)?files?|get_file_(contents?|text\w*)|read)$`)},
	{Writer, lazy.Regexp(`^(\w+_)?((write|create|save)_(\w+_)?file|write)$`)},
	{Editor, lazy.Regexp(`^(\w+_)?((edit|append|patch)_(\w+_)?file|edit(_block)?|(str_)?replace(_\w+)?|insert_(at|after|before)_\w+)$`)},
	{Copier, lazy.Regexp(`^(move|copy)_file$`)},
}

// KindOf returns what a tool is for.
func KindOf(tool string) Kind {
	if !IsMCP(tool) {
		return tools[tool]
	}
	for _, known := range mcpTools {
		if known.name().MatchString(BareTool(tool)) {
			return known.kind
		}
	}
	return Other
}

var (
	keepingTool = lazy.Regexp(`(?i)(^|[_-])(save|add|store|create|register|remember|set|update|explain|validate|suggest|search)([_-]|$)`)
	runningTool = lazy.Regexp(`(?i)run|exec|shell|bash|terminal|process|session|task|job`)
)

// onlyKeeps reports whether the name of a tool says that it keeps or studies a command, and does not run it.
// Any other tool that is given a command is taken to run it.
func onlyKeeps(tool string) bool {
	return keepingTool().MatchString(BareTool(tool)) && !runningTool().MatchString(BareTool(tool))
}

// Writes reports whether such a tool writes the file that its input names.
func (k Kind) Writes() bool { return k == Writer || k == Editor }

// Waits reports whether such a tool waits for a person.
func (k Kind) Waits() bool { return k == Question || k == Plan }

// Tools lists the CLI's own tools of some kinds, sorted.
func Tools(kinds ...Kind) (names []string) {
	for name, kind := range tools {
		if slices.Contains(kinds, kind) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Runners lists, as globs, the tools that can run a command.
func Runners() []string { return append(Tools(Shell, PowerShell), "mcp__*") }

// Writers lists, as globs, the tools that can write a file.
func Writers() []string { return append(Tools(Writer, Editor), Runners()...) }

// Family returns one name for the CLI's tools that write a file, one for those that start
// a subagent, and any other tool's own name.
func Family(tool string) string {
	switch kind := tools[tool]; {
	case kind.Writes():
		return "Write"
	case kind == Spawner:
		return "Agent"
	}
	return tool
}

// IsMCP reports whether a tool is an MCP server's.
func IsMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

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
