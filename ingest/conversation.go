package ingest

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/facts"
)

var errShape = errors.New("unexpected shape")

// conversation reads a user or an assistant record. It keeps what it can of one
// that has a bad field, and then returns an error.
func (d *decoder) conversation(t *thread, r *record) error {
	var err error
	clear(d.parts[:cap(d.parts)])
	d.parts = d.parts[:0]
	switch content := r.Message.Content; {
	case isString(content):
		d.parts = append(d.parts, part{Type: "text", Text: content})
	case isAbsent(content):
		return errShape
	default:
		err = unmarshal(content, &d.parts)
	}
	if r.Type == "assistant" {
		return errors.Join(err, d.assistant(t, r, d.parts))
	}
	return errors.Join(err, d.user(t, r, d.parts))
}

// nested reads the subagent record inside a progress record.
func (d *decoder) nested(outer *record) error {
	r := &d.inner
	*r = record{}
	err := unmarshal(outer.Progress.Message, r)
	if r.Type != "user" && r.Type != "assistant" {
		return err
	}
	r.Cwd, r.Version, r.GitBranch = outer.Cwd, outer.Version, outer.GitBranch
	r.Timestamp = cmp.Or(r.Timestamp, outer.Timestamp)
	agent := cmp.Or(outer.Progress.AgentID, outer.ProgressOf, "subagent")
	return errors.Join(err, d.conversation(d.thread(r, d.sessionOf(outer), agent, outer.ProgressOf), r))
}

// assistant reads one line of a response.
func (d *decoder) assistant(t *thread, r *record, parts []part) (err error) {
	if r.Message.Model == "<synthetic>" {
		return nil
	}
	id := cmp.Or(r.Message.ID, r.UUID)
	if id == "" {
		return errShape
	}
	turn, seen := t.turns[id]
	if !seen {
		turn = d.startTurn(t, r, keep(id))
	}
	for i := range parts {
		switch p := &parts[i]; p.Type {
		case "tool_use":
			err = errors.Join(err, d.call(t, r, turn, p))
		case "":
			err = errShape
		}
	}
	if turn == t.Turns {
		t.extendTurn(r, parts)
	}
	return err
}

func (d *decoder) startTurn(t *thread, r *record, messageID string) int {
	if t.last.Turn > 0 {
		d.batch.Turns = append(d.batch.Turns, t.last)
	}
	t.Turns++
	t.turns[messageID] = t.Turns
	t.Ending, t.Interrupted, t.recent = facts.EndingPartial, false, nil
	t.last = facts.Turn{
		Thread: t.ID, Turn: t.Turns, MessageID: messageID, Line: d.line, Time: r.time(),
		Model: d.names.keep(r.Message.Model), Branch: d.names.keep(r.GitBranch),
		Version: d.names.keep(cmp.Or(r.Version, d.state.Run.Version)),
	}
	if r.isStream() && t.AgentID == "" {
		t.Plugins = d.state.Run.Plugins
	}
	return t.Turns
}

// extendTurn adds a line to the last turn. Adding it again changes nothing.
func (t *thread) extendTurn(r *record, parts []part) {
	if t.last.Context == 0 { // some gateways give usage only on a response's last line
		t.last.Context = max(0, r.Message.Usage.context())
	}
	spoke := false
	for _, p := range parts {
		t.last.Size = max(t.last.Size, textSize(p.Text), textSize(p.Thinking))
		spoke = spoke || !strings.HasSuffix(p.Type, "thinking")
	}
	switch stop := r.Message.StopReason; {
	case t.Ending == facts.EndingWhole:
	case stop == "end_turn" && len(t.recent) == 0 && spoke:
		t.Ending = facts.EndingWhole
	case len(t.recent) > 0 || spoke && stop != "tool_use":
		t.Ending = facts.EndingUnknown
	}
}

func (d *decoder) call(t *thread, r *record, turn int, p *part) error {
	if p.ID == "" || p.Name == "" {
		return errShape
	}
	if t.issued[issue{turn, p.ID}] != nil {
		return nil
	}
	id := keep(p.ID)
	s := t.calls[id] // there already if the result was written first
	if s == nil || s.issued {
		s = t.newSlot(id)
	}
	s.tool, s.issued = d.names.keep(p.Name), true
	t.issued[issue{turn, id}] = s
	if turn == t.Turns {
		t.recent = append(t.recent, s)
	}
	c := facts.Call{
		CallKey: t.key(s), Turn: turn, Line: d.line, Time: r.time(), ToolUseID: id, Tool: s.tool,
		Cwd: d.names.keep(cmp.Or(r.Cwd, d.state.Run.Cwd)),
	}
	err := readInput(&c, p.Input)
	d.batch.Calls = append(d.batch.Calls, c)
	return err
}

// user reads tool results, or else whatever was said to the model.
func (d *decoder) user(t *thread, r *record, parts []part) (err error) {
	answered := false
	for i := range parts {
		switch p := &parts[i]; p.Type {
		case "tool_result":
			answered, err = true, errors.Join(err, d.result(t, r, p))
		case "":
			err = errShape
		}
	}
	if i := slices.IndexFunc(parts, func(p part) bool { return p.Type == "text" }); i >= 0 {
		d.said(t, r, parts[i].Text, answered)
	}
	return err
}

var notifiedTask = regexp.MustCompile(`^<task-notification>\s*<task-id>([^<]+)<`)

// said reads text that the model was given.
func (d *decoder) said(t *thread, r *record, body raw, besideResult bool) {
	size := textSize(body)
	if r.IsMeta || r.IsSynthetic || r.IsCompactSummary {
		d.skillBody(t, r, size)
		return
	}
	said := text(body)
	switch task := notifiedTask.FindStringSubmatch(said); {
	case strings.HasPrefix(said, "[Request interrupted by user"):
		if d.event(t, r, facts.Event{Kind: facts.Interrupt}) {
			t.Interrupted = true
		}
	case task != nil:
		d.event(t, r, facts.Event{Kind: facts.Handback, Ref: keep(task[1])})
	case !besideResult:
		d.event(t, r, facts.Event{Kind: facts.Prompt, Amount: size})
	}
}

// skillBody measures the text that follows the one-line result of a Skill call.
// Only native records say which call that was.
func (d *decoder) skillBody(t *thread, r *record, size int) {
	key := d.state.Skill
	if s := t.calls[r.SourceToolUseID]; s != nil {
		key = t.key(s)
	}
	if key.Thread == t.ID && key.Call > 0 {
		d.event(t, r, facts.Event{Kind: facts.SkillBody, CallKey: key, Amount: size})
		d.state.Skill = facts.CallKey{}
	}
}
