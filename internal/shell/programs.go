package shell

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"bro-audit/internal/shell/snippet"
)

//go:embed programs.toml
var programsTOML []byte

// role is a list of programs.toml. The zero value is that of a program that is in none.
type role string

const (
	wrapper     role = "wrappers"
	remote      role = "remotes"
	posixShell  role = "shells"
	interpreter role = "interpreters"
	database    role = "databases"
	client      role = "clients"
	printer     role = "printers"
	sink        role = "sinks"
	talker      role = "talkers"
	viewer      role = "viewers"
	tool        role = "tools"
	writer      role = "writers"
	fetcher     role = "fetchers"
	editor      role = "editors"
	formatter   role = "formatters"
	patcher     role = "patchers"
	copier      role = "copiers"
	linker      role = "linkers"
	mover       role = "movers"
	remover     role = "removers"
	owner       role = "owners"
	archiver    role = "archivers"
	commander   role = "commanders"
	agent       role = "agents"
)

// program is an entry of programs.toml, which explains the fields.
type program struct {
	Names []string

	Valued, Same, Text, Chdir, Dry string
	Long, Joins                    bool
	Skip                           int

	Verbs                         bool
	Kinds                         string
	Groups, Looks, Plain, Recipes string

	Works, Method, Lists string

	Language                         snippet.Language
	InPlace                          string `toml:"in_place"`
	Script, Quiet, Needs             string
	Appends, Output, Input           string
	Recursive, Nameless, Only, Files string
	Hooks                            string
	Tests                            bool

	role role
}

// programs has the entries by their whole names. That of an unknown program is under "".
var programs = sync.OnceValue(func() map[string]*program {
	var lists map[role][]program
	if err := toml.Unmarshal(programsTOML, &lists); err != nil {
		panic(err) // The file is compiled in.
	}
	byName := map[string]*program{"": {}}
	for role, list := range lists {
		for _, entry := range list {
			entry.role = role
			for _, name := range entry.Names {
				byName[name] = new(entry)
				if parent, _, found := strings.Cut(name, " "); found && byName[parent] == nil {
					byName[parent] = &program{}
				}
			}
		}
	}
	return byName
})

// usage is a command line whose program and subcommands have been looked up.
type usage struct {
	*program          // the last entry on the way to the subcommand
	role     role     // of the subcommand itself, which need not have an entry
	name     string   // the program and its subcommands, between spaces
	globals  []option // the options that stand before a subcommand
	dirs     []string // the folders that those options name to run in
	args     []string // the words after the last subcommand
}

// lookUp returns what is known of the command that words spell. There must be at least one.
func lookUp(words []string) usage {
	name := programName(words[0])
	entry := programs()[name]
	if entry == nil {
		name = strings.TrimRight(name, "0123456789.") // as in python3.12
		entry = programs()[name]
	}
	if entry == nil {
		return usage{program: programs()[""], name: programName(words[0]), args: words[1:]}
	}
	use := usage{program: entry, role: entry.role, name: name, args: words[1:]}
	for hasVerbs := entry.Verbs; ; {
		next, found := use.subcommand(hasVerbs)
		if !found {
			return use
		}
		isGroup := use.name == name && (use.Groups == "*" || listed(use.Groups, next.verb()))
		hasVerbs = isGroup || next.program != use.program && next.Verbs
		use = next
	}
}

// subcommand goes on to the next subcommand. Without verbs, only a word that has an entry of its own is one.
func (u usage) subcommand(hasVerbs bool) (next usage, found bool) {
	before := arguments{operands: u.args}
	if hasVerbs {
		before = u.parseLeading(u.args)
	}
	if len(before.operands) == 0 || !isVerb(before.operands[0]) {
		return u, false
	}
	verb := before.operands[0]
	if entry := programs()[u.name+" "+verb]; entry != nil {
		next = usage{program: entry, role: entry.role}
	} else if hasVerbs && (u.knows(verb) || !u.mayLackValue(before.options)) {
		next = usage{program: u.program, role: u.roleOf(verb)}
	} else {
		return u, false
	}
	next.name = u.name + " " + verb
	next.globals = append(u.globals, before.options...)
	next.dirs = append(u.dirs, before.values(u.Chdir)...)
	next.args = before.operands[1:]
	return next, true
}

// knows reports whether a subcommand that has no entry is in one of the program's lists.
func (p *program) knows(verb string) bool {
	return listed(p.Looks, verb) || listed(p.Plain, verb) || listed(p.Groups, verb)
}

// mayLackValue reports whether the last of some options is unknown, so that the next word may be its value.
func (p *program) mayLackValue(options []option) bool {
	return len(options) > 0 && options[len(options)-1].value == ""
}

// verb returns the last subcommand, or "".
func (u usage) verb() string {
	if space := strings.LastIndexByte(u.name, ' '); space >= 0 {
		return u.name[space+1:]
	}
	return ""
}

// roleOf returns the role of a subcommand that has no entry.
func (p *program) roleOf(verb string) role {
	if p.Groups == "*" { // A cloud's verbs name their objects, as describe-instances does.
		verb, _, _ = strings.Cut(verb, "-")
	}
	switch {
	case listed(p.Looks, verb):
		return viewer
	case p.Plain == "*" || listed(p.Plain, verb):
		return tool
	}
	return commander
}

// isVerb reports whether a word can be a subcommand, unlike a path, an option or a setting.
func isVerb(word string) bool {
	const longest = 40
	return word != "" && len(word) <= longest && word[0] != '-' && !strings.ContainsAny(word, "/=$ \t\n")
}

