// Package tmb has what is particular to the TMB plugin and cannot be said in its
// preset: its audit events, and how they are matched to the errors of a transcript.
package tmb

import (
	"cmp"
	"fmt"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
)

const (
	// CostTurns is how many turns after a block a cost event counts the reads of.
	CostTurns = 5
	// SystemIssue is the issue under which TMB files what belongs to none.
	SystemIssue = -1
	// ClosedList is what anyone who writes cost events into TMB's database should know.
	ClosedList = "TMB's closed list of event types (src/audit-events.ts) lacks " + facts.RecoveryCost +
		": until that has it, audit_append rejects the type, and a migration can retype these rows as legacy_event"
)

// CostSets lists the sets whose reads a cost event counts.
func CostSets() []string { return []string{"feedback", "doctrine"} }

// RefusalEvents lists the types of the events that stand for a refused call.
func RefusalEvents() []string {
	return []string{facts.RecoveryCost, facts.ToolError, hookDenied, "containment_denied", "agent_arg_mismatch"}
}

const hookDenied = "hook_denied"

// Agent returns the role under which a call was refused, given its inputs and the fields of its refusal.
func Agent(input func(name string) string, refusal map[string]string) string {
	return words.Clip(cmp.Or(input("agent"), refusal["caller_role"]), 100)
}

// Summary words a cost event. It ends in the block's id, by which its row is found again.
func Summary(e facts.CostEvent) string {
	return fmt.Sprintf("%s was refused, and %s followed in the next %d turns (block %s)",
		e.Content.Tool, words.Count(e.Content.Reads, "read"), CostTurns, e.BlockID)
}

var summaryBlock = lazy.Regexp(`\(block ([0-9a-f]+)\)$`)

// BlockOf returns the block's id in a Summary, or "".
func BlockOf(summary string) string {
	if m := summaryBlock().FindStringSubmatch(summary); m != nil {
		return m[1]
	}
	return ""
}
