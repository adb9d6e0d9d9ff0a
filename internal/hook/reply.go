package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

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

// Verdict is what the CLI makes of a PreToolUse hook's run.
type Verdict string

// The verdicts. After a failure the call runs.
const (
	Allows Verdict = "allow"
	Denies Verdict = "deny"
	Asks   Verdict = "ask" // which refuses the call if nobody is there
	Fails  Verdict = "failure"
)

// Interpret reads a PreToolUse hook's exit status and output as CLI 2.1.358 does.
func Interpret(status int, stdout, stderr []byte) (v Verdict, reason string) {
	v, reason, answered := interpretJSON(bytes.TrimSpace(stdout))
	switch message := strings.TrimSpace(string(stderr)); {
	case status == 2:
		return Denies, cmp.Or(message, reason)
	case answered || status == 0:
		return v, reason
	default:
		return Fails, strings.TrimSuffix(fmt.Sprintf("exit %d: %s", status, message), ": ")
	}
}

// interpretJSON reports whether out is an answer in JSON, well formed or not.
func interpretJSON(out []byte) (v Verdict, reason string, answered bool) {
	if !bytes.HasPrefix(out, []byte("{")) {
		return Allows, "", false
	}
	var reply struct {
		Reply
		Decision, Reason string // the older form
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return Fails, "its output is broken JSON: " + err.Error(), true
	}
	own := cmp.Or(reply.Specific, &Decision{Event: PreToolUse})
	switch {
	case own.Event != PreToolUse:
		return Fails, `its hookSpecificOutput lacks "hookEventName": "PreToolUse"`, true
	case !slices.Contains([]string{"", "allow", "deny", "ask", "defer"}, own.Decision):
		return Fails, "its permissionDecision is none of allow, deny and ask", true
	case !slices.Contains([]string{"", "approve", "block"}, reply.Decision):
		return Fails, "its decision is neither approve nor block", true
	case own.Decision == "deny", reply.Decision == "block":
		return Denies, cmp.Or(own.Reason, reply.Reason), true
	case own.Decision == "ask":
		return Asks, own.Reason, true
	}
	return Allows, "", true
}
