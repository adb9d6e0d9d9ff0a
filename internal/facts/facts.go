// Package facts defines the rows that ingest extracts and the store keeps. A field's
// `db` tag names its column, and ",null" stores its zero value as NULL.
//
// A fact is true under every policy. A zero time means that the transcript
// gave none, and every string is valid UTF-8.
package facts

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// ThreadID identifies one copy of a thread: its file, and its place in it.
type ThreadID int64

// ThreadBits is the width of a thread's ordinal within its ThreadID.
const ThreadBits = 24

// NewThreadID returns the id of the nth thread of a file.
func NewThreadID(file int64, n int) ThreadID { return ThreadID(file<<ThreadBits | int64(n)) }

// File returns the id of the thread's file.
func (id ThreadID) File() int64 { return int64(id >> ThreadBits) }

// Ordinal returns the thread's place in its file.
func (id ThreadID) Ordinal() int { return int(id & (1<<ThreadBits - 1)) }

// ResponseState says what is known about the last response of a thread, which the CLI
// writes as several lines.
type ResponseState string

// The states.
const (
	ResponseUnknown ResponseState = ""        // more lines may follow
	ResponsePartial ResponseState = "partial" // more lines must follow
	ResponseWhole   ResponseState = "whole"   // no more lines can follow
)

// Thread is one agent's conversation, as one file has it.
type Thread struct {
	ID           ThreadID      `db:"thread_id"`
	FileID       int64         `db:"file_id"`
	SessionID    string        `db:"session_id"`
	AgentID      string        `db:"agent_id"` // empty on a main thread
	SpawnID      string        `db:"spawn_id"` // the tool_use_id that started a subagent, where the file says
	Project      string        `db:"project"`
	Plugins      string        `db:"plugins"` // name@version, separated by spaces
	Start        time.Time     `db:"first_time"`
	End          time.Time     `db:"last_time"`
	Turns        int           `db:"last_turn"`
	Calls        int           `db:"last_call"`
	LastResponse ResponseState `db:"ending"`
	Interrupted  bool          `db:"interrupted"` // a person's interrupt follows the last turn
	MemoryDir    string        `db:"memory_dir,null"`
	CostUSD      float64       `db:"cost_usd,null"`    // the CLI's own latest total
	Branched     bool          `db:"branched"`         // some turn does not follow the one before it
	HookEvents   bool          `db:"hook_events,null"` // its stream was made with --include-hook-events; set on the main thread
}

// Usage is the tokens of a response. All are zero if they are unknown.
type Usage struct {
	Input        int `db:"input_tokens"`
	CacheWrite5m int `db:"cache_write_5m_tokens"`
	CacheWrite1h int `db:"cache_write_1h_tokens"`
	CacheRead    int `db:"cache_read_tokens"`
	Output       int `db:"output_tokens"`
}

// Plus returns the sum of each field.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.Input + v.Input, u.CacheWrite5m + v.CacheWrite5m, u.CacheWrite1h + v.CacheWrite1h,
		u.CacheRead + v.CacheRead, u.Output + v.Output,
	}
}

// Max returns the larger of each field.
func (u Usage) Max(v Usage) Usage {
	return Usage{
		max(u.Input, v.Input), max(u.CacheWrite5m, v.CacheWrite5m), max(u.CacheWrite1h, v.CacheWrite1h),
		max(u.CacheRead, v.CacheRead), max(u.Output, v.Output),
	}
}

// Billing is what changes the price of a response, beside its model and its tokens.
type Billing struct {
	Fast        bool   `db:"fast,null"`   // it ran in fast mode
	Region      string `db:"region,null"` // where inference was made to run: "us", or empty for anywhere
	WebSearches int    `db:"web_searches,null"`
}

// Advisor is what a response spent on consulting another model. The response's own Usage leaves that out.
type Advisor struct {
	Model        string `db:"advisor_model,null"`
	Input        int    `db:"advisor_input_tokens,null"`
	CacheWrite5m int    `db:"advisor_cache_write_5m_tokens,null"`
	CacheWrite1h int    `db:"advisor_cache_write_1h_tokens,null"`
	CacheRead    int    `db:"advisor_cache_read_tokens,null"`
	Output       int    `db:"advisor_output_tokens,null"`
}

