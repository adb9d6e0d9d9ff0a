package claudecode

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"bro-audit/internal/facts"
)

var errShape = errors.New("unexpected shape")

// conversation reads a user or an assistant record. It keeps what it can of one
// that has a bad field, and then returns an error.
func (d *Decoder) conversation(t *thread, r *record) error {
	if d.state.Hole && (d.chain.missing || t.answersNoCall(r)) {
		d.Lose(d.line, "NUL bytes stand in the place of the record before this one")
	}
	d.state.Hole = false
	switch {
	case !r.hasContent:
		return errShape
	case r.kind == "assistant":
		return d.assistant(t, r, r.parts)
	default:
		return d.user(t, r, r.parts)
	}
}

// nested reads the subagent record inside a progress record.
func (d *Decoder) nested(outer *record) error {
	r := outer.nested
	if r == nil || r.kind != "user" && r.kind != "assistant" {
		return nil
	}
	r.cwd, r.version, r.branch = outer.cwd, outer.version, outer.branch
	r.time = cmp.Or(r.time, outer.time)
	agent := cmp.Or(outer.progressAgent, outer.progressOf, "subagent")
	defer func(at position) { d.at = at }(d.at) // the outer record's
	d.at = position{}
	return d.conversation(d.thread(r, d.sessionOf(outer), agent, outer.progressOf), r)
}

// assistant reads one line of a response.
func (d *Decoder) assistant(t *thread, r *record, parts []part) (err error) {
	if r.model == "<synthetic>" {
		if r.isAPIError && !r.isStream() { // A stream says it in its result.
			d.ended(t, r, facts.APIError, r.apiError)
		}
		return nil
	}
	id := cmp.Or(r.messageID, r.uuid)
	if id == "" {
		return errShape
	}
	turn, seen := t.turnOf(id, r.usage.context)
	switch {
	case seen:
	case t.last.MessageID == id && t.last.Context == 0: // Some gateways give usage only on a response's last line.
		turn = t.Turns
	default:
		turn = d.startTurn(t, r, keep(id))
	}
	d.at = positionOf(t, turn)
	if turn != t.Turns {
		if _, isReplay := d.chain.find(r.uuid); isReplay {
			d.at = position{}
		}
	}
	for i := range parts {
		if p := &parts[i]; p.kind == "tool_use" {
			err = cmp.Or(d.call(t, r, turn, p), err)
		}
	}
	if turn == t.Turns {
		d.extendTurn(t, r, parts)
	}
	return err
}

func (d *Decoder) startTurn(t *thread, r *record, messageID string) int {
	if t.last.Turn > 0 {
		d.batch.Turns = append(d.batch.Turns, t.last)
	}
	follows := d.at.in(t)
	t.Branched = t.Branched || follows != t.Turns
	t.Turns++
	t.LastResponse = facts.ResponsePartial
	t.Interrupted = false
	t.recent = t.recent[:0]
	d.state.Answered = facts.CallKey{}
	d.state.Run.Offers = nil
	d.endStopFiring()
	t.last = facts.Turn{
		Thread: t.ID, Turn: t.Turns, Follows: follows, MessageID: messageID, Context: r.usage.context,
		Line: d.line, Time: r.time,
		Model: again(t.last.Model, r.model), Branch: again(t.last.Branch, r.branch),
		Version: again(t.last.Version, cmp.Or(r.version, d.state.Run.Version)),
	}
	t.remember(&t.last)
	if r.isStream() && t.AgentID == "" {
		t.Plugins = d.state.Run.Plugins
	}
	return t.Turns
}

