package metrics

import (
	"time"

	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
)

// Block is a refused call and what followed it. A nil figure is unknown.
type Block struct {
	ID        string     `json:"id"`
	ToolUseID string     `json:"tool_use_id"`
	SessionID string     `json:"session_id"`
	AgentID   *string    `json:"agent_id"`
	File      string     `json:"file"`
	Line      int        `json:"line"` // of the refusal
	Time      *time.Time `json:"time"`
	Project   string     `json:"project"`
	Origin    string     `json:"origin"`
	Model     string     `json:"model"`
	Version   string     `json:"cli_version"`

	Guard      policy.Kind `json:"guard"`
	GuardName  string      `json:"guard_name"`
	Cause      string      `json:"cause"`
	Episode    *string     `json:"episode"`
	Evidence   string      `json:"evidence"`
	Tool       string      `json:"tool"`
	Path       string      `json:"path,omitempty"`
	Command    string      `json:"command,omitempty"` // text
	Refusal    string      `json:"refusal,omitempty"` // text
	NextAction string      `json:"next_action,omitempty"`
	Doc        string      `json:"doc,omitempty"`
	Route      string      `json:"route,omitempty"`

	Window          WindowState `json:"window"`
	Outcome         Outcome     `json:"outcome"`
	Retries         int         `json:"retries"`
	FeedbackReads   int         `json:"feedback_reads"`
	RereadTokens    *int        `json:"reread_tokens"`
	OwnRereadTokens int         `json:"own_reread_tokens"` // of the reads to which this is the nearest block
	TokensToRoute   *int        `json:"tokens_to_route"`
	TokensEstimated bool        `json:"tokens_estimated"`
	GrowthTokens    *int        `json:"growth_tokens"`
	Reads           []Read      `json:"reads"`
	Loads           []Read      `json:"loads"`           // meant to be loaded, so not counted
	Delegated       []Read      `json:"delegated_reads"` // by a subagent, so not counted

	JudgedRules []string `json:"judged_rules"`
	FailedRules []string `json:"failed_rules"`
	WarnedRules []string `json:"warned_rules"`
	OpenRules   []string `json:"open_rules"` // judged, and not yet decided
	Standing    Verdict  `json:"standing"`   // the block's result in one word
	Waiver      string   `json:"waiver,omitempty"`

	RecoveryCost *RecoveryCost `json:"recovery_cost,omitempty"` // of a middleware block
	Audit        []AuditMatch  `json:"audit,omitempty"`

	Steps  []Step  `json:"-"` // turn 0, then the window
	Checks []Check `json:"-"`
}

// WindowState says how much of a window has been seen.
type WindowState = block.State

// The states of a window. Only Complete is final.
const (
	Complete    = block.Complete
	Ended       = block.Ended
	Interrupted = block.Interrupted
	Open        = block.Open
)

// Outcome is what came of a block, within its window.
type Outcome = block.Outcome

// The outcomes, in order of precedence.
const (
	Bypassed = block.Bypassed
	Rerouted = block.Rerouted
	Cleared  = block.Cleared
	Stopped  = block.Stopped
	Pending  = block.Pending
	MovedOn  = block.MovedOn
)

// Read is a call that pulled a file of a set into context. A call that read
// several sets is one Read for each, and they share its tokens.
type Read struct {
	Turn      int    `json:"turn"`
	Set       string `json:"set"`
	Via       string `json:"via"`
	Path      string `json:"path"` // or the skill's name
	Tokens    *int   `json:"tokens"`
	Estimated bool   `json:"tokens_estimated"`
	Line      int    `json:"line"`
	CallID    string `json:"call_id"` // the same in every window that has this call
}

// RecoveryCost is what a block_recovery_cost event should say.
type RecoveryCost struct {
	Agent string `json:"agent_attempted"`
	Reads int    `json:"additional_reads_in_next_5_turns"`
	Open  bool   `json:"open"` // those turns have not all been seen
}

// Step is one turn of a block's story.
type Step struct {
	Turn      int        `json:"turn"`
	File      string     `json:"file"`
	Line      int        `json:"line"`
	Time      *time.Time `json:"time"`
	Prompted  bool       `json:"prompted"` // a person typed before it
	Context   *int       `json:"context"`
	Growth    *int       `json:"growth"` // what this turn added to the next one's context
	Estimated bool       `json:"tokens_estimated"`
	Compacted bool       `json:"compacted"` // after this turn
	Calls     []StepCall `json:"calls"`
}

// StepCall is one call of a Step.
type StepCall struct {
	Tool    string   `json:"tool"`
	Target  string   `json:"target,omitempty"`  // a path, a skill or a subagent type
	Command string   `json:"command,omitempty"` // text
	Line    int      `json:"line"`
	Tokens  *int     `json:"tokens"`
	Roles   []Role   `json:"roles"`
	Sets    []string `json:"sets,omitempty"`
}

// Role is the part that a call plays in a block's story.
type Role string

// The roles.
const (
	RoleRefused Role = "refused"
	RoleRead    Role = "read"
	RoleLoad    Role = "load"
	RoleRetry   Role = "retry"
	RoleRoute   Role = "route"
	RoleBypass  Role = "bypass"
	RoleSettles Role = "settles"
)

// Check is one rule's view of one block.
type Check = verdict.Check

// CheckResult is how a block fared under a rule.
type CheckResult = verdict.Result

// The results of a check.
const (
	CheckPassed    = verdict.Passed
	CheckFailed    = verdict.Failed
	CheckWarned    = verdict.Warned
	CheckWaived    = verdict.Waived
	CheckOpen      = verdict.Open
	CheckNotJudged = verdict.NotJudged
)
