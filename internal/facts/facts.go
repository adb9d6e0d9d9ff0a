// Package facts defines the rows that ingest extracts and the store keeps.
//
// A fact is true under every policy. A zero time means that the transcript
// gave none, and every string is valid UTF-8.
package facts

import "time"

// ThreadID identifies one copy of a thread: its file, and its place in it.
type ThreadID int64

// ThreadBits is the width of a thread's ordinal within its ThreadID.
const ThreadBits = 24

// NewThreadID returns the id of the nth thread of a file.
func NewThreadID(file int64, n int) ThreadID { return ThreadID(file<<ThreadBits | int64(n)) }

// Ending says what is known about the last response of a thread, which the CLI
// writes as several lines.
type Ending string

// The endings.
const (
	EndingUnknown Ending = ""        // more lines may follow
	EndingPartial Ending = "partial" // more lines must follow
	EndingWhole   Ending = "whole"   // no more lines can follow
)

// Thread is one agent's conversation, as one file has it.
type Thread struct {
	ID          ThreadID
	SessionID   string
	AgentID     string // empty on a main thread
	SpawnID     string // the tool_use_id that started a subagent, where the file says
	Project     string
	Plugins     string // name@version, separated by spaces
	Start, End  time.Time
	Turns       int // the number of the last turn
	Calls       int // the number of the last call
	Ending      Ending
	Interrupted bool // a person's interrupt follows the last turn
}

// Turn is one model response. Turns are numbered from 1 within their thread.
type Turn struct {
	Thread    ThreadID
	Turn      int
	MessageID string
	Line      int
	Time      time.Time
	Model     string
	Version   string // of the CLI
	Branch    string
	Context   int // prompt tokens; 0 if unknown
	Size      int // bytes of its longest text or thinking block
	Calls     int
}

// CallKey identifies a call. Gateways reuse tool_use_ids, so calls are numbered
// from 1 within their thread.
type CallKey struct {
	Thread ThreadID
	Call   int
}

// Call is one tool call.
type Call struct {
	CallKey
	Turn      int
	Line      int
	Time      time.Time
	ToolUseID string
	Tool      string
	Cwd       string
	Path      string // the file or folder that the input names
	Command   string // a shell command, without heredoc bodies
	Args      string // the other short scalar inputs, as a JSON object
	InputHash int64  // of the whole input but its description
	InputSize int
	FrontType string // the front-matter type of what a Write wrote
}

// Denial holds the structured refusal fields of a result.
type Denial struct {
	Kind      string // toolDenialKind
	Decision  string // accept or reject
	Source    string
	Reason    string // reasonCode, or stream-json's reason_type
	RefusedBy string
}

// Error is an error result, with all that it takes to tell whether it is a block.
// Tool, MessageID and Version are empty if its call was not in the turn before it.
type Error struct {
	CallKey
	Turn      int // the thread's last turn when the result was written
	Line      int
	Time      time.Time
	ToolUseID string
	Tool      string
	MessageID string
	Version   string
	Text      string // the first 2 KiB
	Denial    Denial
}

// Result is what came back from a call.
type Result struct {
	CallKey
	Line      int
	OrphanID  string // the tool_use_id, when the call had not been seen
	Size      int
	IsError   bool
	FrontType string // front-matter types in the output, separated by spaces
	Paths     string // file paths named in a short output, one a line
	AgentID   string // the subagent that the call started
}

// EventKind names something that happened between turns.
type EventKind string

// The kinds of event.
const (
	Prompt      EventKind = "prompt"       // Amount is its size
	Interrupt   EventKind = "interrupt"    // by a person
	Compaction  EventKind = "compaction"   // the boundary record
	SkillBody   EventKind = "skill_body"   // of Call; Amount is its size
	HookFailure EventKind = "hook_failure" // before Call; Amount is the exit code, Ref the command
	Denied      EventKind = "denied"       // stream-json listed Call in permission_denials
	Handback    EventKind = "handback"     // Ref is the subagent, or its SpawnID
)

// Event is something that happened in a thread after turn Turn.
type Event struct {
	CallKey // Call is 0 when the event concerns none
	Kind    EventKind
	Turn    int
	Line    int
	Time    time.Time
	Amount  int
	Ref     string
	Detail  string
	Record  int64 // a hash of the record's uuid, to know its replays
}

// Damage is a record that could not be read, or not all of it.
type Damage struct {
	Thread  ThreadID // the nearest thread, which may not exist
	Line    int
	Message string
}
