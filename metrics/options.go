package metrics

import (
	"time"

	"bro-audit/internal/permission"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// Options says what to judge, how strictly, and in how much detail.
type Options struct {
	Filter   Filter
	Demands  Demands
	Detail   Detail
	Input    Input
	NoSums   bool                // leave out the totals and the bill, for a live command that shows only blocks and findings
	Settings permission.Settings // to name rules and check advice; no verdict depends on them
	Zone     *time.Location
	Split    time.Time // the bill is also summed up before this time and from it on, unless it is zero
}

// Filter chooses sessions, and blocks in them.
type Filter struct {
	Scope  queries.Scope
	Here   []string // narrows the scope to the project with one of these paths, if it has a session
	Guards []string // keeps only the blocks of these guard kinds or names
	Causes []string // and of these causes
}

// Demands is what a verdict needs beside the policy.
type Demands struct {
	Require      []Requirement
	AllowPartial bool
	Skill        *Skill // the recovery skill to check
	NoVerdict    bool   // nobody asked for one, by a policy, a preset or a flag
	IsDemo       bool   // its use of TMB is part of the story, and asks for no verdict
	SkillOnly    bool   // no transcript was asked for
}

// Input says where the facts in the store came from.
type Input struct {
	Sources    []string
	Store      string
	Unreadable []report.Diagnostic // files that should have been read; each counts as lost
	Skipped    int                 // files that were not worth reading
	Dir        string              // files below it are shown by their relative path
}

// The options that a stage defines.
type (
	// Detail asks for the parts of a report that few commands need.
	Detail = describe.Detail
	// Requirement asks for at least Count judged blocks of a guard.
	Requirement = verdict.Requirement
	// Skill is a plugin's recovery skill.
	Skill = measure.Skill
)

func (o Options) view() view.View {
	f := o.Filter
	return view.View{Since: f.Scope.Since, Until: f.Scope.Until, Guards: f.Guards, Causes: f.Causes, Dir: o.Input.Dir}
}
