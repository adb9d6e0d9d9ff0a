package advice

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed known.toml
var knownTOML string

// knowledge is known.toml, which explains the fields.
type knowledge struct {
	Runners, Scripts, Filters, Environment  []string
	Consoles, Forcing, Credentials, Running wordList
	ConsolePrograms                         []string          `toml:"console_programs"`
	InputFrom                               map[string]string `toml:"input_from"`
	SelfStarting                            []string          `toml:"self_starting"`
	InterpreterOptions                      []string          `toml:"interpreter_options"`
	InterpreterActions                      []string          `toml:"interpreter_actions"`
	Guarded, Samples                        []string
	SettingsFolders                         []string `toml:"settings_folders"`
	SystemFolders                           []string `toml:"system_folders"`
	Same                                    map[string]string
	Narrow                                  []struct{ Commands, Except []string }

	except map[string][]string // by narrow command
}

var known = sync.OnceValue(func() *knowledge {
	k := &knowledge{except: map[string][]string{}}
	if err := toml.NewDecoder(strings.NewReader(knownTOML)).DisallowUnknownFields().Decode(k); err != nil {
		panic(err) // The file is compiled in.
	}
	for _, group := range k.Narrow {
		for _, command := range group.Commands {
			k.except[command] = group.Except
		}
	}
	return k
})

// wordList has single words, and pairs of a program and one of its arguments.
type wordList []string

// hits reports whether words has one of the single words, or both words of a pair.
func (l wordList) hits(words []string) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		program, argument, isPair := strings.Cut(entry, " ")
		return slices.Contains(words, program) && (!isPair || slices.Contains(words, argument))
	})
}

// family is the start of a command that is known to be narrow, such as "npx jest" or "git push".
type family struct {
	words  []string
	except []string // the options that would force something, or run any program
}

// familyOf returns the narrow command that the words of a typed command start with. It has no words if there is none.
func familyOf(words []string) family {
	const longestRunner, longestCommand = 4, 3
	for start := range min(len(words), longestRunner+1) {
		if start > 0 && !slices.Contains(known().Runners, strings.Join(words[:start], " ")) {
			continue
		}
		for end := min(len(words), start+longestCommand); end > start; end-- {
			if except, ok := narrow(words[start:end]); ok {
				return family{words[:end], except}
			}
		}
	}
	return family{}
}

// narrow looks up a program and its subcommands.
func narrow(words []string) (except []string, ok bool) {
	last := len(words) - 1
	script, _, _ := strings.Cut(words[last], ":")
	if slices.Contains(known().Scripts, script) {
		if except, ok := known().except[strings.Join(words[:last], " ")+" SCRIPT"]; ok {
			return except, true
		}
	}
	except, ok = known().except[strings.Join(words, " ")]
	return except, ok && words[last] != "SCRIPT"
}

func (f family) isNarrow() bool { return len(f.words) > 0 }

func (f family) String() string { return strings.Join(f.words, " ") }
