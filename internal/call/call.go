// Package call is the one account of what a tool call does. A stored call goes in, with what its
// session has left behind. Out come the files that it reads, writes and removes and the commands that
// it runs; those as a list of effects; and which of the effects a refusal is about.
package call

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/shell"
)

// Call is what one call does.
type Call struct {
	shell.Script
	Tool    string
	Kind    Kind
	Skill   string // that it loads
	IsShell bool   // it runs a command, as the shell of an MCP server does too
	stored  *facts.Call
}

// Session knows the scripts, copies and links that earlier calls have left. The zero value knows none.
type Session struct{ shell shell.Session }

// NewSession returns a session in which env gives the shell's variables. env may be nil.
func NewSession(env func(string) string) *Session { return &Session{shell.Session{Env: env}} }

// Of analyses a call on its own. env gives the shell's variables, and may be nil.
func Of(stored *facts.Call, env func(string) string) *Call { return NewSession(env).Of(stored) }

// Of analyses a call. It does not change the session.
func (s *Session) Of(stored *facts.Call) *Call {
	c := &Call{Tool: stored.Tool, Kind: KindOf(stored.Tool), stored: stored}
	switch {
	case c.Kind == Loader:
		named := strings.TrimPrefix(c.Input("skill")+c.Input("command"), "/")
		c.Skill, _, _ = strings.Cut(named, " ")
	case c.Kind == PowerShell:
		c.Script, c.IsShell = s.shell.AnalyzePowerShell(stored.Command, stored.Cwd), true
	case c.Kind == Searcher && c.Input("output_mode") == "content":
		s.read(c, shell.Read{Path: c.resolve(stored.Path), Search: true, Only: c.Input("glob")})
	case c.Kind == Reader || stored.Path != "" && stored.Command == "view":
		for _, file := range c.files() {
			s.read(c, shell.Read{Path: file})
		}
	case c.Kind.Writes():
		for _, file := range c.files() {
			c.Writes = append(c.Writes, shell.Write{Path: file})
			for _, target := range s.shell.LinkTargets(file) {
				c.Writes = append(c.Writes, shell.Write{Path: target, Indirect: true})
			}
		}
	case c.Kind == Copier && c.Input("destination") != "":
		c.Writes = []shell.Write{{Path: c.resolve(c.Input("destination")), From: c.resolve(c.Input("source"))}}
	case c.Kind == Shell || c.Input("command") != "" && !onlyKeeps(c.Tool):
		c.Script, c.IsShell = s.shell.Analyze(c.Input("command"), stored.Cwd), true
	}
	return c
}

// read notes that c reads a file, and so whatever that is a copy of.
func (s *Session) read(c *Call, r shell.Read) {
	c.Reads = append(append(c.Reads, r), s.shell.Sources(r.Path)...)
}

// Remember records what a call that ran has left behind.
func (s *Session) Remember(c *Call) {
	if !c.Kind.Writes() {
		s.shell.Remember(c.Script)
		return
	}
	for _, w := range c.Writes {
		s.shell.Wrote(w.Path, shell.Outline(c.stored.Written), c.Kind == Writer)
	}
}

// SavedCode returns what each script that a call leaves behind would do if it were run. That of a set of recipes is unknown.
func (c *Call) SavedCode() (saved []*Call) {
	if c.stored.Written != "" {
		return []*Call{c.running(shell.Outline(c.stored.Written), c.stored.Cwd)}
	}
	for _, outline := range c.Saved() {
		saved = append(saved, c.running(outline, c.Dir))
	}
	return saved
}

// running returns a call that is like c, but only runs a script.
func (c *Call) running(outline shell.Outline, folder string) *Call {
	const script = "/script"
	var s shell.Session
	s.Wrote(script, outline, true)
	return &Call{Script: s.Analyze("sh "+script, folder), Tool: c.Tool, Kind: c.Kind, IsShell: true, stored: c.stored}
}

// Learn records the text of a script that the session did not write.
func (s *Session) Learn(path, text string) { s.shell.Wrote(path, shell.OutlineOf(path, text), true) }

func (c *Call) resolve(name string) string { return shell.Resolve(c.stored.Cwd, name) }

// files returns the files that the input of a file tool names.
func (c *Call) files() (files []string) {
	if one := cmp.Or(c.stored.Path, c.Input("relative_path")); one != "" {
		return []string{c.resolve(one)}
	}
	_ = json.Unmarshal([]byte(c.Input("paths")), &files) // what cannot be read names nothing
	for i, file := range files {
		files[i] = c.resolve(file)
	}
	return files
}

// Input returns one of the call's short inputs, or "".
func (c *Call) Input(name string) string {
	switch name {
	case "file_path", "notebook_path", "path":
		return shell.Resolve("", c.stored.Path)
	case "command":
		if c.stored.Command != "" {
			return c.stored.Command
		}
	}
	value, s := "", jsonscan.New([]byte(c.stored.Args))
	for key := range s.Members() {
		if key == name {
			value = s.Raw().Scalar()
		}
	}
	return value
}

// InputNames lists the call's short inputs, other than its path and its command.
func (c *Call) InputNames() []string {
	s := jsonscan.New([]byte(c.stored.Args))
	return slices.Compact(slices.Sorted(s.Members()))
}
