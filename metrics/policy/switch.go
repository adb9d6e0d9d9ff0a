package policy

import (
	"path"
	"slices"
	"strings"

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
	if len(s.Flags) > 0 && (len(s.commands) == 0 || runs(s.commands, u.Command().Words)) {
		found = s.flagsOn(u.Command())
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

// flagsOn returns the flags of a command that are this switch: as they were typed, or else by their whole names.
func (s *Switch) flagsOn(command shell.Command) []string {
	isOther := func(word string) bool { return !s.Flags.Has(word) }
	if typed := slices.DeleteFunc(slices.Clone(command.Words[1:]), isOther); len(typed) > 0 {
		return typed
	}
	var whole []string
	for _, flag := range command.Parse().Flags {
		whole = append(whole, "--"+flag.Name)
	}
	return slices.DeleteFunc(whole, isOther)
}

// IsThrownBy reports whether a call leaves the guard switched off: it changes one of the switch's files,
// or runs one of its commands.
func (s *Switch) IsThrownBy(c *call.Call) bool {
	changes := func(w shell.Write) bool {
		isOnFiles := s.Paths.MatchPath(w.Path) || w.Deep && w.From == "" && s.liesIn(w.Path)
		return isOnFiles && !w.Enables
	}
	removes := func(r shell.Removal) bool { return s.Paths.MatchPath(r.Path) || s.liesIn(r.Path) }
	return slices.ContainsFunc(c.Writes, changes) || slices.ContainsFunc(c.Removes, removes) ||
		slices.ContainsFunc(c.Commands, func(command shell.Command) bool { return runs(s.runs, command.Words) })
}

// liesIn reports whether the switch's files are in a folder. Of the folders further up only a hidden one counts,
// since a name such as hooks is also that of ordinary code.
func (s *Switch) liesIn(folder string) bool {
	name := path.Base(folder)
	startsThere := func(pattern string) bool { return strings.HasPrefix(pattern, name+"/") }
	return s.Paths.MatchPath(folder+"/file") || strings.HasPrefix(name, ".") && slices.ContainsFunc(s.Paths, startsThere)
}

// SwitchesOn returns the flags, variables and inputs with which a use turns a guard off.
func (p *Policy) SwitchesOn(u call.Use) (found []string) {
	for i := range p.Switches {
		found = append(found, p.Switches[i].On(u)...)
	}
	return found
}