// extendTurn adds a line to the last turn. Adding it again changes nothing.
func (d *Decoder) extendTurn(t *thread, r *record, parts []part) {
	if t.last.Context == 0 && r.usage.context > 0 {
		t.last.Context = r.usage.context
		t.remember(&t.last)
	}
	if r.isStream() && t.AgentID == "" {
		d.state.Run.Output += max(0, r.usage.Output-t.last.Usage.Output)
	}
	t.last.Usage = t.last.Usage.Max(r.usage.Usage)
	r.usage.addBilling(&t.last)
	t.last.StopReason = again(t.last.StopReason, cmp.Or(r.stopReason, t.last.StopReason))
	t.last.Calls = len(t.recent)
	spoke := false
	for i := range parts {
		p := &parts[i]
		t.last.Size = max(t.last.Size, p.text.TextSize())
		spoke = spoke || !strings.HasSuffix(p.kind, "thinking")
	}
	switch stop := r.stopReason; {
	case t.LastResponse == facts.ResponseWhole:
	case stop == "end_turn" && len(t.recent) == 0 && spoke && (!r.isStream() || t.AgentID != ""):
		t.LastResponse = facts.ResponseWhole
	case len(t.recent) > 0 || spoke && stop != "tool_use":
		t.LastResponse = facts.ResponseUnknown
	}
}

func (d *Decoder) call(t *thread, r *record, turn int, p *part) error {
	if p.id == "" || p.name == "" {
		return errShape
	}
	s := t.slotOf(p.id)
	for earlier := s; earlier != nil && earlier.turn >= turn; earlier = earlier.previous {
		if earlier.turn == turn {
			return nil // a replay
		}
	}
	id := keep(p.id)
	if s == nil || s.turn > 0 { // else its result was written first
		s = t.newSlot(id, s)
	}
	s.tool, s.turn = keep(p.name), turn
	d.cwd = again(d.cwd, cmp.Or(r.cwd, d.state.Run.dirOf(t)))
	if turn == t.Turns {
		t.recent = append(t.recent, s)
	}
	c := facts.Call{
		CallKey: t.key(s), Turn: turn, Line: d.line, Time: r.time, ToolUseID: id, Tool: s.tool,
		Cwd: d.cwd, Mode: d.state.Mode,
	}
	err := d.readInput(&c, p.input)
	d.state.Run.rewindCwd(&c)
	d.batch.Calls = append(d.batch.Calls, c)
	if how := echoOf(c.Command); how != echoesNothing && !s.answered {
		d.state.Run.noteRunning(id, running{Echo: how})
	}
	d.tapCall(t, r, c, p.input)
	if r.isStream() && t.AgentID == "" {
		d.state.Run.followShell(&c)
	}
	return err
}

// user reads tool results, or else whatever was said to the model.
func (d *Decoder) user(t *thread, r *record, parts []part) (err error) {
	if r.isRoot && d.state.Chained && !r.fromHarness && t.AgentID == "" && len(parts) > 0 && parts[0].kind == "text" {
		d.at = positionOf(t, 0) // rewound to the very start
	}
	d.state.Run.UserCwd = again(d.state.Run.UserCwd, r.cwd)
	answered := false
	for i := range parts {
		if p := &parts[i]; p.kind == "tool_result" {
			answered = true
			err = cmp.Or(d.result(t, r, p), err)
		}
	}
	if texts := textsOf(parts); len(texts) > 0 {
		d.said(t, r, texts, answered)
	}
	return err
}

// answersNoCall reports whether r has a result whose call t lacks.
func (t *thread) answersNoCall(r *record) bool {
	return slices.ContainsFunc(r.parts, func(p part) bool {
		return p.kind == "tool_result" && t.slotOf(p.toolUseID) == nil
	})
}

// skillBody measures the text that follows the one-line result of a Skill call.
// Only native records say which call that was.
func (d *Decoder) skillBody(t *thread, r *record, size int) {
	key := d.state.Skill
	if s := t.slotOf(r.skillCall); s != nil {
		key = t.key(s)
	}
	if key.Thread == t.ID && key.Call > 0 {
		d.event(t, r, facts.Event{Kind: facts.SkillBody, CallKey: key, Amount: size})
		d.state.Skill = facts.CallKey{}
	}
}
