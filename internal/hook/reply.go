package hook

// Reply is a hook's answer. It has no additionalContext: an audit must add
// nothing to the context that it measures.
type Reply struct {
	SystemMessage string    `json:"systemMessage,omitempty"` // for the person
	Specific      *Decision `json:"hookSpecificOutput,omitempty"`
}

// Decision is a PreToolUse hook's verdict.
type Decision struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

// Deny returns the reply that refuses a call.
func Deny(reason string) Reply { return Reply{Specific: &Decision{PreToolUse, "deny", reason}} }
