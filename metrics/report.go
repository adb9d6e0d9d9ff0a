package metrics

import (
	"time"

	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/queries"
)

// Report is everything that one judgement found. Its JSON form is a contract:
// fields may be added, and never removed or retyped. Lists are never null.
type Report struct {
	Schema      int           `json:"schema"`
	Verdict     Verdict       `json:"verdict"`
	Reasons     []string      `json:"reasons"`
	Strength    *Strength     `json:"strength"` // of a pass that judged some blocks
	Scope       Scope         `json:"scope"`
	Policy      PolicySummary `json:"policy"`
	Inputs      Inputs        `json:"inputs"`
	Latest      *Session      `json:"latest_session"`
	Rules       []RuleResult  `json:"rules"`
	Spent       Cost          `json:"spent"`  // in all episodes
	Causes      []Cause       `json:"causes"` // costliest first
	Hooks       []Hook        `json:"hooks"`
	Advice      []Advice      `json:"advice"`
	Guards      []Total       `json:"guards"`
	Days        []Total       `json:"days"`
	Files       []FileTotal   `json:"reread_files"`
	Blocks      []*Block      `json:"blocks"`   // oldest first
	Episodes    []*Episode    `json:"episodes"` // oldest first
	Findings    []Finding     `json:"findings"`
	Audit       *AuditSummary `json:"audit"` // if there is an audit log
	Warnings    []string      `json:"warnings"`
	Diagnostics []Diagnostic  `json:"diagnostics"`

	Unclaimed []Cluster `json:"-"`
	News      []string  `json:"-"` // the rules that have failed since the last prompt

	split [2]queries.Extent // see Options.SplitAt
}

// The types that the stages fill in.
type (
	// Verdict is the answer of a report, of one rule or of one block.
	Verdict = verdict.Verdict
	// Strength says how high a failure rate a pass still leaves room for.
	Strength = verdict.Strength
	// RuleResult is how one rule fared.
	RuleResult = verdict.RuleResult
	// Requirement asks for at least Count judged blocks of a guard.
	Requirement = verdict.Requirement
	// Skill is a plugin's recovery skill.
	Skill = measure.Skill
)

// The verdicts. A report has one of the first three; a rule any but Inconclusive.
const (
	Pass         = verdict.Pass
	Fail         = verdict.Fail
	Inconclusive = verdict.Inconclusive
	Warn         = verdict.Warn
	NotExercised = verdict.NotExercised
)

// RecoveryHeading is the title of the section that a recovery skill must have.
const RecoveryHeading = measure.RecoveryHeading

// Scope says what a report covers.
type Scope struct {
	Sources  []string   `json:"sources"` // where transcripts were looked for
	Store    string     `json:"store,omitempty"`
	Project  string     `json:"project,omitempty"`
	Sessions []string   `json:"sessions,omitempty"`
	Guards   []string   `json:"guards,omitempty"`
	Causes   []string   `json:"causes,omitempty"`
	Origins  []string   `json:"origins,omitempty"`
	Since    *time.Time `json:"since,omitempty"`
	Until    *time.Time `json:"until,omitempty"`
	Last     int        `json:"last,omitempty"`
	TimeZone string     `json:"time_zone"`
}

// PolicySummary says which policy was judged.
type PolicySummary struct {
	Presets   []string `json:"presets"`
	File      string   `json:"file,omitempty"`
	Window    int      `json:"window"`
	MinBlocks int      `json:"min_blocks"`
	PricesOf  string   `json:"prices_of"` // the day of the price table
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
	ID           string     `json:"id"`
	Project      string     `json:"project"`
	End          *time.Time `json:"end"`
	Turns        int        `json:"turns"`
	Blocks       int        `json:"blocks"`
	Failed       int        `json:"failed"`
	RereadTokens int        `json:"reread_tokens"`
}

// Total sums up the blocks of a guard kind, or of a day. Each read counts once.
type Total struct {
	Name         string `json:"name"`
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
	Path      string `json:"path"`
	Set       string `json:"set"`
	Reads     int    `json:"reads"`
	Tokens    int    `json:"tokens"`
	Estimated bool   `json:"tokens_estimated"`
}

// Finding is something that a rule found outside any block's window.
type Finding struct {
	Rule      string     `json:"rule"`
	Level     Verdict    `json:"level"` // Fail or Warn
	ToolUseID string     `json:"tool_use_id"`
	SessionID string     `json:"session_id"`
	File      string     `json:"file"`
	Line      int        `json:"line"`
	Time      *time.Time `json:"time"`
	Tool      string     `json:"tool"`
	Message   string     `json:"message"`
	Paths     []string   `json:"paths,omitempty"`    // the protected files that the call wrote
	Repaired  *bool      `json:"repaired,omitempty"` // by a later sync
	Hook      string     `json:"hook,omitempty"`     // text: the command that failed
	Cause     string     `json:"cause,omitempty"`    // its name
}

// Diagnostic is a place in the input that could not be read.
type Diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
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
