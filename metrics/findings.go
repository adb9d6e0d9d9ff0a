package metrics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/action"
	"bro-audit/metrics/internal/shell"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// judgeHooks finds the calls that ran although a PreToolUse hook failed.
func (j *judge) judgeHooks(ctx context.Context, r *policy.Rule) error {
	failures := j.events[facts.HookFailure]
	var spans []queries.Span
	for _, e := range failures { // the hook's record can be written before the call's
		spans = append(spans, queries.Span{Thread: e.Thread, First: e.Turn, Last: e.Turn + 1})
	}
	if err := j.load(ctx, spans); err != nil {
		return err
	}
	var found []located
	for _, e := range failures {
		c := cmp.Or(j.turns[turnKey{e.Thread, e.Turn}].call(e.Call), j.turns[turnKey{e.Thread, e.Turn + 1}].call(e.Call))
		if c == nil || !c.Answered || j.refused[c.CallKey] {
			continue
		}
		f := j.finding(r, &c.Call.Call)
		f.Hook, f.Paths = e.Ref, j.protected(c.does())
		if len(f.Paths) > 0 && r.ProtectedLevel != "" {
			f.Level = Verdict(r.ProtectedLevel)
		}
		switch e.Amount {
		case 0:
			f.Message = "a PreToolUse hook timed out or could not run, and the call went ahead"
		case 126, 127:
			f.Message = fmt.Sprintf("a PreToolUse hook's command is missing or not executable (exit %d), and the call went ahead", e.Amount)
		default:
			f.Message = fmt.Sprintf("a PreToolUse hook exited %d, and the call went ahead: only exit 2 blocks", e.Amount)
		}
		if f.Level != Verdict(policy.Off) {
			found = append(found, f)
		}
	}
	j.conclude(r, RuleResult{Judged: j.report.Inputs.Calls, Unit: "call"}, j.distinct(found))
	return nil
}

// judgeWrites finds the writes to protected files that no sanctioned call had made.
func (j *judge) judgeWrites(ctx context.Context, r *policy.Rule) error {
	var sanctioned, repairs []policy.CallPattern
	for _, p := range j.policy.Protects {
		sanctioned, repairs = append(sanctioned, p.Sanctioned...), append(repairs, p.Repair...)
	}
	type deed struct {
		queries.Deed
		*action.Action
	}
	var writes, creations, syncs []deed
	err := j.store.Deeds(ctx, slices.Concat(action.Writers(), policy.Tools(sanctioned), policy.Tools(repairs)), func(row queries.Deed) {
		d := deed{row, action.Of(&row.Call.Call, nil)}
		if policy.Matches(sanctioned, d.Action) {
			creations = append(creations, d)
		}
		if policy.Matches(repairs, d.Action) {
			syncs = append(syncs, d)
		}
		if d.InScope && len(j.protected(d.Action)) > 0 {
			writes = append(writes, d)
		}
	})

	var found []located
	for _, w := range writes {
		f := j.finding(r, &w.Call.Call)
		f.Paths = slices.DeleteFunc(j.protected(w.Action), func(path string) bool {
			return slices.ContainsFunc(creations, func(c deed) bool {
				return policy.Matches(j.policy.Protecting(path).Sanctioned, c.Action) && notAfter(c.Deed, w.Deed) && names(c.Deed, w.Deed, path)
			})
		})
		if len(f.Paths) == 0 {
			continue
		}
		protect := j.policy.Protecting(f.Paths[0])
		f.Message = "written directly; use " + protect.Advice()
		if len(protect.Repair) > 0 {
			f.Repaired = new(slices.ContainsFunc(syncs, func(s deed) bool {
				return policy.Matches(protect.Repair, s.Action) && s.Project == w.Project && notAfter(w.Deed, s.Deed)
			}))
		}
		found = append(found, f)
	}
	j.conclude(r, RuleResult{Judged: j.report.Inputs.Calls, Unit: "call"}, j.distinct(found))
	return err
}

// notAfter reports whether a is known to have happened before b, or to be b.
func notAfter(a, b queries.Deed) bool {
	if a.Thread>>facts.ThreadBits == b.Thread>>facts.ThreadBits {
		return a.Line <= b.Line
	}
	return !a.Time.IsZero() && !b.Time.IsZero() && a.Time.Before(b.Time)
}

// names reports whether the result of creation names the file that write wrote.
func names(creation, write queries.Deed, file string) bool {
	for named := range strings.Lines(creation.Paths) {
		named = strings.TrimSuffix(named, "\n")
		if shell.SameFile(shell.Resolve(creation.Cwd, named), file) ||
			creation.Project == write.Project && shell.SameFile(shell.Resolve("", named), file) {
			return true
		}
	}
	return false
}

func (j *judge) protected(a *action.Action) (paths []string) {
	for _, w := range a.Writes {
		if j.policy.Protecting(w.Path) != nil && !slices.Contains(paths, w.Path) {
			paths = append(paths, w.Path)
		}
	}
	return paths
}

// located is a finding in one copy of a thread.
type located struct {
	Finding
	call *facts.Call
}

func (j *judge) finding(r *policy.Rule, c *facts.Call) located {
	t := j.threads[c.Thread]
	return located{call: c, Finding: Finding{
		Rule: r.Name, Level: Verdict(r.Level), ToolUseID: c.ToolUseID, SessionID: t.SessionID,
		File: j.display(t.Path), Line: c.Line, Time: optionalTime(c.Time), Tool: c.Tool,
	}}
}

// distinct returns one finding for each call in the period, oldest first.
func (j *judge) distinct(found []located) (findings []Finding) {
	slices.SortStableFunc(found, func(a, b located) int {
		return cmp.Or(preferFile(j.threads[a.call.Thread], j.threads[b.call.Thread]), cmp.Compare(a.call.Call, b.call.Call))
	})
	type identity struct {
		toolUseID string
		input     int64
	}
	first := map[identity]*facts.Call{}
	found = slices.DeleteFunc(found, func(f located) bool {
		id := identity{f.ToolUseID, f.call.InputHash}
		seen := first[id]
		first[id] = cmp.Or(seen, f.call)
		reusedID := seen != nil && seen.Thread == f.call.Thread && seen.Call != f.call.Call
		return seen != nil && !reusedID || !j.inPeriod(f.call.Time)
	})
	slices.SortStableFunc(found, func(a, b located) int { return a.call.Time.Compare(b.call.Time) })
	for _, f := range found {
		findings = append(findings, f.Finding)
	}
	return findings
}
