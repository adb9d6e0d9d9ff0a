package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/metrics"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// policyFlags choose the policy.
type policyFlags struct {
	file         string
	presets      []string
	window       number
	minBlocks    number
	maxBlocks    number
	requireRules []string
}

func (f *policyFlags) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "policy", "", "use this policy `FILE` (default: the nearest "+policy.FileName+")")
	cmd.Flags().StringSliceVar(&f.presets, "preset", nil,
		"extend this preset in place of tmb (`NAME`: "+strings.Join(policy.PresetNames(), ", ")+")")
	complete(cmd, "preset", policy.PresetNames())
}

func (f *policyFlags) windowFlag(cmd *cobra.Command) {
	f.window = number{low: 1, high: policy.MaxWindow}
	cmd.Flags().Var(&f.window, "window", "look at this many turns after a block (default 3)")
}

// policyIn returns the policy that holds in dir.
func (f *policyFlags) policyIn(dir string) (*policy.Policy, error) {
	file := f.file
	if file == "" && dir != "" {
		file = policy.Find(dir)
	}
	p, err := metrics.LoadPolicy(file, f.presets)
	if err != nil {
		return nil, err
	}
	p.Window = cmp.Or(f.window.value, p.Window)
	p.MinBlocks = cmp.Or(f.minBlocks.value, p.MinBlocks)
	p.MaxBlocks = cmp.Or(f.maxBlocks.value, p.MaxBlocks)
	p.RequireRules = append(p.RequireRules, f.requireRules...)
	var names []string
	for _, r := range p.Rules {
		names = append(names, r.Name)
	}
	for _, id := range f.requireRules {
		if !slices.Contains(names, id) {
			return nil, fmt.Errorf("--require-rule: unknown rule %q; accepted: %s", id, strings.Join(names, ", "))
		}
	}
	return p, nil
}

// filters narrow what is judged.
type filters struct {
	all                     bool
	sessions                []string
	project                 string
	since, until            date
	last                    number
	guards, causes, origins []string
}

func (f *filters) blockFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.project, "project", "", "only sessions that started in this `FOLDER`, or in one of that name")
	cmd.Flags().StringSliceVar(&f.guards, "guard", nil, "only blocks of this `GUARD` (repeatable)")
	cmd.Flags().StringArrayVar(&f.causes, "cause", nil, "only blocks of the cause with this `NAME` (repeatable)")
	complete(cmd, "guard", new(policy.Policy).GuardNames())
}

func (f *filters) flags(a *app, cmd *cobra.Command) {
	f.since = date{zone: a.zone}
	f.until = date{zone: a.zone, wholeDay: true}
	f.last = number{low: 1}
	f.blockFlags(cmd)
	cmd.Flags().BoolVar(&f.all, "all", false, "cover every project in the store, not only the current one")
	cmd.Flags().StringSliceVar(&f.sessions, "session", nil, "only the session with this `ID`, or start of one (repeatable)")
	cmd.Flags().StringSliceVar(&f.origins, "origin", nil,
		"only history that was imported under this `NAME`, or "+queries.Local+" (repeatable)")
	cmd.Flags().Var(&f.since, "since", "only from this day or time on, in your time zone; also 7d or 12h")
	cmd.Flags().Var(&f.until, "until", "only up to the end of this day, or up to this time")
	cmd.Flags().Var(&f.last, "last", "only the N latest sessions")
}

// job is a command's input, policy and filters.
type job struct {
	input
	policyFlags
	filters
	options metrics.Options
}

func (j *job) flags(a *app, cmd *cobra.Command) {
	j.input.flags(cmd)
	j.policyFlags.flags(cmd)
	j.windowFlag(cmd)
	j.filters.flags(a, cmd)
}

// prepare checks the flags before any work is done, and returns the policy.
func (a *app) prepare(j *job) (*policy.Policy, error) {
	p, err := j.policyIn(a.dir)
	if err != nil {
		return nil, err
	}
	if !j.since.IsZero() && !j.until.IsZero() && !j.since.Before(j.until.Time) {
		return nil, errors.New("--since is not before --until, so nothing could fit")
	}
	o := &j.options
	o.Input.Dir = a.dir
	o.Zone = a.zone
	o.Filter.Guards = j.guards
	o.Filter.Causes = j.causes
	o.Filter.Scope = queries.Scope{
		Sessions: j.sessions, Origins: j.origins, Since: j.since.Time, Until: j.until.Time, Last: policy.Value(j.last.value, 0),
	}
	switch {
	case j.project != "" && !strings.ContainsAny(j.project, `/\.`):
		o.Filter.Scope.Projects = append([]string{j.project}, spellings(j.project)...)
	case j.project != "":
		o.Filter.Scope.Projects = append(spellings(j.project), j.project)
	case !j.all && len(j.sessions)+len(j.paths)+len(j.origins) == 0 && !j.demo && a.dir != "":
		project, _, _ := strings.Cut(a.dir, filepath.FromSlash("/.claude/worktrees/"))
		o.Filter.Here = spellings(project)
	}
	for _, guard := range j.guards {
		if err := checkGuard("--guard", guard, p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func checkGuard(flag, guard string, p *policy.Policy) error {
	if slices.Contains(p.GuardNames(), guard) {
		return nil
	}
	return fmt.Errorf("%s: unknown guard %q; accepted: %s, or the name of a guard in `bro-audit policy show`",
		flag, guard, strings.Join(new(policy.Policy).GuardNames(), ", "))
}

func parseRequirement(s string, p *policy.Policy) (metrics.Requirement, error) {
	guard, count, hasCount := strings.Cut(s, "=")
	n, err := strconv.Atoi(count)
	if !hasCount {
		n, err = 1, nil
	}
	if err != nil || n < 1 {
		return metrics.Requirement{}, fmt.Errorf("--require %s: accepted: GUARD, or GUARD=N with N of 1 or more", s)
	}
	return metrics.Requirement{Guard: guard, Count: n}, checkGuard("--require", guard, p)
}

// followUp asks a store more about a report, before the store is released.
type followUp func(*loaded, *report.Report) error

// judge loads the job's input and judges it. then may be nil.
func (a *app) judge(ctx context.Context, j *job, p *policy.Policy, then followUp) (_ *report.Report, err error) {
	l, err := a.load(ctx, &j.input)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	o := j.options
	o.Input.Sources = l.sources
	o.Input.Store = l.path
	o.Input.Unreadable = unreadable(l.summary.Problems)
	o.Filter.Scope.Files = l.files
	o.Input.Skipped = l.list.Others
	r, err := metrics.Judge(ctx, l.Store, p, o)
	if err != nil || then == nil {
		return r, err
	}
	return r, then(l, r)
}

// run is prepare and judge, for the commands that need nothing in between.
func (a *app) run(ctx context.Context, j *job, paths []string, then followUp) (*report.Report, error) {
	j.paths = paths
	p, err := a.prepare(j)
	if err != nil {
		return nil, err
	}
	return a.judge(ctx, j, p, then)
}
