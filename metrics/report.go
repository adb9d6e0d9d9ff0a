package metrics

import "time"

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
	Guards      []Total       `json:"guards"`
	Days        []Total       `json:"days"`
	Files       []FileTotal   `json:"reread_files"`
	Blocks      []*Block      `json:"blocks"` // oldest first
	Findings    []Finding     `json:"findings"`
	Audit       *AuditSummary `json:"audit"` // if there is an audit log
	Warnings    []string      `json:"warnings"`
	Diagnostics []Diagnostic  `json:"diagnostics"`

	Unclaimed []Cluster `json:"-"`
	News      []string  `json:"-"` // the rules that have failed since the last prompt
}

// Verdict is the answer of a report, or of one rule.
type Verdict string

// The verdicts. A report has one of the first three; a rule any but Inconclusive.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Warn         Verdict = "warn"
	NotExercised Verdict = "not_exercised"
)

// Strength says how high a failure rate a pass still leaves room for.
type Strength struct {
	Blocks   int     `json:"blocks"`
	Failures int     `json:"failures"`
	MaxRate  float64 `json:"max_rate"` // at 95% confidence, if blocks are independent
}

// Scope says what a report covers.
type Scope struct {
	Sources  []string   `json:"sources"` // where transcripts were looked for
	Store    string     `json:"store,omitempty"`
	Project  string     `json:"project,omitempty"`
	Sessions []string   `json:"sessions,omitempty"`
	Guards   []string   `json:"guards,omitempty"`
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
}

// Inputs counts what was in scope.
type Inputs struct {
	Files        int `json:"files"`
	Sessions     int `json:"sessions"`
	Turns        int `json:"turns"`
	Calls        int `json:"calls"`
	LostRecords  int `json:"lost_records"`
	SkippedFiles int `json:"skipped_files"`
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

// RuleResult is how one rule fared.
type RuleResult struct {
	ID             string  `json:"id"`
	Verdict        Verdict `json:"verdict"`
	Judged         int     `json:"judged"`
	Failed         int     `json:"failed"`
	Open           int     `json:"open"`   // judged, not failed, and not yet decided
	Waived         int     `json:"waived"` // would have failed
	Unit           string  `json:"unit"`   // of the counts: block, call or file
	Criterion      string  `json:"criterion"`
	MaxFailureRate float64 `json:"max_failure_rate,omitempty"`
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
}

// Diagnostic is a place in the input that could not be read.
type Diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// HideText removes commands, refusals and whatever else quotes a transcript or
// an audit log at length, so that r can go into a public log.
func (r *Report) HideText() {
	for _, b := range r.Blocks {
		b.Command, b.Refusal = "", ""
		for i := range b.Audit {
			b.Audit[i].Summary = ""
		}
		for _, step := range b.Steps {
			for i := range step.Calls {
				step.Calls[i].Command = ""
			}
		}
	}
	for i := range r.Findings {
		r.Findings[i].Hook = ""
	}
	r.Unclaimed = nil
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
