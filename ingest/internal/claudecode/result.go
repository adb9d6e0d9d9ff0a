package claudecode

import (
	"cmp"
	"errors"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

const (
	maxErrorText = 2 << 10
	shortResult  = 2 << 10
)

func (d *Decoder) result(t *thread, r *record, p *part) error {
	if p.toolUseID == "" {
		return errShape
	}
	call := d.state.Run.Running[p.toolUseID]
	delete(d.state.Run.Running, p.toolUseID)
	s := t.slot(p.toolUseID)
	if s.answered {
		d.at = position{} // It is a replay.
		return nil
	}
	s.answered = true
	d.state.Answered = t.key(s)

	out, err := outputOf(p.content)
	res := facts.Result{CallKey: t.key(s), Line: d.line, Time: r.time, Size: out.size(), IsError: p.isError}
	if s.turn == 0 {
		res.OrphanID = keep(p.toolUseID)
	}
	denial, approval, decisionErr := d.decisionOf(r, p.toolUseID)
	res.Approval = approval
	res.Approval.Started = call.Started
	if p.isError {
		d.failure(t, r, s, p.toolUseID, out.text(&d.text), denial)
		err = errors.Join(err, decisionErr)
	}
	if r.isStream() {
		d.state.Run.settleShell(p, out)
	}

	switch s.tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit", "Glob", "TodoWrite":
	case "Read":
		if len(out) > 0 {
			front := frontOfFile(startOfFile(out[0]).TextIn(&d.text))
			res.FrontType, res.ShowsStart = front.joined(), front.seen
		}
	case "Skill":
		if !p.isError {
			d.state.Skill = res.CallKey
		}
	case "AskUserQuestion":
		d.answers(t, r, res.CallKey)
	case "Agent", "Task":
		res.AgentID = d.subagent(t, r, p)
	case "": // A result that comes before its call has no tool yet, and gets every treatment.
		res.AgentID = d.subagent(t, r, p)
		fallthrough
	default:
		readOutput(&res, out.text(&d.text), r.toolResult, call.Echo)
	}
	d.batch.Results = append(d.batch.Results, res)
	return err
}

// readOutput fills in what a result reveals of files. The text is what the model saw, and details is the CLI's own copy.
func readOutput(res *facts.Result, text string, details raw, how echo) {
	front := frontOfOutput(text)
	res.FrontType, res.ShowsStart = front.joined(), front.seen
	if !res.IsError && res.Size <= shortResult {
		res.Paths = namedPaths(text).String()
	}
	shown, changed := witnessed(text)
	hint := text
	if strings.HasPrefix(text, "<persisted-output>") { // The model saw only the start, but all of it happened.
		hint += member(details, "staleReadFileStateHint")
		text = member(details, "stdout")
		_, more := witnessed(text)
		changed.add(more.paths...)
	}
	res.Shown = shown.String()
	res.Changed = changed.String()
	res.Noticed = noticed(hint).String()
	if how != echoesNothing {
		res.Echoed = echoed(text, how)
	}
}

func (d *Decoder) failure(t *thread, r *record, s *callSlot, toolUseID, text string, denial facts.Denial) {
	e := facts.Error{
		CallKey: t.key(s), Turn: cmp.Or(s.turn, d.at.in(t)), Line: d.line, Time: r.time, ToolUseID: keep(toolUseID),
		Text: keepMasked(text, maxErrorText), Denial: denial,
	}
	if s.turn > 0 && s.turn == t.last.Turn {
		e.Tool, e.MessageID, e.Version = s.tool, t.last.MessageID, t.last.Version
	}
	d.batch.Errors = append(d.batch.Errors, e)
	d.brokenRefusal(t, r, e)
}

// subagent notes that a subagent has handed back, unless it was only launched
// in the background. It returns the subagent's id, where the record has one.
func (d *Decoder) subagent(t *thread, r *record, p *part) string {
	agent := keep(member(r.toolResult, "agentId"))
	if member(r.toolResult, "status") != "async_launched" {
		d.event(t, r, facts.Event{Kind: facts.Handback, Ref: keep(p.toolUseID)})
		if agent != "" {
			d.event(t, r, facts.Event{Kind: facts.Handback, Ref: agent})
		}
	}
	return agent
}

// output is a text in pieces, each an undecoded JSON string.
type output []raw

// outputOf returns the texts of a content, which is a string or a list of parts.
func outputOf(content raw) (output, error) {
	if content.IsNull() || content.IsString() {
		return output{}.with(content), nil
	}
	s := jsonscan.New(content)
	out := textsOf(readContent(&s, nil))
	if s.Mismatch {
		return out, errShape
	}
	return out, nil
}

func textsOf(parts []part) (out output) {
	for i := range parts {
		out = out.with(parts[i].text)
	}
	return out
}

// with adds a value, if it is a string.
func (o output) with(v raw) output {
	if v.IsString() {
		return append(o, v)
	}
	return o
}

func (o output) size() (n int) {
	for _, v := range o {
		n += v.TextSize()
	}
	return n
}

// text joins the pieces with newlines. The result is good until buf is used again.
func (o output) text(buf *[]byte) string {
	*buf = (*buf)[:0]
	for i, v := range o {
		if i > 0 {
			*buf = append(*buf, '\n')
		}
		*buf = v.AppendText(*buf)
	}
	return jsonscan.View(*buf)
}
