package replay

import (
	"cmp"

	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/metrics/report"
)

// history is what happened then.
type history struct {
	blocks    map[string]*report.Block // by id
	sidesteps map[string]string        // the cause that each tool_use_id went around
	types     map[[2]string]string     // of each thread in scope, by session and agent

	seen  map[string]bool   // calls, by id
	modes map[string]string // permission modes, by session and by prompt
}

func (t Trial) history() history {
	h := history{
		blocks: map[string]*report.Block{}, sidesteps: map[string]string{}, types: map[[2]string]string{},
		seen: map[string]bool{}, modes: map[string]string{},
	}
	for _, b := range t.Report.Blocks {
		h.blocks[b.ID] = b
	}
	for _, e := range t.Report.Episodes {
		if e.SidesteppedBy != nil {
			h.sidesteps[*e.SidesteppedBy] = e.Cause
		}
	}
	for _, thread := range t.Threads {
		key := [2]string{thread.SessionID, thread.AgentID}
		h.types[key] = cmp.Or(h.types[key], thread.AgentType)
	}
	return h
}

// eventOf returns the event that the CLI sent before a call, unless the call is out of scope or a copy.
func (h history) eventOf(call facts.Invocation) (e hook.Event, wanted bool) {
	id := facts.CallID(call.MessageID, call.ToolUseID)
	agentType, inScope := h.types[[2]string{call.SessionID, call.AgentID}]
	if !inScope || h.seen[id] {
		return e, false
	}
	if h.seen[id] = true; call.PermissionMode != "" {
		h.modes[call.SessionID], h.modes[call.SessionID+call.PromptID] = call.PermissionMode, call.PermissionMode
	}
	if len(call.Input) == 0 {
		call.Input = []byte("{}")
	}
	return hook.Event{
		SessionID: call.SessionID, Transcript: call.Transcript, Cwd: call.Cwd, PromptID: call.PromptID,
		PermissionMode: cmp.Or(h.modes[call.SessionID+call.PromptID], h.modes[call.SessionID], "default"),
		AgentID:        call.AgentID, AgentType: agentType, Effort: hook.Effort{Level: call.Effort}, Model: call.Model,
		Name: hook.PreToolUse, Tool: call.Tool, Input: call.Input, ToolUseID: call.ToolUseID, Server: hook.ServerOf(call.Tool),
	}, true
}
