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

// ProtectedCall is a call that wrote a protected file, made one in the sanctioned way, or repaired the drift.
type ProtectedCall struct {
	Call      facts.Call
	Project   string
	Writes    []string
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
	if inScope {
		writes := slices.Clip(a.Written(&ran))
		if !policy.Matches(allSanctioned(p), a) {
			for _, file := range a.Changed(&ran) {
				writes = append(writes, shell.Write{Path: file})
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
	return d, len(d.Writes)+len(d.Sanctions)+len(d.Repairs) > 0 || d.Unread != ""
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
		if !w.Deep && !w.Mode && p.Protecting(w.Path) != nil && !slices.Contains(paths, w.Path) {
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
		makers, repairs := map[string][]*ProtectedCall{}, []*ProtectedCall(nil)
		for i := range e.ProtectedCalls {
			d := &e.ProtectedCalls[i]
			for _, s := range d.Sanctions {
				makers[strings.ToLower(s.Key)] = append(makers[strings.ToLower(s.Key)], d)
			}
			if len(d.Repairs) > 0 {
				repairs = append(repairs, d)
			}
		}
		slices.Reverse(repairs) // the latest is the likeliest

		result := &Result{Judged: e.Calls}
		for i := range e.ProtectedCalls {
			write := &e.ProtectedCalls[i]
			isMade := func(file string) bool { return wasMade(r.Policy.Protecting(file), file, write, makers) }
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

// wasMade reports whether a sanctioned call had made the file before it was written.
func wasMade(protect *policy.Protect, file string, write *ProtectedCall, makers map[string][]*ProtectedCall) bool {
	made := func(maker *ProtectedCall) bool {
		return notAfter(maker, write) && slices.ContainsFunc(maker.Sanctions, func(s Sanction) bool {
			switch sameProject := maker.Project == write.Project; {
			case s.Protect != protect:
				return false
			case s.Glob != "":
				return sameProject && policy.List{s.Glob}.MatchPath(file)
			default:
				return shell.SameFile(shell.Resolve(maker.Call.Cwd, s.Path), file) || sameProject && shell.SameFile(s.Path, file)
			}
		})
	}
	// A key starts the name or follows a separator, and ends it or comes before a dot.
	name := strings.ToLower(path.Base(file))
	for start := range len(name) {
		for end := start + 1; end <= len(name) && (start == 0 || strings.Contains("-_ .", name[start-1:start])); end++ {
			if (end == len(name) || name[end] == '.') && slices.ContainsFunc(makers[name[start:end]], made) {
				return true
			}
		}
	}
	return false
}

// notAfter reports whether a is known to have happened before b, or to be b.
func notAfter(a, b *ProtectedCall) bool {
	if a.Call.Thread.File() == b.Call.Thread.File() {
		return a.Call.Line <= b.Call.Line
	}
	return !a.Call.Time.IsZero() && !b.Call.Time.IsZero() && a.Call.Time.Before(b.Call.Time)
}
