package permission

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Scope says whose a settings file is.
type Scope string

// The scopes, from the lowest to the highest.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
)

// Places says where the settings are.
type Places struct {
	Home        string
	Config      string // Claude Code's own folder, usually ~/.claude
	Project     string // the folder that Claude Code is started in
	ProjectFile string // takes the place of the project's file, unless it is ""
}

// File returns the path of a scope's file.
func (p Places) File(scope Scope) string {
	switch scope {
	case User:
		return filepath.Join(p.Config, "settings.json")
	case Local:
		return filepath.Join(gitRoot(p.Project), ".claude", "settings.local.json")
	default:
		return cmp.Or(p.ProjectFile, filepath.Join(p.Project, ".claude", "settings.json"))
	}
}

// gitRoot returns the top of the repository that dir is in, or else dir.
func gitRoot(dir string) string {
	for at := dir; filepath.IsAbs(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}

// Settings is what the settings files say together. The zero value has no rules.
type Settings struct {
	Places
	Files       []string // those that were read
	Rules       []*Entry // in the order of the files, from the user's to the local one
	Hooks       []Hook
	Dropped     []*Flaw  // the files that the CLI ignores; nothing else here comes from them
	Folders     []string // the additional working folders, as they are written
	DefaultMode Mode     // "" if no file gives one
}

// Entry is a rule in a list of a settings file.
type Entry struct {
	Rule
	Text  string // as it is written, which can hold a secret
	List  Outcome
	Scope Scope
	File  string
	Line  int
	Never string // why it can match no call, or ""

	command commandPattern
	path    pathPattern
}

// Hook is a configured hook.
type Hook struct {
	Event   string
	Matcher string
	Command string // or its prompt or URL; it can hold a secret
	File    string
	Line    int
}

// Flaw is a mistake in a settings file.
type Flaw struct {
	File    string
	Line    int
	Message string
}

func (f *Flaw) Error() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message) }

// Load reads the user's, the project's and the local file. One that is absent is empty,
// unless it is p.ProjectFile. If some cannot be read, Load returns the error together
// with what the others say.
func Load(p Places) (Settings, error) {
	s := Settings{Places: p}
	var errs []error
	for _, scope := range []Scope{User, Project, Local} {
		path := p.File(scope)
		isRead := slices.Contains(s.Files, path) // in the home folder, the project's file is the user's
		if isRead || scope == User && p.Config == "" {
			continue
		}
		text, err := os.ReadFile(path)
		switch {
		case err == nil:
			errs = append(errs, s.add(scope, path, text))
		case path == p.ProjectFile:
			errs = append(errs, err)
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
			errs = append(errs, err)
			s.Dropped = append(s.Dropped, &Flaw{File: path, Message: err.Error()})
		}
	}
	return s, errors.Join(errs...)
}

// With returns a copy of s that has one more rule.
func (s Settings) With(list Outcome, rule Rule, scope Scope) Settings {
	s.Rules = append(slices.Clip(s.Rules), newEntry(rule.String(), list, scope))
	return s
}

func newEntry(text string, list Outcome, scope Scope) *Entry {
	e := &Entry{Text: text, List: list, Scope: scope}
	rule, err := ParseRule(text)
	if err != nil {
		e.Never = err.Error()
		return e
	}
	e.Rule = rule
	e.command = parseCommandPattern(rule.Content)
	e.path = parsePathPattern(rule.Content, list, scope)
	e.Never = e.whyNever()
	return e
}

// find returns the first rule of a list that passes a test, or nil.
func (s Settings) find(list Outcome, test func(*Entry) bool) *Entry {
	for _, e := range s.Rules {
		if e.List == list && e.Never == "" && test(e) {
			return e
		}
	}
	return nil
}
