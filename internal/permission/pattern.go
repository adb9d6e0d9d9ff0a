package permission

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bro-audit/internal/shell"
)

// anchor names the folder that a pattern starts from.
type anchor int

const (
	fromProject anchor = iota
	fromRoot
	fromHome
	fromConfig
)

// pathPattern is the content of a Read or an Edit rule, which is much like a line of .gitignore.
type pathPattern struct {
	from        anchor
	glob        string // in lower case; it covers all that is below a folder too
	onlyFolders bool
	negated     bool
}

// literals escapes what is special to doublestar and not to the CLI.
var literals = strings.NewReplacer("{", `\{`, "}", `\}`, "[!", `[\!`)

func parsePathPattern(content string, list Outcome, scope Scope) (p pathPattern) {
	content, p.negated = strings.CutPrefix(strings.ToLower(content), "!")
	switch {
	case strings.HasPrefix(content, "//"):
		p.from, content = fromRoot, content[1:]
	case strings.HasPrefix(content, "~/"):
		p.from, content = fromHome, content[1:]
	case strings.HasPrefix(content, "/") && scope == User:
		p.from = fromConfig
	}
	content, isTree := strings.CutSuffix(strings.TrimPrefix(content, "./"), "/**")
	content, p.onlyFolders = strings.CutSuffix(content, "/")
	anyDepth := content != "" && !strings.Contains(content, "/") && (!isTree || list != Allow)
	p.glob = literals.Replace(strings.TrimPrefix(content, "/"))
	if anyDepth {
		p.glob = "**/" + p.glob
	}
	p.onlyFolders = p.onlyFolders && p.glob != ""
	p.glob = cmp.Or(p.glob, "*")
	return p
}

func (p pathPattern) root(at site) string {
	return [...]string{fromProject: at.project, fromRoot: "/", fromHome: at.home, fromConfig: at.config}[p.from]
}

// matchesAt reports whether the pattern matches a level of a path: the path itself, or a folder above it.
func (p pathPattern) matchesAt(level, file string, at site) bool {
	if p.onlyFolders && level == file {
		return false
	}
	if p.from == fromRoot && shell.HasDrive(level) { // The rule spells C:/ as //c/.
		level = "/" + level[:1] + level[2:]
	}
	inside, ok := below(strings.ToLower(level), strings.ToLower(p.root(at)))
	return ok && inside != "" && doublestar.MatchUnvalidated(p.glob, inside)
}

// covers reports whether the pattern matches a path at some level where none of its exceptions does.
// So, as in .gitignore, no exception lifts a file out of a folder that is covered.
func (p pathPattern) covers(file string, at site, exceptions []pathPattern) bool {
	for level := file; level != path.Dir(level); level = path.Dir(level) {
		matches := func(p pathPattern) bool { return p.matchesAt(level, file, at) }
		if matches(p) && !slices.ContainsFunc(exceptions, matches) {
			return true
		}
	}
	return false
}

// exceptionsTo returns the patterns with ! that follow a rule in its own list and file.
func (s Settings) exceptionsTo(e *Entry) (exceptions []pathPattern) {
	for _, later := range s.Rules[slices.Index(s.Rules, e)+1:] {
		if later.path.negated && later.Never == "" && later.Tool == e.Tool && later.List == e.List && later.Scope == e.Scope {
			exceptions = append(exceptions, later.path)
		}
	}
	return exceptions
}

// pathRule returns the rule of a list, for Read or Edit, that covers a path, or nil.
// To be allowed, both ends of a link must be covered; to be stopped, one.
func (q question) pathRule(list Outcome, tool, file string) *Entry {
	var first *Entry
	for _, end := range q.site.ends(file) {
		found := q.find(list, func(e *Entry) bool {
			isCandidate := e.Tool == tool && e.Content != "" && !e.path.negated && e.path.covers(end, q.site, nil)
			return isCandidate && e.path.covers(end, q.site, q.exceptionsTo(e))
		})
		if found == nil && list == Allow {
			return nil
		}
		first = cmp.Or(first, found)
	}
	return first
}