func programName(word string) string {
	base := word[strings.LastIndexAny(word, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(base), ".exe")
}

// parse splits the words after the last subcommand.
func (u usage) parse() arguments {
	switch u.role {
	case wrapper, remote, posixShell, interpreter, talker: // What follows their first operand is not theirs.
		return u.parseLeading(u.args)
	default:
		return u.split(u.args, false)
	}
}

// isDryRun reports whether the options make a command say what it would do, and do nothing.
func (u usage) isDryRun(args arguments) bool {
	if u.role == talker || u.name == "git apply" && args.has("apply") {
		return false
	}
	isDry := func(o option) bool {
		return listed(u.Dry, o.name) || listed("dry-run dryrun", o.name) && !listed("none false", o.value)
	}
	return slices.ContainsFunc(args.options, isDry) || u.role == commander && slices.ContainsFunc(u.globals, isDry)
}

// asksForHelp reports whether a command only asks a program how it is used.
func (u usage) asksForHelp(args arguments) bool {
	// After a subcommand, -h can also name a host, but then it is not the last word.
	endsInH := u.role == tool && u.verb() != "" && len(u.args) > 0 && u.args[len(u.args)-1] == "-h"
	return u.role != talker && args.has("help") || endsInH
}

// asksForVersion reports whether a command only asks a program for its version.
func (u usage) asksForVersion(args arguments) bool {
	return u.role != talker && len(u.args) == 1 && args.has("version")
}

// wrapped returns the command that a wrapper runs, and the variables that it sets for that.
func (u usage) wrapped(args arguments) (settings, words []string) {
	if args.has(u.Quiet) {
		return nil, nil
	}
	words = args.operands[min(u.Skip, len(args.operands)):]
	if u.Script != "" && u.Skip > 0 { // The option may follow the operand, as in flock FILE -c COMMAND.
		args.options = slices.Concat(args.options, u.parseLeading(words).options)
	}
	if scripts := args.values(u.Script); len(scripts) > 0 {
		return nil, []string{"sh", "-c", scripts[0]}
	}
	if dashes := slices.Index(words, "--"); dashes >= 0 && strings.HasPrefix(u.name, "mise ") {
		words = words[dashes+1:] // The versions of tools come first.
	}
	if u.name == "uv run" && len(words) > 0 && words[0] == "-" { // It runs its input as Python.
		return nil, append([]string{"python"}, words...)
	}
	first := slices.IndexFunc(words, func(word string) bool { return !isSetting(word) })
	if first < 0 {
		return nil, nil
	}
	return words[:first], words[first:]
}

func isSetting(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && !strings.ContainsAny(name, " /")
}

// remoteCommand returns where a remote launcher runs its command, and that command.
func (u usage) remoteCommand(args arguments) (where string, words []string) {
	if len(args.operands) == 0 {
		return "", nil
	}
	words = u.parseLeading(args.operands[1:]).operands
	if u.name == "ssh" && len(words) > 0 { // It gives its words to a shell.
		words = []string{"sh", "-c", strings.Join(words, " ")}
	}
	return args.operands[0], words
}

// unwrapped returns the command that some wrappers run.
func unwrapped(words []string) []string {
	for len(words) > 0 {
		use := lookUp(words)
		if use.role != wrapper {
			break
		}
		_, words = use.wrapped(use.parse())
	}
	return words
}

// RunsScripts reports whether a program is a shell or an interpreter.
func RunsScripts(name string) bool {
	use := lookUp([]string{name})
	return use.role == posixShell || use.role == interpreter
}

// WithoutGlobalOptions drops the options that stand before a program's subcommand, as in git -C dir push.
func WithoutGlobalOptions(words []string) []string {
	if len(words) < 2 || !strings.HasPrefix(words[1], "-") {
		return words
	}
	if use := lookUp(words[:1]); use.Verbs {
		return append(words[:1:1], use.parseLeading(words[1:]).operands...)
	}
	return words
}

// InOneSpelling is WithoutGlobalOptions, and also spells the objects of kubectl and its like in one way:
// po web, pods web and pod/web are all pod web.
func InOneSpelling(words []string) []string {
	words = WithoutGlobalOptions(words)
	if len(words) < 3 {
		return words
	}
	use := lookUp(words[:1])
	if use.Kinds == "" {
		return words
	}
	return slices.Concat(words[:2], use.spellOutKind(words[2:]))
}

// TakesSubcommand reports whether a program's first operand may be a subcommand. That of rm is not.
func TakesSubcommand(name string) bool {
	use := lookUp([]string{name})
	return use.role == "" || use.role == commander || use.role == agent
}

// IsAgent reports whether a command starts a coding agent.
func IsAgent(words []string) bool { return lookUp(words).role == agent }

// IsFileTool reports whether all that a command does is in a Script's reads, writes and removals.
func IsFileTool(words []string) bool {
	fileRoles := []role{printer, sink, writer, editor, patcher, copier, linker, mover, remover, database, posixShell}
	return slices.Contains(fileRoles, lookUp(words).role)
}

// IsPowerful reports whether a command is not known to only look.
func IsPowerful(words []string) bool { return !Command{Words: words}.OnlyLooks() }

// IsNarrow reports whether a command without wrappers has a subcommand that is known to only look.
func IsNarrow(wrappers, words []string, subcommands int) bool {
	return len(wrappers) == 0 && subcommands > 0 && !IsPowerful(words)
}
