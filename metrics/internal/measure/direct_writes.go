package measure

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/metrics/policy"
)

// ProtectedCall is a call that wrote or renamed a protected file, made one in the sanctioned way, or repaired the drift.
type ProtectedCall struct {
	Call      facts.Call
	Project   string
	Writes    []string
	Renames   []shell.Write
	Sanctions []Sanction
	Repairs   []*policy.Protect
	Unread    shell.Limit
}

// Sanction is a file that a call made. It has the file's path, or else a glob.
type Sanction struct {
	Protect    *policy.Protect
	Key        string // the file's name, or the part of that which the call gave
	Path, Glob string
}

// ProtectedCallTools lists, as globs, the tools of whose calls ProtectedCallOf can make something.
func ProtectedCallTools(p *policy.Policy) []string {
	tools := call.Writers()
	for _, protect := range p.Protects {
		tools = slices.Concat(tools, policy.Tools(protect.Sanctioned), policy.Tools(protect.Repair))
	}
	return tools
}

// ProtectedCallOf returns what a call that ran did to protected files, given what its session had left behind.
// Its writes count only in scope.
func ProtectedCallOf(p *policy.Policy, session *call.Session, ran facts.Exchange, project string, inScope bool) (d ProtectedCall, ok bool) {
	a := session.Of(&ran.Call)
	session.Remember(a)
	d = ProtectedCall{Call: ran.Call, Project: project}
	writes := slices.Clip(a.Written(&ran))
	for _, w := range writes {
		if p.Renames(w) {
			d.Renames = append(d.Renames, w)
		}
	}
	if inScope {
		if !policy.Matches(allSanctioned(p), a) {
			for _, file := range a.Changed(&ran) {
				if !isRenamed(file, d.Renames) {
					writes = append(writes, shell.Write{Path: file})
				}
			}
		}
		d.Writes, d.Unread = protected(p, writes), a.Exceeded
	}
	for i := range p.Protects {
		protect := &p.Protects[i]
		if !ran.Failed && policy.Matches(protect.Repair, a) {
			d.Repairs = append(d.Repairs, protect)
		}
		if ran.Failed || !policy.Matches(protect.Sanctioned, a) {
			continue
		}
		for named := range strings.Lines(ran.Paths) {
			named = shell.Resolve("", strings.TrimSuffix(named, "\n"))
			d.Sanctions = append(d.Sanctions, Sanction{Protect: protect, Key: path.Base(named), Path: named})
		}
		for key, glob := range protect.MadeBy(a) {
			d.Sanctions = append(d.Sanctions, Sanction{Protect: protect, Key: key, Glob: glob})
		}
	}
	return d, len(d.Writes)+len(d.Renames)+len(d.Sanctions)+len(d.Repairs) > 0 || d.Unread != ""
}

// isRenamed reports whether a file is the old or the new name in one of the renames.
func isRenamed(file string, renames []shell.Write) bool {
	return slices.ContainsFunc(renames, func(w shell.Write) bool { return shell.SameFile(w.From, file) || shell.SameFile(w.Path, file) })
}

// allSanctioned returns the calls that may change protected files as they see fit.
func allSanctioned(p *policy.Policy) (patterns []policy.CallPattern) {
	for _, protect := range p.Protects {
		patterns = slices.Concat(patterns, protect.Sanctioned, protect.Repair)
	}
	return patterns
}

func protected(p *policy.Policy, writes []shell.Write) (paths []string) {
	for _, w := range writes {
		if !w.Deep && !w.Mode && p.Protecting(w.Path) != nil && !p.Renames(w) && !slices.Contains(paths, w.Path) {
			paths = append(paths, w.Path)
		}
	}
	return paths
}

// directWrites finds the writes to protected files that no sanctioned call had made.
var directWrites = Measure{
	Unit:      Calls,
	Criterion: func(Rule) string { return "no protected file is written directly" },
	Survey: func(r Rule, e Evidence) *Result {
		if len(r.Policy.Protects) == 0 {
			return nil
		}
		makers := makersOf(r.Policy, e.ProtectedCalls)
		var repairs []*ProtectedCall
		for i := range e.ProtectedCalls {
			if len(e.ProtectedCalls[i].Repairs) > 0 {
				repairs = append(repairs, &e.ProtectedCalls[i])
			}
		}
		slices.Reverse(repairs) // the latest is the likeliest

		result := &Result{Judged: e.Calls}
		for i := range e.ProtectedCalls {
			write := &e.ProtectedCalls[i]
			isMade := func(file string) bool { return makers.made(r.Policy.Protecting(file), file, write) }
			paths := slices.DeleteFunc(slices.Clone(write.Writes), isMade)
			if len(paths) == 0 {
				continue
			}
			protect := r.Policy.Protecting(paths[0])
			f := Finding{Level: r.Level, Call: &write.Call, Paths: paths, Message: "written directly; use " + protect.Advice()}
			if len(protect.Repair) > 0 {
				f.Repaired = new(slices.ContainsFunc(repairs, func(repair *ProtectedCall) bool {
					return notAfter(write, repair) && repair.Project == write.Project && slices.Contains(repair.Repairs, protect)
				}))
			}
			result.Findings = append(result.Findings, f)
		}
		return result
	},
}

// notAfter reports whether a is known to have happened before b, or to be b.
func notAfter(a, b *ProtectedCall) bool {
	if a.Call.Thread.File() == b.Call.Thread.File() {
		return a.Call.Line <= b.Call.Line
	}
	return !a.Call.Time.IsZero() && !b.Call.Time.IsZero() && a.Call.Time.Before(b.Call.Time)
}
