// Package view says which of the things that were found a report shows, and how it spells their files.
package view

import (
	"path/filepath"
	"slices"
	"time"

	"bro-audit/metrics/policy"
)

// View is the filters that apply after judging. The zero View shows everything.
type View struct {
	Since, Until   time.Time
	Guards, Causes []string
	Dir            string // files below it are shown by their relative path
}

// InPeriod keeps what has no time: leaving it out could turn a fail into a pass.
func (v View) InPeriod(t time.Time) bool {
	return t.IsZero() || !t.Before(v.Since) && (v.Until.IsZero() || t.Before(v.Until))
}

// HasGuard reports whether the blocks of a guard are shown.
func (v View) HasGuard(g *policy.Guard) bool { return len(v.Guards) == 0 || g.IsAnyOf(v.Guards) }

// HasCause reports whether the cause or hook of this name is shown.
func (v View) HasCause(name string) bool {
	return len(v.Causes) == 0 || slices.Contains(v.Causes, name)
}

// Path returns a file's path as the report shows it.
func (v View) Path(path string) string {
	rel, err := filepath.Rel(v.Dir, path)
	if v.Dir == "" || err != nil || !filepath.IsLocal(rel) {
		return path
	}
	return rel
}
