package claudecode

import (
	"bro-audit/internal/facts"
)

// system reads a record that the CLI writes about itself.
func (d *Decoder) system(r *record, data []byte) (holdsFacts bool, err error) {
	switch r.subtype {
	case "init":
		err = d.startOfRun(r, data)
	case "compact_boundary":
		if r.parent == "" && !r.isStream() {
			r.parent = "compacted" // it continues the chain, though it names no parent
		}
		d.event(d.threadOf(r), r, facts.Event{Kind: facts.Compaction})
	case "task_notification":
		d.state.Run.Notified = true
		d.event(d.threadOf(r), r, facts.Event{Kind: facts.Handback, Ref: keep(r.toolUseID)})
	case "api_error":
		d.startNoBranch(d.threadOf(r))
		return false, nil
	case "stop_hook_summary":
		d.startNoBranch(d.threadOf(r))
		d.stopSummary(d.threadOf(r), r, data)
	case "hook_response":
		err = d.hookResponse(r, data)
	case "informational":
		if !d.notice(r, data) && !r.isStream() {
			return false, nil
		}
		if r.isStream() {
			err = d.noVerdict(r, data)
		}
	case "permission_denied":
		d.state.Run.noteReason(r.toolUseID, member(data, "decision_reason_type"))
		return false, nil // its message is a text, unlike any other
	default:
		return false, nil
	}
	d.identify(r)
	return true, err
}
