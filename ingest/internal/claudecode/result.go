package claudecode

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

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
	s := t.slot(p.toolUseID)
	if s.answered {
		d.at = position{} // a replay
		return nil
	}
	s.answered, d.state.Answered = true, t.key(s)

	out, err := appendOutput(make(output, 0, 2), p.content)
	res := facts.Result{CallKey: t.key(s), Line: d.line, Time: r.time, Size: out.size(), IsError: p.isError}
	if s.turn == 0 {
		res.OrphanID = keep(p.toolUseID)
	}
	if p.isError {
		err = errors.Join(err, d.failure(t, r, s, p.toolUseID, out))
	}

	if r.isStream() {
		d.state.Run.settleShell(p, out)
	}

	// A result that comes before its call has no tool yet, and gets every treatment.
	switch s.tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit", "Glob", "TodoWrite":
	case "Read":
		res.FrontType = out.frontTypes(&d.text, true)
	case "Skill":
		if !p.isError {
			d.state.Skill = res.CallKey
		}
	case "Agent", "Task":
		res.AgentID = d.subagent(t, r, p)
	case "":
		res.AgentID = d.subagent(t, r, p)
		fallthrough
	default:
		res.FrontType = out.frontTypes(&d.text, false)
		if !p.isError && res.Size <= shortResult && slices.ContainsFunc(out, mayNamePath) {
			res.Paths = d.pile.keep(namedPaths(out.text(&d.text)))
		}
	}
	d.batch.Results = append(d.batch.Results, res)
	return err
}

func (d *Decoder) failure(t *thread, r *record, s *callSlot, toolUseID string, out output) (err error) {
	e := facts.Error{
		CallKey: t.key(s), Turn: cmp.Or(s.turn, d.at.in(t)), Line: d.line, Time: r.time, ToolUseID: keep(toolUseID),
		Text: clip(keep(clip(out.text(&d.text), maxErrorText)), maxErrorText),
	}
	if s.turn > 0 && s.turn == t.last.Turn {
		e.Tool, e.MessageID, e.Version = s.tool, t.last.MessageID, t.last.Version
	}
	e.Denial, err = d.denial(r, toolUseID)
	d.batch.Errors = append(d.batch.Errors, e)
	return err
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

// output is the text of a result, as undecoded JSON strings.
type output []raw

// appendOutput appends the texts of a result's content.
func appendOutput(out output, content raw) (output, error) {
	if content.IsNull() {
		return out, nil
	}
	if content.IsString() {
		return append(out, content), nil
	}
	s := jsonscan.New(content)
	for _, p := range readContent(&s, make([]part, 0, 2)) {
		if p.text.IsString() {
			out = append(out, p.text)
		}
	}
	if s.Mismatch {
		return out, errShape
	}
	return out, nil
}

func (o output) size() (n int) {
	for _, v := range o {
		n += v.TextSize()
	}
	return n
}

// mayNamePath is only false if the text of v lacks a dot or a separator.
func mayNamePath(v raw) bool {
	return bytes.IndexByte(v, '.') >= 0 && (bytes.IndexByte(v, '/') >= 0 || v.Index(`\\`) >= 0) || v.Index(`\u`) >= 0
}

// text is good until buf is used again.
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

// frontTypes decodes the output only if it can hold front matter with a type.
func (o output) frontTypes(buf *[]byte, oneFile bool) string {
	if len(o) == 0 {
		return ""
	}
	v := o[0]
	if oneFile {
		v = o[0].Start(frontMatterReach)
	}
	if fence := v.Index(`---\`); fence < 0 || v[fence:].Index("type:") < 0 {
		return ""
	}
	return frontTypes(o.text(buf), oneFile)
}
