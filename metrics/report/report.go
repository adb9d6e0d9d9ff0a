// Package report has the types and the words of a Report. Package metrics fills one in, and
// package reports renders it. It imports no stage.
package report

import (
	"fmt"
	"time"
)

// Report is everything that one judgement found. Its JSON form is a contract:
// fields may be added, and never removed or retyped. Lists are never null.
// A text field is hidden from public logs unless it has a `show` tag: see Shown.
type Report struct {
	Schema      int           `json:"schema"`
	Verdict     Verdict       `json:"verdict"`
	Reasons     []string      `json:"reasons" show:"public"`
	Strength    *Strength     `json:"strength"` // of a pass that judged some blocks
	Scope       Scope         `json:"scope"`
	Policy      PolicySummary `json:"policy"`
	Inputs      Inputs        `json:"inputs"`
	Latest      *Session      `json:"latest_session"`
	Rules       []RuleResult  `json:"rules"`
	Spent       Cost          `json:"spent"`  // in all episodes
	Causes      []Cause       `json:"causes"` // costliest first
	Hooks       []Hook        `json:"hooks"`
	Bill        []BillItem    `json:"bill"`      // largest first
	BillDays    []BillDay     `json:"bill_days"` // oldest first
	Advice      []Advice      `json:"advice"`
	Guards      []Total       `json:"guards"`
	Days        []Total       `json:"days"`
	Files       []FileTotal   `json:"reread_files"`
	Blocks      []*Block      `json:"blocks"`   // oldest first
	Episodes    []*Episode    `json:"episodes"` // oldest first
	Findings    []Finding     `json:"findings"`
	Audit       *AuditSummary `json:"audit"` // if there is an audit log
	Warnings    []string      `json:"warnings" show:"public"`
	Diagnostics []Diagnostic  `json:"diagnostics"`

	News []string `json:"-" show:"public"` // the rules that have failed since the last prompt
	// BillBefore and BillAfter are the bill on the two sides of the time at which a comparison splits the history.
	BillBefore, BillAfter []BillItem `json:"-"`
	// Informal says that nobody asked for a verdict, and that the history shows no sign of the default
	// preset's plugin. Such a report leads with what the guards cost.
	Informal bool `json:"-"`
}

// RecoveryHeading is the title of the section that a recovery skill must have.
const RecoveryHeading = "Block-event recovery"

// Scope says what a report covers.
type Scope struct {
	Sources  []string   `json:"sources" show:"public"` // where transcripts were looked for
	Store    string     `json:"store,omitempty" show:"public"`
	Project  string     `json:"project,omitempty" show:"public"`
	Sessions []string   `json:"sessions,omitempty" show:"public"`
	Guards   []string   `json:"guards,omitempty" show:"public"`
	Causes   []string   `json:"causes,omitempty" show:"public"`
	Origins  []string   `json:"origins,omitempty" show:"public"`
	Since    *time.Time `json:"since,omitempty"`
	Until    *time.Time `json:"until,omitempty"`
	Last     int        `json:"last,omitempty"`
	TimeZone string     `json:"time_zone" show:"public"`
}

// PolicySummary says which policy was judged.
type PolicySummary struct {
	Presets   []string `json:"presets" show:"public"`
	File      string   `json:"file,omitempty" show:"public"`
	Window    int      `json:"window"`
	MinBlocks int      `json:"min_blocks"`
	PricesOf  string   `json:"prices_of" show:"public"` // the day of the price table
}

// Inputs counts what was in scope.
type Inputs struct {
	Files         int      `json:"files"`
	Sessions      int      `json:"sessions"`
	Turns         int      `json:"turns"`
	Calls         int      `json:"calls"`
	LostRecords   int      `json:"lost_records"`
	SkippedFiles  int      `json:"skipped_files"`
	CutRuns       int      `json:"cut_runs"` // streams that stop before their result
	Unanalysed    int      `json:"unanalysed_commands"`
	USD           *float64 `json:"usd"` // of every turn that has a price
	UnpricedTurns int      `json:"unpriced_turns"`
}

// Session sums up one session.
type Session struct {
	ID           string     `json:"id" show:"public"`
	Project      string     `json:"project" show:"public"`
	End          *time.Time `json:"end"`
	Turns        int        `json:"turns"`
	Blocks       int        `json:"blocks"`
	Failed       int        `json:"failed"`
	RereadTokens int        `json:"reread_tokens"`
}

// Total sums up the blocks of a guard kind, or of a day. Each read counts once.
type Total struct {
	Name         string `json:"name" show:"public"`
	Blocks       int    `json:"blocks"`
	Judged       int    `json:"judged"`
	Failed       int    `json:"failed"`
	Retried      int    `json:"retried"`
	Reads        int    `json:"reads"`
	RereadTokens int    `json:"reread_tokens"`
	Estimated    bool   `json:"tokens_estimated"`
}

// FileTotal is what re-reading one file has cost.
type FileTotal struct {
	Path      string `json:"path" show:"path"`
	Set       string `json:"set" show:"public"`
	Reads     int    `json:"reads"`
	Tokens    int    `json:"tokens"`
	Estimated bool   `json:"tokens_estimated"`
}

// Finding is something that a rule found outside any block's window.
type Finding struct {
	Rule      string     `json:"rule" show:"public"`
	Level     Verdict    `json:"level"` // Fail, Inconclusive or Warn
	ToolUseID string     `json:"tool_use_id" show:"public"`
	SessionID string     `json:"session_id" show:"public"`
	File      string     `json:"file" show:"public"`
	Line      int        `json:"line"`
	Time      *time.Time `json:"time"`
	Tool      string     `json:"tool" show:"name"`
	Message   string     `json:"message" show:"public"`
	Paths     []string   `json:"paths,omitempty" show:"path"`   // the protected files that the call wrote
	Repaired  *bool      `json:"repaired,omitempty"`            // by a later sync
	Hook      string     `json:"hook,omitempty"`                // the command that failed
	Cause     string     `json:"cause,omitempty" show:"public"` // its name
}

// Diagnostic is a place in the input that could not be read.
type Diagnostic struct {
	File    string `json:"file" show:"public"`
	Line    int    `json:"line"`
	Message string `json:"message" show:"public"`
}

// Failing returns the blocks that failed a rule, latest first.
func (r *Report) Failing() (blocks []*Block) {
	for i := len(r.Blocks) - 1; i >= 0; i-- {
		if len(r.Blocks[i].FailedRules) > 0 {
			blocks = append(blocks, r.Blocks[i])
		}
	}
	return blocks
}

// OptionalTime returns nil for the zero time, and for one that JSON cannot hold, which an older store may have.
func OptionalTime(t time.Time) *time.Time {
	if t.IsZero() || t.Year() < 1 || t.Year() > 9999 {
		return nil
	}
	return &t
}

// MaxText is how much of a command or a refusal a report quotes, in bytes.
const MaxText = 1000

// Warn adds a warning.
func (r *Report) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
