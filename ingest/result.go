package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"bro-audit/internal/facts"
)

const (
	maxErrorText = 2 << 10
	shortResult  = 2 << 10
)

func (d *decoder) result(t *thread, r *record, p *part) error {
	if p.ToolUseID == "" {
		return errShape
	}
	s := t.slot(p.ToolUseID)
	if s.answered {
		return nil
	}
	s.answered = true

	out, err := outputOf(p.Content)
	res := facts.Result{CallKey: t.key(s), Turn: t.Turns, Line: d.line, Time: r.time(), Size: out.size(), IsError: p.IsError}
	if !s.issued {
		res.OrphanID = keep(p.ToolUseID)
	}
	if p.IsError {
		var badDenial error
		res.Error = clip(keep(clip(out.text(), maxErrorText)), maxErrorText)
		res.Denial, badDenial = d.denial(r, p.ToolUseID)
		err = errors.Join(err, badDenial)
	}

	// A result that comes before its call has no tool yet, and gets every treatment.
	switch s.tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit", "Glob", "TodoWrite":
	case "Read", "Grep":
		res.FrontType = out.frontTypes(s.tool == "Read")
	case "Skill":
		if !p.IsError {
			d.state.Skill = res.CallKey
		}
	case "Agent", "Task":
		res.AgentID = d.subagent(t, r, p)
	case "":
		res.AgentID = d.subagent(t, r, p)
		fallthrough
	default:
		res.FrontType = out.frontTypes(false)
		if !p.IsError && res.Size <= shortResult {
			res.Paths = namedPaths(out.text())
		}
	}
	d.batch.Results = append(d.batch.Results, res)
	return err
}

func (d *decoder) denial(r *record, toolUseID string) (facts.Denial, error) {
	kind, refusedBy, dec := r.ToolDenialKind, "", r.Decision
	var err error
	if !isAbsent(r.ResultMeta) {
		var metas []struct {
			ID        string   `json:"id"`
			Kind      string   `json:"non_execution_kind"`
			RefusedBy string   `json:"refused_by"`
			Decision  decision `json:"permission_decision"`
		}
		err = unmarshal(r.ResultMeta, &metas)
		for _, m := range metas {
			if m.ID == toolUseID {
				kind, refusedBy, dec = m.Kind, m.RefusedBy, m.Decision
			}
		}
	}
	return facts.Denial{
		Kind: d.names.keep(kind), Decision: d.names.keep(dec.Decision), Source: d.names.keep(dec.Source),
		Reason: d.names.keep(cmp.Or(dec.ReasonCode, dec.ReasonType)), RefusedBy: d.names.keep(refusedBy),
	}, err
}

// subagent notes that a subagent has handed back, unless it was only launched
// in the background. It returns the subagent's id, where the record has one.
func (d *decoder) subagent(t *thread, r *record, p *part) string {
	var info struct {
		Status  string `json:"status"`
		AgentID string `json:"agentId"`
	}
	for _, v := range []raw{r.ToolUseResult, r.StreamResult} {
		if len(v) > 0 {
			_ = unmarshal(v, &info) // on an error it is a string, and says neither
		}
	}
	agent := keep(info.AgentID)
	if info.Status != "async_launched" {
		d.event(t, r, facts.Event{Kind: facts.Handback, Ref: keep(p.ToolUseID)})
		if agent != "" {
			d.event(t, r, facts.Event{Kind: facts.Handback, Ref: agent})
		}
	}
	return agent
}

// output is the text of a result, as undecoded JSON strings.
type output []raw

func outputOf(content raw) (output, error) {
	if isAbsent(content) {
		return nil, nil
	}
	if isString(content) {
		return output{content}, nil
	}
	var parts []part
	err := unmarshal(content, &parts)
	var out output
	for _, p := range parts {
		if isString(p.Text) {
			out = append(out, p.Text)
		} else if p.Type == "text" {
			err = errShape
		}
	}
	return out, err
}

func (o output) size() (n int) {
	for _, v := range o {
		n += textSize(v)
	}
	return n
}

func (o output) text() string {
	texts := make([]string, len(o))
	for i, v := range o {
		texts[i] = text(v)
	}
	return strings.Join(texts, "\n")
}

// frontTypes decodes the output only if it can hold front matter with a type.
func (o output) frontTypes(oneFile bool) string {
	if len(o) == 0 {
		return ""
	}
	v := []byte(o[0])
	if oneFile {
		v = v[:min(len(v), frontMatterReach)]
	}
	if _, after, ok := bytes.Cut(v, []byte(`---\`)); !ok || !bytes.Contains(after, []byte("type:")) {
		return ""
	}
	return frontTypes(o.text(), oneFile)
}
