// Package enforce is what the hook decides before a call runs. A call and a policy go in, and the
// protected file that the call would create comes out.
package enforce

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/internal/textfile"
	"bro-audit/metrics/policy"
)

// WouldCreate returns a protected file that a call which is about to run would
// create, and what protects it. Unlike an audit it can ask the disk, so it sees
// through links, and lets a file that exists be filled in or renamed.
func WouldCreate(p *policy.Policy, c *facts.Call, env func(string) string) (string, *policy.Protect) {
	a := withScripts(c, env)
	for _, w := range a.Writes {
		if w.InPlace || w.Mode {
			continue
		}
		w.Path, w.From = withHome(w.Path, env), withHome(w.From, env)
		for _, one := range expand(w, a.IsShell) {
			if _, err := os.Stat(one.Path); err == nil {
				continue
			}
			linked := shell.Write{Path: followLinks(one.Path), From: followLinks(one.From), Moved: one.Moved}
			for _, spelling := range []shell.Write{one, linked} {
				if protect := p.Protecting(spelling.Path); protect != nil && !p.Renames(spelling) {
					return spelling.Path, protect
				}
			}
		}
	}
	return "", nil
}

// withHome puts the home folder in the place of a leading ~.
func withHome(path string, env func(string) string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(env("HOME"), rest)
	}
	return path
}

// withScripts returns what a call does, with the effects of the scripts, recipes and patches on disk that it runs.
func withScripts(c *facts.Call, env func(string) string) *call.Call {
	const maxFiles, maxSize = 16, 256 << 10 // the agent is waiting
	session := call.NewSession(env)
	a := session.Of(c)
	var files []string
	for _, command := range a.Commands {
		if command.Unknown {
			files = append(files, command.Mentions...)
			files = append(files, shell.Resolve(command.Dir, "Makefile"), shell.Resolve(command.Dir, "package.json"))
		}
	}
	if len(files) == 0 {
		return a
	}
	for _, file := range files[:min(len(files), maxFiles)] {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
			continue
		}
		if text, err := textfile.Read(file); err == nil {
			session.Learn(file, string(text))
		}
	}
	return session.Of(c)
}

// expand returns a write for each file that w makes: more than one if it copies a
// folder, or if a glob stands for a folder on its way.
func expand(w shell.Write, isShell bool) []shell.Write {
	if isShell && w.From == "" {
		if existing, _ := filepath.Glob(w.Path); len(existing) > 0 { // the shell puts those in its place
			return nil
		}
	}
	writes := []shell.Write{w}
	if isShell && strings.ContainsAny(filepath.Dir(w.Path), "*?[") {
		dirs, _ := filepath.Glob(filepath.Dir(w.Path)) // a malformed glob is a literal name
		for _, dir := range dirs {
			writes = append(writes, shell.Write{Path: filepath.Join(dir, filepath.Base(w.Path)), From: w.From, Moved: w.Moved})
		}
	}
	if w.From == "" {
		return writes
	}
	sources, _ := filepath.Glob(w.From)
	budget := 2000 // of entries: the agent is waiting
	for _, source := range sources {
		to := w.Path
		if filepath.Base(w.Path) == filepath.Base(w.From) {
			to = filepath.Join(filepath.Dir(w.Path), filepath.Base(source))
		}
		_ = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
			budget--
			if budget < 0 {
				return fs.SkipAll
			}
			if err == nil && !entry.IsDir() {
				writes = append(writes, shell.Write{Path: filepath.Join(to, strings.TrimPrefix(path, source)), From: path, Moved: w.Moved})
			}
			return nil
		})
	}
	return writes
}

// followLinks resolves the links in a path whose end does not exist yet.
func followLinks(path string) string {
	rest := ""
	for range 255 { // links can form a cycle
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			if err != nil {
				break
			}
			return filepath.Join(resolved, rest)
		}
		target, err := os.Readlink(path)
		switch {
		case err != nil:
			path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest)
		case filepath.IsAbs(target):
			path = target
		default:
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // it holds the link, so it exists
			path = filepath.Join(dir, target)
		}
	}
	return filepath.Join(path, rest)
}
