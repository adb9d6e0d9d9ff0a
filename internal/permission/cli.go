package permission

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"bro-audit/internal/shell"
)

//go:embed cli.toml
var cliTOML string

// lists is cli.toml, which explains each of its keys.
type lists struct {
	Tools             map[toolKind][]string
	Renamed           map[string]string
	MainInputs        []string `toml:"main_inputs"`
	ApprovedHosts     []string `toml:"approved_hosts"`
	HarmlessVariables []string `toml:"harmless_variables"`
	Evaluators        []string
	CodeRunners       []string `toml:"code_runners"`
	ReadOnlyCommands  []string `toml:"read_only_commands"`
	XargsTargets      []string `toml:"xargs_targets"`
	Settings          []setting
	WideRunners       []string `toml:"wide_runners"`
	Protected         struct{ Folders, Files []string }
	Own               struct{ Read, Written []string }
	Wrappers          map[string]wrapper
	Groups            []program `toml:"program"`

	Programs map[string]program  `toml:"-"` // by each of their names
	kinds    map[string]toolKind // by tool
}

type wrapper struct {
	Harmless   bool
	Arguments  pattern
	Strict     bool
	ReadOnly   bool `toml:"read_only"`
	ShowsFiles bool `toml:"shows_files"`
	Valued     []string
	Inert      []string
	Operands   int
}

type program struct {
	Names []string

	ReadOnly bool `toml:"read_only"`
	Accepted bool
	Globs    bool
	Operands pattern
	Lists    []string
	Unsafe   []string
	Unusual  pattern

	Files      string
	FilesFirst bool `toml:"files_first"`
	ReadsHere  bool `toml:"reads_here"`
	Script     []string
	Valued     []string

	Flagless    bool
	Exact       []string
	AlwaysExact bool `toml:"always_exact"`

	Prints, Copies, Moves, Removes bool
	ChangesFolder                  bool `toml:"changes_folder"`
}

// pattern is a regular expression in cli.toml. One that is left out matches nothing.
type pattern struct{ expression *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.expression, err = regexp.Compile(string(text))
	return err
}

func (p pattern) isGiven() bool { return p.expression != nil }

func (p pattern) matches(text string) bool { return p.isGiven() && p.expression.MatchString(text) }

const writesFiles = "written"

type toolKind string

const (
	unknownTool     toolKind = ""
	shellTool       toolKind = "shell"
	opaqueShellTool toolKind = "opaque_shell"
	readTool        toolKind = "read"
	editTool        toolKind = "edit"
	fetchTool       toolKind = "fetch"
	agentTool       toolKind = "agent"
	skillTool       toolKind = "skill"
	freeTool        toolKind = "free"
	askTool         toolKind = "ask"
	personTool      toolKind = "person"
	mcpTool         toolKind = "mcp"
)

var cli = sync.OnceValue(func() *lists {
	l := &lists{Programs: map[string]program{}, kinds: map[string]toolKind{}}
	if err := toml.NewDecoder(strings.NewReader(cliTOML)).DisallowUnknownFields().Decode(l); err != nil {
		panic(err) // the file is part of the program
	}
	for _, group := range l.Groups {
		for _, name := range group.Names {
			l.Programs[name] = group
		}
	}
	for kind, tools := range l.Tools {
		for _, tool := range tools {
			l.kinds[tool] = kind
		}
	}
	return l
})

func kindOf(tool string) toolKind {
	if strings.HasPrefix(tool, "mcp__") {
		return mcpTool
	}
	return cli().kinds[tool]
}

// Tools returns the names of the CLI's own tools, past and present.
func Tools() []string {
	return slices.Concat(slices.Sorted(maps.Keys(cli().kinds)), slices.Sorted(maps.Keys(cli().Renamed)))
}

// ToolLike returns the tool whose name differs from name only in case, or "".
func ToolLike(name string) string {
	for _, tool := range Tools() {
		if strings.EqualFold(tool, name) {
			return tool
		}
	}
	return ""
}

// programOf returns the entry for a command, and how many of its words name it, as in "git stash list".
func programOf(words []shell.TypedWord) (p program, length int) {
	for length = min(len(words), 3); length > 1; length-- {
		if p, ok := cli().Programs[strings.Join(values(words[:length]), " ")]; ok {
			return p, length
		}
	}
	return cli().Programs[words[0].Value], 1
}

// needsExactRule reports whether only a rule without wildcards can allow a command.
func (p program) needsExactRule(words []shell.TypedWord) bool {
	hasGlob := slices.ContainsFunc(words, func(w shell.TypedWord) bool { return w.Glob })
	return p.AlwaysExact || hasFlag(words, p.Exact) || len(p.Exact) > 0 && hasGlob // a file's name could be such a flag
}
