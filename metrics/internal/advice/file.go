package advice

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bro-audit/internal/lazy"
	"bro-audit/internal/permission"
	"bro-audit/internal/shell"
)

// This file decides which rules are safe for a file or a folder.

var (
	plainPath = lazy.Regexp(`^([A-Z]:)?/[\pL\pN_@%+=,./ ()\[\]$-]*[\pL\pN_]$`)
	// Routes such as app/[id] have brackets, which a pattern would read as a choice of letters.
	literalBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)
	worktree        = lazy.Regexp(`^.*/\.claude/worktrees/[^/]+`)
	// A home folder, in lower case, with what is below it.
	homeFolder = lazy.Regexp(`^(?:~[^/]*|/root|/var/root|/github/home|(?:[a-z]:|/[a-z]|/mnt/[a-z]|/var|/usr)?/(?:home|users)(?:/[^/]+)?)(?:/(.*))?$`)
	// Programs keep their settings and credentials in these folders of a home.
	homeSettings = lazy.Regexp(`^(\.|(library|appdata)(/|$))`)
	programs     = lazy.Regexp(`/s?bin/|^/(usr|opt|lib\w*)/`)
)

// root returns the folder that the CLI was started in.
func (p prompt) root() string {
	cwd := shell.Resolve("", p.call.Cwd)
	return cmp.Or(worktree().FindString(cwd), shell.Resolve("", p.project), cwd)
}

// isAtRoot reports whether the call was made in the folder that the CLI was started in.
func (p prompt) isAtRoot() bool { return p.call.Cwd == "" || shell.Resolve("", p.call.Cwd) == p.root() }

// inProject returns the path of a file as seen from the project's root.
func (p prompt) inProject(file string) (relative string, ok bool) {
	root := p.root()
	if root == "" || root == "/" {
		return "", false
	}
	if file == root {
		return "", true
	}
	return strings.CutPrefix(file, root+"/")
}

// fileNeed returns the need for a Read or an Edit rule.
func (p prompt) fileNeed(tool, file string) need {
	relative, isInside := p.inProject(file)
	switch {
	case p.isGuarded(file), tool == "Edit" && !isInside && programs().MatchString(file):
		return need{obstacle: opensCredentials}
	case mayBeSecret(file):
		return need{obstacle: holdsSecret}
	case !plainPath().MatchString(file), isInside && relative == "":
		return need{obstacle: unnameable}
	}

	n := need{file: file, root: p.root(), public: true, marks: append(p.marksAbove(file), mark{holderMark, strings.ToLower(file)})}
	top, _, isNested := strings.Cut(relative, "/")
	// A bare name matches at any depth, even after "./". Any relative rule is read from the folder that a cd led to.
	if !isInside || !isNested || !p.isAtRoot() {
		n.exact = permission.Rule{Tool: tool, Content: fromDiskRoot(file)}
		return n
	}
	n.exact = permission.Rule{Tool: tool, Content: literalBrackets.Replace(relative)}
	if !hasName(path.Dir(relative), known().SettingsFolders) {
		n.top = top
	}
	return n
}

// fromDiskRoot spells a full path as a rule does: //srv/a, and //c/a for C:/a.
func fromDiskRoot(file string) string {
	file = literalBrackets.Replace(file)
	if shell.HasDrive(file) {
		return "//" + strings.ToLower(file[:1]) + file[2:]
	}
	return "/" + file
}

// isGuarded reports whether a path is or may hold credentials, settings or a home folder.
func (p prompt) isGuarded(file string) bool {
	lower := strings.ToLower(file)
	home := homeFolder().FindStringSubmatch(lower)
	relative, isInside := p.inProject(file)
	isHome := home != nil && home[1] == ""
	isAtTopOfHome := home != nil && (!isInside || strings.EqualFold(home[1], relative))
	switch {
	case isHome, isAtTopOfHome && homeSettings().MatchString(home[1]):
		return true
	case isInside:
		return hasGuardedName(relative)
	}
	isSystem := slices.ContainsFunc(known().SystemFolders, func(folder string) bool { return strings.HasPrefix(lower+"/", folder+"/") })
	isTopFolder := strings.Count(lower, "/") == 1 && (lower[0] == '/' || shell.HasDrive(lower))
	holdsProject := strings.HasPrefix(p.root(), file+"/")
	return isSystem || isTopFolder || holdsProject || hasGuardedName(file)
}

func hasGuardedName(file string) bool {
	if hasName(path.Base(file), known().Samples) {
		file = path.Dir(file)
	}
	return hasName(file, known().Guarded)
}

// hasName reports whether some name in a path fits one of the patterns.
func hasName(file string, patterns []string) bool {
	for name := range strings.SplitSeq(strings.ToLower(file), "/") {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			return true
		}
	}
	return false
}

// marksAbove returns the marks of a file and of the folders that hold it. The project's root and the folders
// above that are left out: to refuse a search of them is not to refuse every file of the project.
func (p prompt) marksAbove(file string) (marks []mark) {
	root := strings.ToLower(p.root())
	for _, folder := range selfAndFolders(strings.ToLower(file)) {
		if !strings.HasPrefix(root+"/", folder+"/") {
			marks = append(marks, mark{fileMark, folder})
		}
	}
	return marks
}

// selfAndFolders returns a path and each folder above it, other than the root of the disk.
func selfAndFolders(file string) (paths []string) {
	for end := len(file); end > 0; end = strings.LastIndexByte(file[:end], '/') {
		paths = append(paths, file[:end])
	}
	return paths
}

// commonFolder returns the deepest folder that holds a folder and a file.
func commonFolder(folder, file string) string {
	for _, above := range selfAndFolders(folder) {
		if strings.HasPrefix(file, above+"/") {
			return above
		}
	}
	return ""
}
