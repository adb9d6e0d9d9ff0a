package measure

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/shell"
	"bro-audit/metrics/policy"
)

// makers has the calls that made protected files in the sanctioned way, by the Key of each Sanction in lower case.
type makers map[string][]maker

type maker struct {
	Sanction
	call *ProtectedCall
}

// makersOf lists what the calls made. A file that was made stays so under a new name.
func makersOf(p *policy.Policy, calls []ProtectedCall) makers {
	m := makers{}
	var renaming []*ProtectedCall
	for i := range calls {
		c := &calls[i]
		for _, s := range c.Sanctions {
			m.add(s, c)
		}
		if len(c.Renames) > 0 {
			renaming = append(renaming, c)
		}
	}
	slices.SortStableFunc(renaming, func(a, b *ProtectedCall) int { return a.Call.Time.Compare(b.Call.Time) })
	for _, c := range renaming {
		for _, w := range c.Renames {
			protect := p.Protecting(w.From)
			if m.made(protect, w.From, c) {
				m.add(Sanction{Protect: protect, Key: path.Base(w.Path), Path: w.Path}, c)
			}
		}
	}
	return m
}

func (m makers) add(s Sanction, by *ProtectedCall) {
	key := strings.ToLower(s.Key)
	m[key] = append(m[key], maker{Sanction: s, call: by})
}

// made reports whether a sanctioned call had made the file before it was written.
func (m makers) made(protect *policy.Protect, file string, write *ProtectedCall) bool {
	madeIt := func(by maker) bool {
		sameProject := by.call.Project == write.Project
		switch {
		case by.Protect != protect || !notAfter(by.call, write):
			return false
		case by.Glob != "":
			return sameProject && policy.List{by.Glob}.MatchPath(file)
		default:
			return shell.SameFile(shell.Resolve(by.call.Call.Cwd, by.Path), file) || sameProject && shell.SameFile(by.Path, file)
		}
	}
	// A key starts the name or follows a separator, and ends it or comes before a dot.
	name := strings.ToLower(path.Base(file))
	for start := range len(name) {
		for end := start + 1; end <= len(name) && (start == 0 || strings.Contains("-_ .", name[start-1:start])); end++ {
			if (end == len(name) || name[end] == '.') && slices.ContainsFunc(m[name[start:end]], madeIt) {
				return true
			}
		}
	}
	return false
}
