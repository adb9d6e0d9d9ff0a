package permission

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// site is the folders of the machine that a call was made on.
type site struct {
	cwd, project, home, config string
	live                       bool
}

var usualHome = lazy.Regexp(`^(?:(?:[A-Z]:)?/(?:home|Users)/[^/]+|/root\b)`)

// siteOf takes a call from outside the settings' project to be from another machine, unless it is live.
func (s Settings) siteOf(c *Call) site {
	clean := func(dir string) string { return shell.Resolve("", dir) }
	at := site{cwd: clean(cmp.Or(c.stored.Cwd, c.Project, s.Project, "/")), home: clean(s.Home), config: clean(s.Config), live: c.Live}
	at.project = at.cwd
	if s.Project != "" && isWithin(at.cwd, clean(s.Project)) {
		at.project = clean(s.Project)
	} else if home := usualHome().FindString(at.cwd); home != "" && home != at.home && !c.Live {
		at.home, at.config = home, ""
	}
	at.project = cmp.Or(clean(c.Project), at.project)
	at.home = cmp.Or(at.home, "~")
	at.config = cmp.Or(at.config, at.home+"/.claude")
	return at
}

// resolve returns the full path of a name that is used in dir.
func (at site) resolve(dir, name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = at.home + name[1:]
	}
	return shell.Resolve(dir, name)
}

// ends returns a path and, if it leads through a link, where it really is.
func (at site) ends(file string) []string {
	if !at.live {
		return []string{file}
	}
	target := realPath(file)
	if inside, ok := below(target, realPath(at.project)); ok { // the project itself may be behind a link
		target = path.Join(at.project, inside)
	}
	return slices.Compact([]string{file, target})
}

// realPath follows the links in a path, whose end need not exist.
func realPath(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return filepath.ToSlash(target)
	}
	dir := path.Dir(file)
	if dir == file {
		return file
	}
	if target, err := os.Readlink(file); err == nil {
		return shell.Resolve(realPath(dir), target)
	}
	return path.Join(realPath(dir), path.Base(file))
}

// below returns a path as seen from a folder that it is in.
func below(file, dir string) (inside string, ok bool) {
	if file == dir {
		return "", true
	}
	return strings.CutPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

func isWithin(file, dir string) bool {
	_, ok := below(file, dir)
	return ok
}

// isOwn reports whether a path is one that the CLI keeps for the agent, such as its memory.
func (at site) isOwn(file string, writing bool) bool {
	inside, inConfig := below(file, at.config)
	if inConfig {
		file = "<config>/" + inside
	}
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }
	return slices.ContainsFunc(cli().Own.Written, matches) || !writing && slices.ContainsFunc(cli().Own.Read, matches)
}

// isVital reports whether a folder is one whose removal is asked about in every mode.
func (at site) isVital(dir string) bool {
	return isWithin(at.project, dir) || dir == at.home || path.Dir(dir) == "/"
}

// isProtected reports whether a write to a path is asked about whatever the rules say.
func isProtected(file string) bool {
	file = strings.ReplaceAll(strings.ToLower(file)+"/", "/.claude/worktrees/", "/")
	return slices.Contains(cli().Protected.Files, path.Base(file)) ||
		slices.ContainsFunc(cli().Protected.Folders, func(folder string) bool { return strings.Contains(file, "/"+folder+"/") })
}

// isInside reports whether a path is in the working folders.
func (q question) isInside(file string) bool {
	for _, end := range q.site.ends(file) {
		holds := func(folder string) bool { return isWithin(end, q.site.resolve(q.site.project, folder)) }
		if !holds(".") && !slices.ContainsFunc(q.Folders, holds) {
			return false
		}
	}
	return true
}

// acceptsEdits reports whether the mode lets files in the working folders be changed.
func (q question) acceptsEdits() bool { return q.mode == AcceptEdits || q.mode == Auto }

// read decides for a tool that reads a path.
func (q question) read(file string) Decision {
	if e := cmp.Or(q.pathRule(Deny, "Read", file), q.pathRule(Ask, "Read", file)); e != nil {
		return byRule(e)
	}
	d := q.mayRead(file)
	if e := q.pathRule(Allow, "Edit", file); e != nil && d.Outcome != Allow {
		return byRule(e)
	}
	return d
}

// mayRead decides about a path that no rule keeps from being read.
func (q question) mayRead(file string) Decision {
	if q.isInside(file) || q.site.isOwn(file, false) {
		return because(Allow, Harmless, "")
	}
	if e := q.pathRule(Allow, "Read", file); e != nil {
		return byRule(e)
	}
	return because(Ask, Outside, file)
}

// edit decides for a tool that changes a file.
func (q question) edit(file string) Decision {
	readDenied := q.find(Deny, func(e *Entry) bool { return e.Rule == Rule{Tool: "Read"} })
	e := cmp.Or(q.pathRule(Deny, "Edit", file), q.pathRule(Deny, "Read", file), readDenied, q.pathRule(Ask, "Edit", file))
	if e != nil {
		return byRule(e)
	}
	if q.mode == Plan && !q.site.isOwn(file, true) {
		return because(Ask, ByMode, string(Plan))
	}
	return q.mayWrite(file)
}

// mayWrite decides about a path that no rule keeps from being written.
func (q question) mayWrite(file string) Decision {
	switch {
	case q.site.isOwn(file, true):
		return because(Allow, Harmless, "")
	case slices.ContainsFunc(q.site.ends(file), isProtected):
		return because(Ask, Protected, file)
	case q.acceptsEdits() && q.isInside(file):
		return because(Allow, ByMode, string(q.mode))
	}
	if e := q.pathRule(Allow, "Edit", file); e != nil {
		return byRule(e)
	}
	d := Decision{Outcome: Ask, Reason: NoRule, Subject: file, Write: file}
	if !q.isInside(file) {
		d.Reason = Outside
	}
	return d
}