// Usage returns the advisor's tokens.
func (a Advisor) Usage() Usage {
	return Usage{a.Input, a.CacheWrite5m, a.CacheWrite1h, a.CacheRead, a.Output}
}

// Turn is one model response. Turns are numbered from 1 within their thread, in file order.
type Turn struct {
	Thread     ThreadID  `db:"thread_id"`
	Turn       int       `db:"turn"`
	Follows    int       `db:"follows"` // the turn before it on its branch, or 0
	MessageID  string    `db:"message_id"`
	Line       int       `db:"line"`
	Time       time.Time `db:"time"`
	Model      string    `db:"model"`
	Version    string    `db:"cli_version"`
	Branch     string    `db:"branch"`       // of git
	Context    int       `db:"context,null"` // prompt tokens; 0 if unknown
	Size       int       `db:"size"`         // bytes of its longest text or thinking block
	Calls      int       `db:"calls"`
	StopReason string    `db:"stop_reason,null"`
	Usage      Usage
	Billing    Billing
	Advisor    Advisor
}

// CallKey identifies a call. Gateways reuse tool_use_ids, so calls are numbered
// from 1 within their thread.
type CallKey struct {
	Thread ThreadID `db:"thread_id"`
	Call   int      `db:"call"`
}

// Call is one tool call.
type Call struct {
	CallKey
	Turn      int       `db:"turn"`
	Line      int       `db:"line"`
	Time      time.Time `db:"time"`
	ToolUseID string    `db:"tool_use_id"`
	Tool      string    `db:"tool"`
	Cwd       string    `db:"cwd"`
	Path      string    `db:"path,null"`       // the file or folder that the input names
	Command   string    `db:"command,null"`    // a shell command, without heredoc bodies
	Args      string    `db:"args,null"`       // the other short inputs, as a JSON object
	InputHash int64     `db:"input_hash"`      // of the whole input but its description
	LabelHash int64     `db:"label_hash,null"` // of the description that a subagent is given
	InputSize int       `db:"input_size"`
	FrontType string    `db:"front_type,null"` // the front-matter type of what a Write wrote
	Written   string    `db:"written,null"`    // the outline of the text that a file tool wrote to Path; see shell.OutlineOf
	Named     string    `db:"named,null"`      // the files and folders that a subagent's prompt names, one a line
	Mode      string    `db:"mode,null"`       // the permission mode, where the file says; a subagent's own file does not
}

// Denial holds the structured refusal fields of a result.
type Denial struct {
	Kind           string `db:"denial_kind,null"` // toolDenialKind
	Decision       string `db:"decision,null"`    // accept or reject
	Source         string `db:"source,null"`
	Reason         string `db:"reason,null"` // the reason's code, or else its type
	RefusedBy      string `db:"refused_by,null"`
	ReasonType     string `db:"reason_type,null"`
	Category       string `db:"category,null"` // the classifier's
	RuleSource     string `db:"rule_source,null"`
	CircuitBreaker string `db:"circuit_breaker,null"`
	Remedy         string `db:"remedy,null"`
}

// Error is an error result, with all that it takes to tell whether it is a block.
// MessageID and Version, and mostly Tool, are empty if its call was not in the turn before it.
type Error struct {
	CallKey
	Turn      int       `db:"turn"` // of its call, or else the thread's last when the result was written
	Line      int       `db:"line"`
	Time      time.Time `db:"time"`
	ToolUseID string    `db:"tool_use_id"`
	Tool      string    `db:"tool,null"`
	MessageID string    `db:"message_id,null"`
	Version   string    `db:"cli_version,null"`
	Text      string    `db:"text"` // the first 2 KiB
	Denial    Denial
}

// Witness is what a result reveals of the files that its call touched, whatever the result's size.
// Each list has one path a line, as the output spelled it, so a path may be relative.
type Witness struct {
	Shown   string `db:"shown,null"`   // the files whose text the output shows under their name
	Changed string `db:"changed,null"` // the files that the output says were changed or removed
	Noticed string `db:"noticed,null"` // the files that the CLI itself says were modified
	Echoed  string `db:"echoed,null"`  // the outline of the recipes that make or npm echoed; see shell.OutlineOf
	// ShowsStart says that the output has the start of a file: front matter, with a type or without, or a Read's line 1.
	ShowsStart bool `db:"shows_start,null"`
}

