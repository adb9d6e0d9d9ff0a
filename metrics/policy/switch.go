package policy

import (
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
)

// Switch is a way of turning a guard off.
type Switch struct {
	Name    string `toml:"name"`
	Command List   `toml:"command,omitempty"`  // that takes the flags; any if there is none
	OnlyFor List   `toml:"only_for,omitempty"` // the programs whose guard it turns off; any if there is none
	Flags   List   `toml:"flags,omitempty"`
	Env     List   `toml:"env,omitempty"`    // NAME=value
	Inputs  List   `toml:"inputs,omitempty"` // of the tool, which are set to true
	Paths   List   `toml:"paths,omitempty"`  // to write or remove one of these changes the guard
	Runs    List   `toml:"runs,omitempty"`   // and so does one of these commands

	commands, runs [][]string // Command and Runs, split
}

// Concerns reports whether the switch is one of the guard of a use.
func (s *Switch) Concerns(u call.Use) bool {
	return s.OnlyFor.allows(u.Command().Words[0])
}

// On returns the flags, variables and inputs of a use that are this switch.
func (s *Switch) On(u call.Use) (found []string) {
	if !s.Concerns(u) {
		return nil
	}
	for _, word := range u.Command().Words[1:] {
		if s.Flags.Has(word) && (len(s.commands) == 0 || runs(s.commands, u.Command().Words)) {
			found = append(found, word)
		}
	}
	for _, setting := range u.Settings() {
		if s.Env.Has(setting) {
			found = append(found, setting)
		}
	}
	for _, input := range s.Inputs {
		if u.Call.Input(input) == "true" {
			found = append(found, input)
		}
	}
	return found
}

// IsThrownBy reports whether a call leaves the guard switched off: it changes one of the switch's files,
// or runs one of its commands.
func (s *Switch) IsThrownBy(c *call.Call) bool {
	return slices.ContainsFunc(c.Writes, func(w shell.Write) bool { return s.Paths.MatchPath(w.Path) }) ||
		slices.ContainsFunc(c.Removes, func(r shell.Removal) bool { return s.Paths.MatchPath(r.Path) || s.Paths.MatchPath(r.Path+"/file") }) ||
		slices.ContainsFunc(c.Commands, func(command shell.Command) bool { return runs(s.runs, command.Words) })
}

// SwitchesOn returns the flags, variables and inputs with which a use turns a guard off.
func (p *Policy) SwitchesOn(u call.Use) (found []string) {
	for i := range p.Switches {
		found = append(found, p.Switches[i].On(u)...)
	}
	return found
}
