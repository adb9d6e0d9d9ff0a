package policy

import (
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
)

// Equivalent names calls that have the same effect by different means.
type Equivalent struct {
	Name  string        `toml:"name"`
	Calls []CallPattern `toml:"calls,inline"`
}

// Words tell which part of a compound command matters, and what a refusal can call a program or a tool.
type Words struct {
	Incidental List            `toml:"incidental,omitempty"` // programs that only accompany another
	Looking    List            `toml:"looking,omitempty"`    // subcommands that look, or prepare
	Changing   List            `toml:"changing,omitempty"`   // subcommands that change something
	Groups     List            `toml:"groups,omitempty"`     // a program and a subcommand that has its own
	ReadOnly   List            `toml:"read_only,omitempty"`  // has no effect, and is accepted because pinned policies have it
	Local      List            `toml:"local,omitempty"`      // programs that work on the folder that they run in
	Synonyms   map[string]List `toml:"synonyms,omitempty"`   // by program or tool
}

// with returns w with the words of another policy added.
func (w Words) with(more Words) Words {
	synonyms := map[string]List{}
	maps.Copy(synonyms, w.Synonyms)
	for name, others := range more.Synonyms {
		synonyms[name] = union(synonyms[name], others)
	}
	return Words{
		Incidental: union(w.Incidental, more.Incidental), Looking: union(w.Looking, more.Looking),
		Changing: union(w.Changing, more.Changing), Groups: union(w.Groups, more.Groups),
		ReadOnly: union(w.ReadOnly, more.ReadOnly), Local: union(w.Local, more.Local), Synonyms: synonyms,
	}
}

// Vocabulary returns what p says of programs and tools.
func (p *Policy) Vocabulary() call.Vocabulary {
	w := p.Words
	return call.Vocabulary{
		Equivalent: p.equivalent, IsIncidental: w.Incidental.Has, IsLooking: w.Looking.Has, IsChanging: w.Changing.Has,
		IsGroup: w.Groups.Has, IsLocal: w.Local.Has,
	}
}

// equivalent returns the entry that a call fits, or one of its commands if that is not nil.
func (p *Policy) equivalent(c *call.Call, command *shell.Command) (call.Equivalence, bool) {
	for _, e := range p.Equivalents {
		for i := range e.Calls {
			switch pattern := &e.Calls[i]; {
			case command == nil && len(pattern.Command) == 0 && pattern.matches(c):
				return call.Equivalence{Name: e.Name}, true
			case command != nil && len(pattern.Command) > 0 && pattern.matchesCommand(*command):
				fitting := slices.IndexFunc(pattern.commands, func(start []string) bool { return runs([][]string{start}, command.Words) })
				words := shell.WithoutGlobalOptions(command.Words)
				words = words[:min(len(words), len(pattern.commands[fitting]))]
				return call.Equivalence{Name: e.Name, Form: strings.Join(pattern.commands[0][1:], " "), Words: words}, true
			}
		}
	}
	return call.Equivalence{}, false
}