// Approval is how a call came to run. CLIs before 2.1.303 record none of it.
type Approval struct {
	Source     string    `db:"approval_source,null"`      // config, hook, user_temporary, user_permanent
	ReasonType string    `db:"approval_reason,null"`      // rule, mode, classifier, hook, subcommandResults
	RuleSource string    `db:"approval_rule_source,null"` // the kind of settings file that has the rule
	Scope      string    `db:"approval_scope,null"`       // how long a person's grant holds: once or session
	Started    time.Time `db:"started"`                   // when it began to run, after its PreToolUse hooks and any wait for a person
}

// ByPerson reports whether a person or an SDK host was asked, and said yes.
// In a headless run a rule in the user's own settings also gives user_permanent, but with a reason.
func (a Approval) ByPerson() bool {
	return a.Source == "user_temporary" || a.Source == "user_permanent" && a.ReasonType == ""
}

// Result is what came back from a call.
type Result struct {
	CallKey
	Line      int       `db:"line"`
	Time      time.Time `db:"time"`
	OrphanID  string    `db:"orphan_id,null"` // the tool_use_id, when the call had not been seen
	Size      int       `db:"size"`
	IsError   bool      `db:"is_error"`
	FrontType string    `db:"front_type,null"` // front-matter types in the output, separated by spaces
	Paths     string    `db:"paths,null"`      // file paths named in a short output, one a line
	AgentID   string    `db:"agent_id,null"`   // the subagent that the call started
	Witness
	Approval Approval
}

// EventKind names something that happened between turns.
type EventKind string

// The kinds of event.
const (
	Prompt       EventKind = "prompt"        // Amount is its size, and Detail Queued, NotTyped or empty
	Interrupt    EventKind = "interrupt"     // by a person
	Compaction   EventKind = "compaction"    // the boundary record
	SkillBody    EventKind = "skill_body"    // of Call; Amount is its size
	HookFailure  EventKind = "hook_failure"  // before Call; Amount is the exit code, Ref the command
	Denied       EventKind = "denied"        // stream-json said that Call was denied
	Handback     EventKind = "handback"      // Ref is the subagent, or its SpawnID
	Attached     EventKind = "attached"      // the CLI added the file Ref, of the size Amount, because of any Call
	RunEnd       EventKind = "run_end"       // of a stream; Amount is the output tokens of the model Ref that no turn showed
	HookRefusal  EventKind = "hook_refusal"  // a PreToolUse hook refused Call; Ref is its command, if known
	Modified     EventKind = "modified"      // the CLI noticed that the file Ref had changed, after Call if there is one
	Ended        EventKind = "ended"         // a run ended; Detail is a RunEnding, and Ref the hook's event or the error's kind
	ServerFailed EventKind = "server_failed" // the MCP server Ref did not start; Detail is its status
)

// RunEnding is how a run ended. A native transcript records only the endings other than Completed.
type RunEnding string

// The endings of a run.
const (
	Completed      RunEnding = "completed"
	APIError       RunEnding = "api_error"
	MaxTurns       RunEnding = "max_turns"
	MaxBudget      RunEnding = "max_budget"
	HookHalted     RunEnding = "hook_halted"     // a hook answered continue: false
	HookDeferred   RunEnding = "hook_deferred"   // a hook put off a call
	StopOverridden RunEnding = "stop_overridden" // the CLI ended the turn though a Stop hook still objected
	OtherError     RunEnding = "error"
)

// Source is where the words of a Prompt came from.
type Source string

// The sources.
const (
	FromPerson  Source = "person"  // a typed or queued prompt
	FromAnswer  Source = "answer"  // a person's answer to the AskUserQuestion Call
	FromNobody  Source = "nobody"  // a bare slash command, a reminder, a notification, a hook or another agent
	FromUnknown Source = "unknown" // a stream was resumed, and does not show by what
)

// IsPerson reports whether a person is known to have spoken.
func (s Source) IsPerson() bool { return s == FromPerson || s == FromAnswer }

