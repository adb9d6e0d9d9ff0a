package policy

import (
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
)

// List is a list of strings, which a policy may also write as a single one.
type List []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *List) UnmarshalText(text []byte) error {
	*l = List{string(text)}
	return nil
}

// Has reports whether s fits any of the wildcard patterns in l.
func (l List) Has(s string) bool {
	for _, pattern := range l {
		if wildcard(pattern, s) {
			return true
		}
	}
	return false
}

// allows is Has for a condition that may be left out.
func (l List) allows(s string) bool { return len(l) == 0 || l.Has(s) }

// wildcard matches s against a pattern in which * stands for any text.
func wildcard(pattern, s string) bool {
	head, pattern, starred := strings.Cut(pattern, "*")
	if !starred {
		return s == head
	}
	s, ok := strings.CutPrefix(s, head)
	for ok {
		var piece string
		piece, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(s, piece)
		}
		_, s, ok = strings.Cut(s, piece)
	}
	return false
}

// pattern is a regular expression that is compiled when it is first used. The hook uses few of a policy's.
type pattern func() *regexp.Regexp

func (p pattern) matches(s string) bool { return p().MatchString(s) }

// CallPattern describes calls. All that it gives must hold.
type CallPattern struct {
	Tool    List            `toml:"tool,omitempty"`
	Input   map[string]List `toml:"input,omitempty,inline"`
	Command List            `toml:"command,omitempty"`
	Args    List            `toml:"args,omitempty"`
	Without List            `toml:"without,omitempty"` // arguments that it must not have

	args     []pattern
	commands [][]string // Command, split
}

// Matches reports whether a fits any of the patterns.
func Matches(patterns []CallPattern, a *call.Call) bool {
	return slices.ContainsFunc(patterns, func(p CallPattern) bool { return p.matches(a) })
}

func (p *CallPattern) matches(a *call.Call) bool {
	if !p.Tool.allows(a.Tool) {
		return false
	}
	for name, values := range p.Input {
		if !values.Has(a.Input(name)) {
			return false
		}
	}
	return len(p.Command)+len(p.args) == 0 || slices.ContainsFunc(a.Commands, p.matchesCommand)
}

func splitCommands(patterns List) (commands [][]string) {
	for _, pattern := range patterns {
		if words := strings.Fields(pattern); len(words) > 0 {
			words[0] = strings.ToLower(words[0][strings.LastIndexByte(words[0], '/')+1:])
			commands = append(commands, words)
		}
	}
	return commands
}

// runs reports whether a command starts like one of some that splitCommands has split.
func runs(commands [][]string, words []string) bool {
	for _, start := range commands {
		fits := func(words []string) bool {
			return len(words) >= len(start) && slices.EqualFunc(start, words[:len(start)], wildcard)
		}
		if wildcard(start[0], words[0]) && (fits(words) || fits(shell.WithoutGlobalOptions(words))) {
			return true
		}
	}
	return false
}

func (p *CallPattern) matchesCommand(c shell.Command) bool {
	commands := p.commands
	if commands == nil && len(p.Command) > 0 { // the pattern is not from a policy file
		commands = splitCommands(p.Command)
	}
	if len(commands) > 0 && !runs(commands, c.Words) {
		return false
	}
	if len(p.Without) > 0 && slices.ContainsFunc(c.Words[1:], p.Without.Has) {
		return false
	}
	for _, re := range p.args {
		if found := slices.ContainsFunc(c.Words[1:], re.matches) || c.Fed && re.matches("<"); !found {
			return false
		}
	}
	return true
}

// Tools returns globs of all the tools that the patterns can match.
func Tools(patterns []CallPattern) (globs List) {
	for _, p := range patterns {
		switch {
		case len(p.Tool) > 0:
			globs = append(globs, p.Tool...)
		case len(p.Command)+len(p.Args) > 0:
			globs = append(globs, call.Runners()...)
		default:
			globs = append(globs, "*")
		}
	}
	return globs
}

// names returns what a person would call the calls that the patterns describe.
func names(patterns []CallPattern) (words []string) {
	for _, p := range patterns {
		words = append(words, p.Command...)
		for _, tool := range p.Tool {
			if len(p.Command) == 0 {
				words = append(words, call.BareTool(tool))
			}
		}
	}
	return words
}
