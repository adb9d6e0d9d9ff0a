package claudecode

import (
	"encoding/json"
	"path"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// attachment reads what the CLI added to a native conversation.
func (d *Decoder) attachment(t *thread, r *record) error {
	switch kind := attachmentType(r.attachment); kind {
	case "hook_success", "hook_non_blocking_error", "hook_error_during_execution", "hook_cancelled", "hook_blocking_error":
		return d.hookAttachment(t, r, kind)
	case "nested_memory":
		d.attached(t, r, kind, d.state.Answered)
	case "file": // after a compaction, or named in a prompt
		d.attached(t, r, kind, facts.CallKey{})
	case "queued_command":
		d.queued(t, r)
	case "instructions":
		var a struct{ Files []struct{ Path, Type string } }
		err := json.Unmarshal(r.attachment, &a)
		for _, file := range a.Files {
			if file.Type == "AutoMem" {
				t.MemoryDir = keep(path.Dir(strings.ReplaceAll(file.Path, `\`, "/")))
			}
		}
		return err
	}
	return nil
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
	e := facts.Event{Kind: facts.Attached, Detail: d.names.keep(kind)}
	if cause.Thread == t.ID {
		e.CallKey = cause
	}
	s := jsonscan.New(r.attachment)
	for key := range s.Members() {
		switch key {
		case "path", "filename":
			e.Ref = keep(s.Raw().Text())
		case "content":
			_, e.Amount = digest(s.Raw(), 0)
		}
	}
	d.event(t, r, e)
}

// queued reads a message that arrived while the agent worked.
func (d *Decoder) queued(t *thread, r *record) {
	var prompt raw
	mode := ""
	s := jsonscan.New(r.attachment)
	for key := range s.Members() {
		switch key {
		case "prompt":
			prompt = s.Raw()
		case "commandMode":
			mode = s.Raw().Text()
		case "origin":
			r.origin = s.Raw()
		}
	}
	if task := notifiedTask().FindStringSubmatch(prompt.Start(512).Text()); task != nil {
		d.event(t, r, facts.Event{Kind: facts.Handback, Ref: keep(task[1])})
	} else if mode == "prompt" && isTyped(t, r, prompt.Start(512).Text()) {
		d.event(t, r, facts.Event{Kind: facts.Prompt, Amount: prompt.TextSize(), Detail: facts.Queued})
	}
}

// costState reads the CLI's own running total.
func (d *Decoder) costState(r *record) {
	usd, err := r.dollars()
	if t := d.existing(r); t != nil && err == nil {
		t.CostUSD = usd
	}
}