// Stance is what the opening words of a Prompt say to going on.
type Stance string

// The stances.
const (
	Yes   Stance = "yes"
	No    Stance = "no"
	Other Stance = "other" // any other words, and those that an older extractor read
)

// What a Prompt can be, other than typed between two runs.
const (
	Queued   = "queued"    // typed or answered while the agent worked
	NotTyped = "not_typed" // from the CLI or another agent
)

// Event is something that happened in a thread after turn Turn.
type Event struct {
	CallKey           // Call is 0 when the event concerns none
	Kind    EventKind `db:"kind"`
	Turn    int       `db:"turn"`
	Line    int       `db:"line"`
	Time    time.Time `db:"time"`
	Amount  int       `db:"amount"`
	Ref     string    `db:"ref,null"`
	Detail  string    `db:"detail,null"`
	Record  int64     `db:"record"`      // a hash of the record's uuid, to know its replays
	Source  Source    `db:"source,null"` // of a Prompt
	Stance  Stance    `db:"stance,null"` // of a Prompt
}

// HookOutcome is how a hook's run went.
type HookOutcome string

// The outcomes. A refusal is an Error.
const (
	HookStarted   HookOutcome = "started" // and the transcript says no more
	HookSucceeded HookOutcome = "success"
	HookObjected  HookOutcome = "objected"
	HookFailed    HookOutcome = "failed"
	HookTimedOut  HookOutcome = "timed_out"
	HookCancelled HookOutcome = "cancelled"
	HookInjected  HookOutcome = "injected" // no run of its own: the context that some hook of the Firing added
)

// HookFlaw is what was wrong with a failed hook, where its exit code does not say.
type HookFlaw string

// The flaws.
const (
	CannotOpen     HookFlaw = "cannot_open"     // its interpreter found no script and exited 2, which refuses or objects
	Crashed        HookFlaw = "crashed"         // it died of a syntax error or an exception, and exited 2
	RejectedAnswer HookFlaw = "rejected_answer" // the CLI could not parse or validate its JSON
	IgnoredDeny    HookFlaw = "ignored_deny"    // it printed a deny where the CLI does not look for one
	NoDecision     HookFlaw = "no_decision"     // its JSON gives a reason, and no decision that the CLI knows
)

// HookRun is what one record says of one run of a hook.
type HookRun struct {
	CallKey              // Call is 0 when the run concerns none
	Run      int64       `db:"run"` // the same in every record and every copy of one run
	Turn     int         `db:"turn"`
	Line     int         `db:"line"`
	Time     time.Time   `db:"time"`
	Event    string      `db:"event"`
	Command  string      `db:"command"` // empty in a stream
	Outcome  HookOutcome `db:"outcome"`
	ExitCode *int        `db:"exit_code"`
	Duration int         `db:"duration_ms,null"`
	Timeout  int         `db:"timeout_ms,null"`
	Message  string      `db:"message,null"`  // the start of what a failed hook said
	Firing   int64       `db:"firing,null"`   // the same for the hooks that one event started side by side
	Async    bool        `db:"async,null"`    // the session did not wait for it
	Injected int         `db:"injected,null"` // the bytes that it added to the context
	Flaw     HookFlaw    `db:"flaw,null"`
}

// Damage is a record that could not be read, or not all of it.
type Damage struct {
	Thread  ThreadID `db:"thread_id"` // the nearest thread, which may not exist
	FileID  int64    `db:"file_id"`
	Line    int      `db:"line"`
	Message string   `db:"message"`
}

// Invocation is a call as a hook would be told of it. It is never stored.
type Invocation struct {
	Call
	Input          []byte // all of it, as JSON
	Records        []byte // the records of its file since the call before, up to its own, as JSON lines
	File           string
	Transcript     string // the file of the session's main thread
	MessageID      string
	SessionID      string
	AgentID        string
	Model          string
	PromptID       string
	PermissionMode string // "" where only the main thread's file says
	Effort         string
}

// CallID tells calls apart even where a gateway reuses their ids.
func CallID(messageID, toolUseID string) string {
	sum := sha256.Sum256([]byte(messageID + "\x00" + toolUseID))
	return hex.EncodeToString(sum[:5])
}
