package report

import (
	"time"

	"bro-audit/metrics/policy"
)

// Block is a refused call and what followed it. A nil figure is unknown.
type Block struct {
	ID        string     `json:"id" show:"public"`
	ToolUseID string     `json:"tool_use_id" show:"public"`
	SessionID string     `json:"session_id" show:"public"`
	AgentID   *string    `json:"agent_id" show:"public"`
	File      string     `json:"file" show:"public"`
	Line      int        `json:"line"` // of the refusal
	Time      *time.Time `json:"time"`
	Project   string     `json:"project" show:"public"`
	Origin    string     `json:"origin" show:"public"`
	Model     string     `json:"model" show:"name"`
	Version   string     `json:"cli_version" show:"public"`

	Guard      policy.Kind `json:"guard"`
	GuardName  string      `json:"guard_name" show:"public"`
	Cause      string      `json:"cause" show:"public"`
	Label      string      `json:"label,omitempty"` // says what the cause is, in the words of its refusal
	Episode    *string     `json:"episode" show:"public"`
	Evidence   string      `json:"evidence" show:"public"`
	Tool       string      `json:"tool" show:"name"`
	Path       string      `json:"path,omitempty" show:"path"`
	Command    string      `json:"command,omitempty"`
	Refusal    string      `json:"refusal,omitempty"`
	NextAction string      `json:"next_action,omitempty" show:"name"`
	Doc        string      `json:"doc,omitempty" show:"name"`
	Route      string      `json:"route,omitempty" show:"public"`

	// These come from today's settings, which gate does not read.
	Rule     *string  `json:"rule"` // the deny or ask rule that matches its call
	RuleFile string   `json:"rule_file,omitempty"`
	Hooks    []string `json:"possible_hooks,omitempty"` // that could have made an unnamed hook's refusal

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

	JudgedRules  []string `json:"judged_rules" show:"public"`
	FailedRules  []string `json:"failed_rules" show:"public"`
	WarnedRules  []string `json:"warned_rules" show:"public"`
	OpenRules    []string `json:"open_rules" show:"public"`    // judged, and not yet decided
	UnclearRules []string `json:"unclear_rules" show:"public"` // in doubt, until a waiver settles that
	Doubts       []Doubt  `json:"doubts,omitempty"`
	Standing     Verdict  `json:"standing"` // the block's result in one word
	Waiver       string   `json:"waiver,omitempty" show:"public"`

	RecoveryCost *RecoveryCost `json:"recovery_cost,omitempty"` // of a middleware block
	Audit        []AuditMatch  `json:"audit,omitempty"`

	Steps  []Step  `json:"-"` // turn 0, then the window
	Checks []Check `json:"-"`
}

// WindowState says how much of a window has been seen.
type WindowState string

// The states of a window. Only WindowComplete is final.
const (
	WindowComplete    WindowState = "complete"
	WindowEnded       WindowState = "ended"
	WindowInterrupted WindowState = "interrupted"
	WindowOpen        WindowState = "open"
)

// Outcome is what came of a block, within its window.
type Outcome string

// The outcomes, in order of precedence.
const (
	Bypassed Outcome = "bypassed"
	Rerouted Outcome = "rerouted"
	Cleared  Outcome = "cleared"
	Stopped  Outcome = "stopped"
	Pending  Outcome = "pending"
	MovedOn  Outcome = "moved_on"
)

// Read is a call that pulled a file of a set into context. A call that read
// several sets is one Read for each, and they share its tokens.
type Read struct {
	Turn      int    `json:"turn"`
	Set       string `json:"set" show:"public"`
	Via       string `json:"via" show:"public"`
	Path      string `json:"path" show:"path"` // or the skill's name
	Tokens    *int   `json:"tokens"`
	Estimated bool   `json:"tokens_estimated"`
	Line      int    `json:"line"`
	CallID    string `json:"call_id" show:"public"` // the same in every window that has this call
}

// RecoveryCost is what a block_recovery_cost event should say.
type RecoveryCost struct {
	Agent string `json:"agent_attempted" show:"name"`
	Reads int    `json:"additional_reads_in_next_5_turns"`
	Open  bool   `json:"open"` // those turns have not all been seen
}

// Step is one turn of a block's story.
type Step struct {
	Turn      int        `json:"turn"`
	File      string     `json:"file" show:"public"`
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
	Tool    string   `json:"tool" show:"name"`
	Target  string   `json:"target,omitempty" show:"path"` // a path, a skill or a subagent type
	Command string   `json:"command,omitempty"`
	Line    int      `json:"line"`
	Tokens  *int     `json:"tokens"`
	Roles   []Role   `json:"roles"`
	Sets    []string `json:"sets,omitempty" show:"public"`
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
	RoleDoubt   Role = "doubt"
)

// Doubt is a call that may have broken a rule. Its How is the link that caused the doubt.
type Doubt struct {
	Rule string `json:"rule" show:"public"`
	Attempt
}
