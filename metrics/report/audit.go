package report

import (
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/policy"
)

// AuditSummary says how the audit logs and the transcripts agree.
type AuditSummary struct {
	Logs        []string `json:"logs" show:"public"`
	Exact       int      `json:"exact_matches"`
	Approximate int      `json:"approximate_matches"`
	Unmatched   int      `json:"unmatched_refusals"` // in a log, and in no transcript
	Invalid     int      `json:"invalid_rows"`
}

// AuditMatch is an audit row that belongs to a block.
type AuditMatch struct {
	EventType   string     `json:"event_type" show:"public"`
	FromNode    string     `json:"from_node" show:"public"`
	Time        *time.Time `json:"time"`
	Source      string     `json:"source" show:"public"`
	Approximate bool       `json:"approximate"` // matched by tool, agent and time
	Reads       *int       `json:"additional_reads_in_next_5_turns,omitempty"`
	Summary     string     `json:"summary,omitempty"`
}

// CostEvents returns the event of each middleware block whose five turns are known.
// One whose transcript has no times is dated now.
func (r *Report) CostEvents(now time.Time) (events []facts.CostEvent) {
	for _, b := range r.Blocks {
		if cost := b.RecoveryCost; cost != nil && !cost.Open {
			events = append(events, facts.CostEvent{
				BlockID: b.ID, Time: policy.Value(b.Time, now),
				Content: facts.CostContent{
					Tool: call.BareTool(b.Tool), Agent: cost.Agent, Reads: cost.Reads, ToolUseID: b.ToolUseID, SessionID: b.SessionID,
				},
			})
		}
	}
	return events
}
