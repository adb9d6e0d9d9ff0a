package queries

import (
	"context"

	"bro-audit/internal/facts"
)

// PastCall is a call, with what the CLI recorded of its decision.
type PastCall struct {
	facts.Call
	SessionID string `db:"session_id"`
	File      string `db:"file"`
	Project   string `db:"project"` // the folder that its thread started in
	Approval  facts.Approval
	Denial    facts.Denial
}

// PastCalls visits each call in scope once, in order of time. The call is good until visit returns.
// In a store from an older bro-audit its texts may have secrets.
func (s *Store) PastCalls(ctx context.Context, visit func(*PastCall)) error {
	return each(ctx, s, sql("past_calls"), visit)
}
