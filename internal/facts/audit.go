package facts

import "time"

// Event types that bro-audit gives a meaning to.
const (
	// RecoveryCost is the audit event that each middleware block should have.
	RecoveryCost = "block_recovery_cost"
	// ToolError is a tool_exit line of the server log with is_error set.
	ToolError = "tool_error"
)

// AuditLog is one reading of one of a plugin's own logs.
type AuditLog struct {
	Path     string    `db:"path"`
	Size     int64     `db:"size"` // with its write-ahead log
	Modified time.Time `db:"modified"`
	Rows     []AuditRow
}

// SameAs reports whether two readings are of one log, unchanged.
func (l AuditLog) SameAs(other AuditLog) bool {
	return l.Path == other.Path && l.Size == other.Size && l.Modified.Equal(other.Modified)
}

// AuditRow is one event of an audit log.
type AuditRow struct {
	Key       string    `db:"key"`    // the same in every copy of the log, and after an update in place
	Source    string    `db:"source"` // the path of the copy that it came from
	Time      time.Time `db:"time"`
	EventType string    `db:"event_type"`
	FromNode  string    `db:"from_node"`
	Summary   string    `db:"summary"`
	Content   string    `db:"content"`
	Flaw      string    `db:"flaw,null"` // why it cannot be trusted, if so

	// These come from Content, where it has them.
	Tool      string `db:"tool"`
	Agent     string `db:"agent"`
	ToolUseID string `db:"tool_use_id"`
	SessionID string `db:"session_id"`
	Reads     *int   `db:"reads"` // additional_reads_in_next_5_turns
}

// Emitter is the from_node of the events that bro-audit writes.
const Emitter = "bro-audit"

// CostEvent is the RecoveryCost event of one block.
type CostEvent struct {
	BlockID string
	Time    time.Time
	Content CostContent
}

// CostContent is the content_json of a CostEvent.
type CostContent struct {
	Tool      string `json:"tool"`
	Agent     string `json:"agent_attempted"`
	Reads     int    `json:"additional_reads_in_next_5_turns"`
	ToolUseID string `json:"tool_use_id"`
	SessionID string `json:"session_id"`
}
