package claudecode

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"bro-audit/internal/facts"
)

// tap passes whole calls on, with what a hook is told about them.
type tap struct {
	visit          func(facts.Invocation)
	promptID, mode string
}

// Tap has d visit each call, as it is decoded.
func (d *Decoder) Tap(visit func(facts.Invocation)) { d.tap = &tap{visit: visit} }

// note takes what any record may say. t may be nil.
func (t *tap) note(r *record) {
	if t != nil {
		t.promptID, t.mode = again(t.promptID, cmp.Or(r.promptID.Text(), t.promptID)), again(t.mode, cmp.Or(r.mode.Text(), t.mode))
	}
}

func (d *Decoder) tapCall(t *thread, r *record, c facts.Call, input raw) {
	if d.tap == nil {
		return
	}
	d.tap.visit(facts.Invocation{
		Call: c, Input: bytes.Clone(input), File: d.file.Path, Transcript: mainFile(d.file.Path, t), MessageID: keep(cmp.Or(r.messageID, r.uuid)),
		SessionID: t.SessionID, AgentID: t.AgentID, Model: keep(r.model), PromptID: d.tap.promptID, PermissionMode: d.tap.mode, Effort: keep(r.effort.Text()),
	})
}

// mainFile returns where the CLI keeps the main thread of the session that a file is part of.
func mainFile(path string, t *thread) string {
	if t.AgentID == "" || !strings.HasPrefix(filepath.Base(path), "agent-") {
		return path
	}
	if folder, _, ok := strings.Cut(path, "/subagents/"); ok {
		return folder + ".jsonl"
	}
	return filepath.Join(filepath.Dir(path), t.SessionID+".jsonl")
}
