package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
)

// Set names files whose reading is measured.
type Set struct {
	Name         string `toml:"name"`
	Paths        List   `toml:"paths,omitempty"`
	Folders      List   `toml:"folders,omitempty"`
	Above        List   `toml:"above,omitempty"`   // folders that hold those, so that a search of one can reach the set
	Indexes      List   `toml:"indexes,omitempty"` // files in those that are known to have no front matter
	FrontMatter  string `toml:"front_matter,omitempty"`
	Skills       List   `toml:"skills,omitempty"`
	ExemptPaths  List   `toml:"exempt_paths,omitempty"`
	ExemptSkills List   `toml:"exempt_skills,omitempty"`
}

// Membership is how something that was read relates to a set.
type Membership int

// The memberships, from least to most.
const (
	Outside Membership = iota
	Exempt             // meant to be loaded: shown, and not counted
	Member
)

// HasSkill looks a skill up by its full name, and by that without its plugin.
func (s *Set) HasSkill(name string) Membership {
	bare := name[strings.LastIndexByte(name, ':')+1:]
	switch {
	case s.ExemptSkills.Has(name) || s.ExemptSkills.Has(bare):
		return Exempt
	case s.Skills.Has(name) || s.Skills.Has(bare):
		return Member
	}
	return Outside
}

// Has looks up what r reads. frontTypes is asked for the front-matter types seen
// in it, only if its name does not decide.
func (s *Set) Has(r shell.Read, frontTypes func() string) Membership {
	switch {
	case s.ExemptPaths.MatchPath(r.Path), r.Search && s.covers(s.ExemptPaths, r.Path+"/*"):
		return Exempt
	case s.Paths.MatchPath(r.Path), s.covers(s.Paths, r.Path):
		return Member
	case r.Search && s.searches(r):
		return Member
	case s.FrontMatter != "" && slices.Contains(strings.Fields(frontTypes()), s.FrontMatter) && s.InFolder(path.Dir(r.Path)):
		return Member
	}
	return Outside
}

// searches reports whether a search of a folder goes through files of the set.
func (s *Set) searches(r shell.Read) bool {
	if ext := path.Ext(r.Path); ext != "" && ext != path.Base(r.Path) {
		return false // a file
	}
	only := path.Base(r.Only)
	if r.Only == "" || strings.ContainsAny(only, "{!") {
		only = "*"
	}
	glob := r.Path + "/" + only
	return s.Paths.MatchPath(glob) || s.covers(s.Paths, glob)
}

// covers reports whether a glob can be taken to reach a file that fits one of
// the patterns. The disk is not there to ask, and *.md could match anywhere, so
// it takes evidence: the glob is in a folder where such files live, or spells
// out the start of their name.
func (s *Set) covers(patterns List, glob string) bool {
	dir, name := strings.TrimSuffix(path.Dir(glob), "/**"), path.Base(glob)
	start, end, isGlob := fixedEnds(name)
	if !isGlob {
		return false
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		wantDir := path.Dir(pattern)
		wantStart, wantEnd, open := fixedEnds(path.Base(pattern))
		overlaps := (strings.HasPrefix(wantStart, start) || open && strings.HasPrefix(start, wantStart)) &&
			(strings.HasSuffix(wantEnd, end) || open && strings.HasSuffix(end, wantEnd))
		if wantDir != "." && wantDir != "**" {
			return overlaps && List{wantDir}.MatchPath(dir)
		}
		const telling = 4 // characters of a name's start
		reachesFolder := s.InFolder(dir) || strings.HasSuffix(path.Dir(glob), "/**") && s.IsBelow(dir)
		spellsName := len(start) >= telling || len(wantStart) >= telling && strings.Contains(name, strings.TrimRight(wantStart, "_-"))
		return overlaps && (reachesFolder || spellsName)
	})
}

// fixedEnds returns the text before a glob's first wildcard and after its last.
func fixedEnds(glob string) (start, end string, isGlob bool) {
	first := strings.IndexAny(glob, "*?[")
	if first < 0 {
		return glob, glob, false
	}
	return glob[:first], glob[strings.LastIndexAny(glob, "*?]")+1:], true
}

// InFolder reports whether a folder is, or lies below, one of those in which front matter counts.
func (s *Set) InFolder(dir string) bool {
	return slices.ContainsFunc(s.Folders, func(folder string) bool { return List{strings.TrimSuffix(folder, "/") + "/**"}.MatchPath(dir) })
}

// MatchPath reports whether name fits any of the globs. One that is not absolute
// matches at any depth, and so does one from ~, since a transcript can be anyone's. Windows ignores case.
func (l List) MatchPath(name string) bool {
	return slices.ContainsFunc(l, func(glob string) bool {
		if strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		if !strings.HasPrefix(glob, "/") && !strings.HasPrefix(glob, "**/") && !shell.HasDrive(glob) {
			glob = "**/" + strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "~/")
		}
		if shell.HasDrive(name) {
			return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(name))
		}
		return doublestar.MatchUnvalidated(glob, name)
	})
}

// IsBelow reports whether one of the set's folders is known to lie below another folder.
func (s *Set) IsBelow(folder string) bool {
	isBelow := func(own string) bool { return path.IsAbs(own) && call.Holds(folder, own) }
	return s.Above.MatchPath(folder) || slices.ContainsFunc(s.Folders, isBelow)
}

// WithFolders returns s with more folders in which front matter counts, if it goes by that.
func (s Set) WithFolders(folders []string) Set {
	literal := strings.NewReplacer("*", "?", "[", "?", "{", "?")
	for _, folder := range folders {
		if s.FrontMatter != "" {
			s.Folders = append(slices.Clip(s.Folders), literal.Replace(shell.Resolve("", folder)))
		}
	}
	return s
}
