package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Session is what the calls of a session have left behind: scripts, recipes, aliases, copies and links.
// The zero value is a session in which nothing has happened.
type Session struct {
	Env func(string) string // gives the variables that are known, and may be nil

	files   map[string]file // by resolved path
	earlier *Session        // has the files that this one lacks; a command is analysed in a session on top of the real one
}

// file is what is known of a path. The zero value is a file of which nothing is known.
type file struct {
	outline Outline
	whole   bool     // the outline is of all of the file
	sources []Read   // the files that it is a copy of, or a link to
	targets []string // the files that it is a link to
}

// These keys of Session.files are no paths.
const (
	gitAliases = "git:aliases" // the aliases of every git configuration, as recipes
	onPath     = "bin:"        // followed by a program's name: a link to the script in a folder named bin
)

const maxSources = 256

// Analyze reads a POSIX command that starts in cwd. It does not change the session.
func (s *Session) Analyze(command, cwd string) Script {
	return s.analyze(command, cwd, (*walker).source)
}

// AnalyzePowerShell is Analyze for PowerShell. It takes each pipeline, whatever block or bracket it stands in,
// and turns its cmdlets into the programs that do the same.
func (s *Session) AnalyzePowerShell(command, cwd string) Script {
	return s.analyze(command, cwd, (*walker).powerShell)
}

func (s *Session) analyze(command, cwd string, walk func(*walker, string, *frame) []string) Script {
	cwd = Resolve("", cwd)
	w := &walker{session: Session{Env: s.Env, earlier: s}, root: cmp.Or(cwd, "."), current: -1}
	f := &frame{cwd: cwd, streams: streams{shown: true}, origin: origin{caller: -1}}
	walk(w, command, f)
	w.Dir = f.cwd
	w.left = w.session.files
	return w.Script
}

// Remember records what a command that ran has left behind.
func (s *Session) Remember(script Script) {
	for name, known := range script.left {
		s.put(name, known)
	}
}

// Saved returns the outlines of the scripts, recipes and aliases that a command leaves behind, in no order.
func (s Script) Saved() (outlines []Outline) {
	for _, known := range s.left {
		if known.outline != "" {
			outlines = append(outlines, known.outline)
		}
	}
	return outlines
}

// Wrote records that a file tool wrote to a resolved path. If whole is false, the outline is that of a fragment:
// it adds to what is known, and the rest of a file that was never seen stays unknown.
func (s *Session) Wrote(path string, outline Outline, whole bool) {
	for _, name := range append(s.LinkTargets(path), path) {
		known := s.file(name)
		switch {
		case isGitConfig(name):
			name = gitAliases
			known = s.file(name).with(outline)
		case whole && len(known.targets) == 0:
			known = file{outline: outline, whole: outline != ""}
		case whole:
			known.outline = outline
			known.whole = outline != ""
		default:
			known = known.with(outline)
		}
		s.set(name, known)
	}
}

// with returns the file with the outline of some more text.
func (f file) with(more Outline) file {
	if len(f.outline)+len(more) > 4*maxOutline {
		f.outline = ""
		f.whole = false
	}
	if !strings.HasSuffix(string(f.outline), string(more)) {
		f.outline += more
	}
	return f
}

// Sources returns the files that a resolved path is a copy of, or a link to.
func (s *Session) Sources(path string) (sources []Read) {
	s.climb(path, func(known file, below string) {
		for _, source := range known.sources {
			if below == "" || !source.Search && !IsGlob(source.Path) {
				source.Path += below
				source.Indirect = true
				sources = append(sources, source)
			}
		}
	})
	return sources
}

// LinkTargets returns the files that a write to a resolved path changes through links.
func (s *Session) LinkTargets(path string) (targets []string) {
	s.climb(path, func(known file, below string) {
		for _, target := range known.targets {
			targets = append(targets, target+below)
		}
	})
	return targets
}

// climb visits what is known of a path and of each folder above it. below is the rest of the path from there.
func (s *Session) climb(name string, visit func(known file, below string)) {
	if len(s.files) == 0 && (s.earlier == nil || len(s.earlier.files) == 0) {
		return
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		visit(s.file(name[:end]), name[end:])
	}
}

func (s *Session) file(name string) file {
	known, found := s.files[name]
	if !found && s.earlier != nil {
		return s.earlier.file(name)
	}
	return known
}

// runnable returns what is known of the text at a path, which may be reached through a link.
func (s *Session) runnable(name string) file {
	for _, target := range s.LinkTargets(name) {
		if known := s.file(target); known.outline != "" {
			return known
		}
	}
	return s.file(name)
}

func (s *Session) set(name string, known file) {
	if known.isBlank() && s.file(name).isBlank() {
		return
	}
	s.put(name, known)
	if known.outline != "" && strings.HasSuffix(path.Dir(name), "/bin") {
		s.put(onPath+path.Base(name), file{targets: []string{name}})
	}
}

func (s *Session) put(name string, known file) {
	if s.files == nil {
		s.files = map[string]file{}
	}
	s.files[name] = known
}

func (f file) isBlank() bool { return f.outline == "" && len(f.sources) == 0 && len(f.targets) == 0 }

// addSource records that the text of a file has gone into another.
func (s *Session) addSource(name string, source Read) {
	known := s.file(name)
	source.By = 0
	if source.Path != name && len(known.sources) < maxSources && !slices.Contains(known.sources, source) {
		known.sources = append(slices.Clip(known.sources), source)
		s.set(name, known)
	}
}
