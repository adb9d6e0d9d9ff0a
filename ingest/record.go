package ingest

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/bytedance/sonic"
)

// Matching keys without regard to case would slow down every key that is
// skipped, and most are.
var codec = sonic.Config{CaseSensitive: true}.Froze()

// raw is a JSON value that has been checked but not decoded.
type raw = sonic.NoCopyRawMessage

// unmarshal decodes data without copying it. Strings in v point into the read
// buffer, so whatever outlives the record goes through keep.
func unmarshal[T any](data []byte, v *T) error {
	return codec.UnmarshalFromString(view(data), v)
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// record is one line of a transcript, native or stream-json. It names only the
// fields that hold facts; the large ones stay raw until they are needed.
type record struct {
	Type      string  `json:"type"`
	Subtype   string  `json:"subtype"`
	UUID      string  `json:"uuid"`
	Timestamp string  `json:"timestamp"`
	Cwd       string  `json:"cwd"`
	Message   message `json:"message"`

	// Native transcripts.
	SessionID        string   `json:"sessionId"`
	ParentUUID       string   `json:"parentUuid"`
	Version          string   `json:"version"`
	GitBranch        string   `json:"gitBranch"`
	AgentID          string   `json:"agentId"`
	IsSidechain      bool     `json:"isSidechain"`
	IsMeta           bool     `json:"isMeta"`
	IsCompactSummary bool     `json:"isCompactSummary"`
	SourceToolUseID  string   `json:"sourceToolUseID"`
	ToolUseResult    raw      `json:"toolUseResult"`
	ToolDenialKind   string   `json:"toolDenialKind"`     // from 2.1.205
	Decision         decision `json:"permissionDecision"` // by 2.1.303
	Attachment       raw      `json:"attachment"`
	Progress         progress `json:"data"`
	ProgressOf       string   `json:"parentToolUseID"`

	// stream-json.
	StreamSession string `json:"session_id"`
	SpawnID       string `json:"parent_tool_use_id"`
	IsSynthetic   bool   `json:"isSynthetic"`
	StreamResult  raw    `json:"tool_use_result"`
	ResultMeta    raw    `json:"tool_result_meta"`
	Denials       raw    `json:"permission_denials"`
}

func (r *record) session() string { return cmp.Or(r.SessionID, r.StreamSession) }

// isStream looks at both fields because interactive 2.1.358 writes both.
func (r *record) isStream() bool { return r.SessionID == "" && r.StreamSession != "" }

// time returns the record's time at the store's precision, or zero.
func (r *record) time() time.Time {
	t, err := time.Parse(time.RFC3339Nano, r.Timestamp)
	if err != nil {
		return time.Time{}
	}
	return t.UTC().Truncate(time.Microsecond)
}

// progress is how CLI 2.1.0 to 2.1.99 nest a subagent's record in its parent's file.
type progress struct {
	Type    string `json:"type"`
	AgentID string `json:"agentId"`
	Message raw    `json:"message"`
}

type message struct {
	ID         string `json:"id"`
	Model      string `json:"model"`
	StopReason string `json:"stop_reason"`
	Content    raw    `json:"content"` // a string, or a list of parts
	Usage      usage  `json:"usage"`
}

// part is one content block of a message.
type part struct {
	Type      string `json:"type"`
	Text      raw    `json:"text"`
	Thinking  raw    `json:"thinking"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	Input     raw    `json:"input"`
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   raw    `json:"content"` // a string, or a list of parts
}

type usage struct {
	Input         int `json:"input_tokens"`
	CacheCreation int `json:"cache_creation_input_tokens"`
	CacheRead     int `json:"cache_read_input_tokens"`
	Iterations    []struct {
		Type          string `json:"type"`
		Input         int    `json:"input_tokens"`
		CacheCreation int    `json:"cache_creation_input_tokens"`
		CacheRead     int    `json:"cache_read_input_tokens"`
	} `json:"iterations"`
}

// context returns the prompt size. In an advisor turn the top-level figures sum
// several requests, of which the first message is the thread's own prompt.
func (u *usage) context() int {
	for _, it := range u.Iterations {
		if it.Type == "message" {
			return it.Input + it.CacheCreation + it.CacheRead
		}
	}
	return u.Input + u.CacheCreation + u.CacheRead
}

type decision struct {
	Decision   string `json:"decision"`
	Source     string `json:"source"`
	ReasonCode string `json:"reasonCode"`
	ReasonType string `json:"reason_type"`
}

// bookkeeping lists the record types that are known to hold no fact.
var bookkeeping = map[string]bool{
	"agent-color": true, "agent-name": true, "agent-setting": true, "ai-title": true,
	"api-request": true, "api-request-blob": true, "api-request-route": true, "api-request-shape": true,
	"atis-latch": true, "bridge-session": true, "call-started": true, "control_request": true,
	"control_response": true, "cost-state": true, "custom-title": true, "declined-call": true,
	"file-history-snapshot": true, "last-prompt": true, "mode": true, "permission-mode": true,
	"pr-link": true, "queue-operation": true, "rate_limit_event": true, "stream_event": true,
	"summary": true, "tag": true, "tool_progress": true, "tools-used": true, "worktree-state": true,
}
