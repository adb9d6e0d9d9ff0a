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
	visit    func(facts.Invocation)
	promptID string
	records  []byte // since the last call
}

// Tap has d visit each call, as it is decoded.
func (d *Decoder) Tap(visit func(facts.Invocation)) { d.tap = &tap{visit: visit} }

// note takes what any record may say. A decoder that has no tap calls it on nil.
func (t *tap) note(r *record, data []byte) {
	if t == nil {
		return
	}
	t.promptID = again(t.promptID, cmp.Or(r.promptID.Text(), t.promptID))
	t.records = append(t.records, bytes.ReplaceAll(data, []byte("\n"), nil)...) // The records of an array can span lines.
	t.records = append(t.records, '\n')
}

func (d *Decoder) tapCall(t *thread, r *record, c facts.Call, input raw) {
	if d.tap == nil {
		return
	}
	d.tap.visit(facts.Invocation{
		Call: c, Input: bytes.Clone(input), Records: d.tap.records,
		File: d.file.Path, Transcript: mainFile(d.file.Path, t),
		MessageID: keep(cmp.Or(r.messageID, r.uuid)), SessionID: t.SessionID, AgentID: t.AgentID, Model: keep(r.model),
		PromptID: d.tap.promptID, PermissionMode: c.Mode, Effort: keep(r.effort.Text()),
	})
	d.tap.records = nil
}

// mainFile returns where the CLI keeps the main thread of the session that a file is part of.
func mainFile(path string, t *thread) string {
	if t.AgentID == "" || !strings.HasPrefix(filepath.Base(path), "agent-") {
		return path
	}
	if end := strings.Index(filepath.ToSlash(path), "/subagents/"); end >= 0 {
		return path[:end] + ".jsonl"
	}
	return filepath.Join(filepath.Dir(path), t.SessionID+".jsonl")
}
