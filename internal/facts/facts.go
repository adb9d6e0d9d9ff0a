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
	CostUSD      float64       `db:"cost_usd,null"` // the CLI's own latest total
	Branched     bool          `db:"branched"`      // some turn does not follow the one before it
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
	return Usage{u.Input + v.Input, u.CacheWrite5m + v.CacheWrite5m, u.CacheWrite1h + v.CacheWrite1h, u.CacheRead + v.CacheRead, u.Output + v.Output}
}

// Max returns the larger of each field.
func (u Usage) Max(v Usage) Usage {
	return Usage{
		max(u.Input, v.Input), max(u.CacheWrite5m, v.CacheWrite5m), max(u.CacheWrite1h, v.CacheWrite1h),
		max(u.CacheRead, v.CacheRead), max(u.Output, v.Output),
	}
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
}

// EventKind names something that happened between turns.
type EventKind string

// The kinds of event.
const (
	Prompt      EventKind = "prompt"       // Amount is its size, and Detail Queued, NotTyped or empty
	Interrupt   EventKind = "interrupt"    // by a person
	Compaction  EventKind = "compaction"   // the boundary record
	SkillBody   EventKind = "skill_body"   // of Call; Amount is its size
	HookFailure EventKind = "hook_failure" // before Call; Amount is the exit code, Ref the command
	Denied      EventKind = "denied"       // stream-json said that Call was denied
	Handback    EventKind = "handback"     // Ref is the subagent, or its SpawnID
	Attached    EventKind = "attached"     // the CLI added the file Ref, of the size Amount, because of any Call
	RunEnd      EventKind = "run_end"      // of a stream; Amount is the output tokens of the model Ref that no turn showed
)

// What a Prompt can be, other than typed between two runs.
const (
	Queued   = "queued"    // typed while the agent worked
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
	Record  int64     `db:"record"` // a hash of the record's uuid, to know its replays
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
	Message  string      `db:"message,null"` // the start of what a failed hook said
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
