package shell

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed programs.toml
var programsTOML []byte

// role is a list of programs.toml.
type role string

const (
	wrapper     role = "wrappers"
	posixShell  role = "shells"
	interpreter role = "interpreters"
	database    role = "databases"
	printer     role = "printers"
	sink        role = "sinks"
	writer      role = "writers"
	copier      role = "copiers"
	mover       role = "movers"
	remover     role = "removers"
	commander   role = "commanders"
)

// program is an entry of programs.toml, which explains the fields.
type program struct {
	Names                        []string
	Valued, Script, Quiet, Needs string
	InPlace                      string `toml:"in_place"`
	Output, Recursive, Only      string
	Chdir                        string
	Skip                         int
	Powerful                     bool

	role        role
	subcommands map[string]*program // those that are entries of their own
}

var programs = sync.OnceValue(func() map[string]*program {
	var lists map[role][]program
	if err := toml.Unmarshal(programsTOML, &lists); err != nil {
		panic(err) // the file is compiled in
	}
	byName := map[string]*program{"": {}}
	for role, list := range lists {
		for _, p := range list {
			for _, fullName := range p.Names {
				name, subcommand, _ := strings.Cut(fullName, " ")
				if byName[name] == nil {
					byName[name] = &program{subcommands: map[string]*program{}}
				}
				entry := byName[name]
				if subcommand != "" {
					entry = new(program)
					byName[name].subcommands[subcommand] = entry
				}
				p.role, p.subcommands = role, entry.subcommands
				*entry = p
			}
		}
	}
	return byName
})

// lookUp returns what is known of the program that words start with, and its arguments.
func lookUp(words []string) (p *program, args []string) {
	const longestSubcommand = 16
	name := programName(words[0])
	if p = programs()[name]; p == nil {
		p = cmp.Or(programs()[strings.TrimRightFunc(name, isOfVersion)], programs()[""])
	} else if len(words) > 1 && len(words[1]) <= longestSubcommand && p.subcommands[words[1]] != nil {
		return p.subcommands[words[1]], words[2:]
	}
	return p, words[1:]
}

// isOfVersion fits the end of python3.12.
func isOfVersion(r rune) bool { return r == '.' || r >= '0' && r <= '9' }

func programName(word string) string {
	start := len(word)
	for start > 0 && word[start-1] != '/' && word[start-1] != '\\' {
		start--
	}
	return strings.TrimSuffix(strings.ToLower(word[start:]), ".exe")
}

// IsPowerful reports whether the program that words start with can be made to run,
// delete or send anything.
func IsPowerful(words []string) bool {
	p, _ := lookUp(WithoutGlobalOptions(words))
	return p.Powerful || p.role == posixShell || p.role == interpreter
}

// IsNarrow reports whether a command stays one kind of thing whatever follows its
// wrappers, its program and so many subcommands.
func IsNarrow(wrappers, words []string, subcommands int) bool {
	p, _ := lookUp(words)
	return !IsPowerful(words) && (p.role == "" || p.role == commander && subcommands > 0) && (len(wrappers) == 0 || !IsPowerful(wrappers))
}

// RunsScripts reports whether a program is a shell or an interpreter.
func RunsScripts(name string) bool {
	p, _ := lookUp([]string{name})
	return p.role == posixShell || p.role == interpreter
}

// unwrapped returns the command that some wrappers run.
func unwrapped(words []string) []string {
	for len(words) > 0 {
		p, args := lookUp(words)
		if p.role != wrapper {
			break
		}
		_, words = p.wrapped(parse(args, p.Valued, true))
	}
	return words
}

// wrapped returns the command that a wrapper runs, and the variables that it sets for that.
func (p *program) wrapped(a arguments) (settings, words []string) {
	if a.has(p.Quiet) {
		return nil, nil
	}
	words = a.operands[min(p.Skip, len(a.operands)):]
	first := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") || strings.Contains(word, " ") })
	if first < 0 {
		return nil, nil
	}
	return words[:first], words[first:]
}

// WithoutGlobalOptions drops the options that stand before a program's subcommand, as in git -C dir push.
func WithoutGlobalOptions(words []string) []string {
	if len(words) < 2 || !strings.HasPrefix(words[1], "-") {
		return words
	}
	if p, args := lookUp(words); p.role == commander {
		return append(words[:1:1], parse(args, p.Valued, true).operands...)
	}
	return words
}

// TakesSubcommand reports whether a program's first operand may be a subcommand. That of rm is not.
func TakesSubcommand(name string) bool {
	p, _ := lookUp([]string{name})
	return p.role == "" || p.role == commander
}

// IsFileTool reports whether all that the program which words start with does is in a Script's reads, writes and removals.
func IsFileTool(words []string) bool {
	p, _ := lookUp(words)
	return slices.Contains([]role{printer, sink, copier, mover, remover, database, posixShell}, p.role) || p.role == writer && p.Output == ""
}
