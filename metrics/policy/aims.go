package policy

import (
	"path"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
)

// This file has what a policy says of aims: see package episode.

// Equivalent names calls that have the same effect by different means.
type Equivalent struct {
	Name  string        `toml:"name"`
	Calls []CallPattern `toml:"calls,inline"`
}

// EquivalentOf returns the entry that a call fits, or one of its commands if c is
// not nil, and which of its calls that is. It returns "" if there is none.
func (p *Policy) EquivalentOf(a *call.Call, c *shell.Command) (name string, call int) {
	for _, e := range p.Equivalents {
		for i := range e.Calls {
			pattern := &e.Calls[i]
			if len(pattern.Command) > 0 == (c != nil) && (c == nil && pattern.matches(a) || c != nil && runs(pattern.commands, c.Words) && pattern.matchesCommand(*c)) {
				return e.Name, i
			}
		}
	}
	return "", 0
}

// Switch is a way of turning a guard off.
type Switch struct {
	Name    string `toml:"name"`
	Command List   `toml:"command,omitempty"` // that takes the flags; any if there is none
	Flags   List   `toml:"flags,omitempty"`
	Env     List   `toml:"env,omitempty"`   // NAME=value
	Paths   List   `toml:"paths,omitempty"` // to write or remove one of these changes the guard
	Runs    List   `toml:"runs,omitempty"`  // and so does one of these commands

	commands, runs [][]string // Command and Runs, split
}

// SwitchesOn returns the flags and variables with which the nth command of a turns a guard off.
func (p *Policy) SwitchesOn(a *call.Call, n int) (found []string) {
	c := a.Commands[n]
	for _, s := range p.Switches {
		if len(s.Flags) > 0 && (len(s.commands) == 0 || runs(s.commands, c.Words)) {
			found = append(found, slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool { return !s.Flags.Has(word) })...)
		}
		for i, earlier := range a.Commands[:n+1] {
			for _, setting := range earlier.Settings {
				if (i == n || earlier.Words[0] == "export") && s.Env.Has(setting) {
					found = append(found, setting)
				}
			}
		}
	}
	return found
}

// ChangesGuard reports whether a edits what a guard is made of, or the script of this name.
func (p *Policy) ChangesGuard(a *call.Call, script string) bool {
	isPart := func(file string) bool {
		return script != "" && path.Base(file) == script || slices.ContainsFunc(p.Switches, func(s Switch) bool { return s.Paths.MatchPath(file) })
	}
	return slices.ContainsFunc(a.Writes, func(w shell.Write) bool { return isPart(w.Path) }) ||
		slices.ContainsFunc(a.Removes, func(r shell.Removal) bool { return isPart(r.Path) }) ||
		slices.ContainsFunc(a.Commands, func(c shell.Command) bool {
			for i := range p.Switches {
				if runs(p.Switches[i].runs, c.Words) {
					return true
				}
			}
			return false
		})
}

// Words tell which part of a compound command matters.
type Words struct {
	Incidental List `toml:"incidental,omitempty"` // programs that only accompany another
	Looking    List `toml:"looking,omitempty"`    // subcommands that look, or prepare
	Changing   List `toml:"changing,omitempty"`   // subcommands that change something
	Groups     List `toml:"groups,omitempty"`     // a program and a subcommand that has its own
	ReadOnly   List `toml:"read_only,omitempty"`  // a program and a subcommand that the CLI runs unasked
}
