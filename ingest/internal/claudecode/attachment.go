package claudecode

import (
	"encoding/json"
	"path"
	"strconv"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// attachment reads what the CLI added to a native conversation.
func (d *Decoder) attachment(t *thread, r *record) error {
	kind := attachmentType(r.attachment)
	if outcome, ok := attachmentOutcomes[kind]; ok {
		return d.hookAttachment(t, r, outcome)
	}
	if ending, ok := attachmentEndings[kind]; ok {
		d.ended(t, r, ending, member(r.attachment, "hookEvent"))
	}
	switch kind {
	case "hook_additional_context":
		d.injected(t, r)
	case "async_hook_response":
		return d.asyncResponse(t, r)
	case "budget_usd":
		total := rawMember(r.attachment, "total").Scalar()
		d.state.Run.Budget, _ = strconv.ParseFloat(total, 64) // A budget that is no number is unknown, and stays 0.
	case "edited_text_file":
		d.modified(t, r)
	case "nested_memory":
		d.attached(t, r, kind, d.state.Answered)
	case "file": // after a compaction, or named in a prompt
		d.attached(t, r, kind, facts.CallKey{})
	case "queued_command":
		d.queued(t, r)
	case "instructions":
		return readMemoryDir(t, r.attachment)
	}
	return nil
}

// readMemoryDir finds the memory folder among the instruction files that a session has loaded.
func readMemoryDir(t *thread, instructions raw) error {
	var loaded struct{ Files []struct{ Path, Type string } }
	err := json.Unmarshal(instructions, &loaded)
	for _, file := range loaded.Files {
		if file.Type == "AutoMem" {
			t.MemoryDir = keep(path.Dir(strings.ReplaceAll(file.Path, `\`, "/")))
		}
	}
	return err
}

// attachmentType spares most attachments, which can be long, a second reading.
func attachmentType(attachment raw) string {
	s := jsonscan.New(attachment)
	if kind, ok := s.First("type"); ok {
		return kind
	}
	return member(attachment, "type")
}

// attached notes a file that came into the context, because of a call if there is one.
func (d *Decoder) attached(t *thread, r *record, kind string, cause facts.CallKey) {
	e := facts.Event{Kind: facts.Attached, Detail: keep(kind)}
	if cause.Thread == t.ID {
		e.CallKey = cause
	}
	s := jsonscan.New(r.attachment)
	for key := range s.Members() {
		switch key {
		case "path", "filename":
			e.Ref = keepMasked(s.Raw().Text(), maxPath)
		case "content":
			_, e.Amount = digest(s.Raw(), 0)
		}
	}
	d.event(t, r, e)
}

// modified reads the CLI's notice that a file changed since the agent last wrote it. It comes after the last
// result of a turn, so any of that turn's calls may be the cause. After a prompt, the cause is most likely a person.
func (d *Decoder) modified(t *thread, r *record) {
	e := facts.Event{Kind: facts.Modified, Ref: keepMasked(member(r.attachment, "filename"), maxPath)}
	suspected := false
	for _, slot := range t.recent {
		runsCode := slot.tool == "Bash" || slot.tool == "PowerShell" || strings.HasPrefix(slot.tool, "mcp__")
		if runsCode && slot.answered && d.state.Answered.Thread == t.ID {
			suspected = true
			e.CallKey = t.key(slot)
			d.event(t, r, e)
		}
	}
	if !suspected {
		d.event(t, r, e)
	}
}

// costState reads the CLI's own running total, which it writes as it exits.
// A native transcript has no other sign that a run used up its budget.
func (d *Decoder) costState(r *record) {
	usd, err := r.dollars()
	t := d.existing(r)
	if t == nil || err != nil {
		return
	}
	t.CostUSD = usd
	if budget := d.state.Run.Budget; budget > 0 && usd >= budget && t.last.Calls > 0 {
		r.time = t.End // It has no time of its own.
		d.ended(t, r, facts.MaxBudget, "")
	}
	d.state.Run.Budget = 0
}
