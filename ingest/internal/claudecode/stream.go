package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/shell"
)

func (d *Decoder) startOfRun(r *record, data []byte) error {
	var init struct {
		Version string `json:"claude_code_version"`
		Plugins []struct{ Name, Version string }
		Memory  struct{ Auto string }           `json:"memory_paths"`
		Servers []struct{ Name, Status string } `json:"mcp_servers"`
	}
	err := json.Unmarshal(data, &init)
	var plugins []string
	for _, p := range init.Plugins {
		plugins = append(plugins, strings.TrimSuffix(p.Name+"@"+p.Version, "@"))
	}
	notified := d.state.Run.Notified
	d.state.Run = run{Cwd: keep(r.cwd), Version: keep(init.Version), Plugins: keep(strings.Join(plugins, " "))}
	t := d.threadOf(r)
	t.MemoryDir = cmp.Or(keep(strings.TrimRight(init.Memory.Auto, `/\`)), t.MemoryDir)
	if t.LastResponse == facts.ResponseWhole && !notified { // a stream does not show the prompt that resumes it
		d.state.Answered = facts.CallKey{}
		d.event(t, r, facts.Event{Kind: facts.Prompt, Source: facts.FromUnknown, Stance: facts.Other})
	}
	for _, server := range init.Servers {
		if server.Status == "failed" || server.Status == "needs-auth" {
			name := keepMasked(server.Name, shortArg)
			d.event(t, r, facts.Event{Kind: facts.ServerFailed, Ref: name, Detail: server.Status})
		}
	}
	return err
}

// endOfRun reads the record that closes a run. With --output-format json it is the only one.
func (d *Decoder) endOfRun(r *record, data raw) (err error) {
	main := d.threadOf(r)
	main.CostUSD, err = r.dollars()
	if !main.Interrupted {
		main.LastResponse = facts.ResponseWhole
	}
	usage := jsonscan.New(r.runUsage)
	if total := readUsage(&usage); main.Turns > 0 {
		uncounted := max(0, total.Output-d.state.Run.Output)
		d.event(main, r, facts.Event{Kind: facts.RunEnd, Ref: main.last.Model, Amount: uncounted})
	}
	d.state.Run.Output = 0
	ending, word := endingOf(data)
	d.ended(main, r, ending, word)

	s := jsonscan.New(r.denied)
	for range s.Items() {
		var denied part
		for key := range s.Members() {
			switch key {
			case "tool_use_id":
				denied.id = s.String()
			case "tool_name":
				denied.name = s.String()
			case "tool_input":
				denied.input = s.Raw()
			}
		}
		err = cmp.Or(err, d.denied(r, &denied))
	}
	if s.Mismatch && !r.denied.IsNull() || usage.Mismatch && !r.runUsage.IsNull() {
		return errShape
	}
	return err
}

// denied takes a call that a run lists as denied. Where that is all that the file
// has of its refusal, it stands in for the result, and for the call too.
func (d *Decoder) denied(r *record, p *part) (err error) {
	if p.id == "" {
		return errShape
	}
	t, slot := d.callOf(r, p.id)
	if slot == nil {
		slot = t.slot(p.id)
		slot.tool = keep(p.name)
		c := facts.Call{
			CallKey: t.key(slot), Line: d.line, ToolUseID: keep(p.id), Tool: slot.tool,
			Cwd: d.state.Run.Cwd, Mode: d.state.Mode,
		}
		if !p.input.IsNull() {
			err = d.readInput(&c, p.input)
		}
		d.batch.Calls = append(d.batch.Calls, c)
	}
	if !slot.answered {
		slot.answered = true
		d.batch.Results = append(d.batch.Results, facts.Result{CallKey: t.key(slot), Line: d.line, IsError: true})
		d.batch.Errors = append(d.batch.Errors, facts.Error{
			CallKey: t.key(slot), Turn: cmp.Or(slot.turn, t.Turns), Line: d.line, Time: r.time,
			ToolUseID: keep(p.id), Tool: slot.tool,
		})
	}
	d.event(t, r, facts.Event{Kind: facts.Denied, CallKey: t.key(slot)})
	return err
}

// callOf finds a call in any thread of r's session. Without one it returns the main thread.
func (d *Decoder) callOf(r *record, toolUseID string) (*thread, *callSlot) {
	for _, t := range slices.Backward(d.threads) {
		if t != nil && t.slotOf(toolUseID) != nil && t.SessionID == r.session() {
			return t, t.slotOf(toolUseID)
		}
	}
	return d.threadOf(r), nil
}

// waiting is callOf for the first call that fits and has no result yet. Hooks run in the order of the calls.
func (d *Decoder) waiting(r *record, fits func(*callSlot) bool) (*thread, *callSlot) {
	for _, t := range slices.Backward(d.threads) {
		if t == nil || t.SessionID != r.session() {
			continue
		}
		if i := slices.IndexFunc(t.recent, func(s *callSlot) bool { return !s.answered && fits(s) }); i >= 0 {
			return t, t.recent[i]
		}
	}
	return d.threadOf(r), nil
}

func (run *run) noteReason(toolUseID, reasonType string) {
	if run.Reasons == nil {
		run.Reasons = map[string]string{}
	}
	run.Reasons[keep(toolUseID)] = keep(reasonType)
}

// dirOf returns the folder in which a call of t starts. A subagent's always start afresh.
func (run *run) dirOf(t *thread) string {
	if t.AgentID != "" {
		return run.Cwd
	}
	return cmp.Or(run.Dir, run.Cwd)
}

// followShell moves with a call's cd. The shell keeps its folder, and a stream does not say so.
func (run *run) followShell(c *facts.Call) {
	if c.Tool != "Bash" || !strings.Contains(c.Command, "cd") && !strings.Contains(c.Command, "pushd") {
		return
	}
	if dir := shell.Analyze(c.Command, c.Cwd, nil).Dir; dir != shell.Resolve("", c.Cwd) && !strings.Contains(dir, "$") {
		if run.Moves == nil {
			run.Moves = map[string]string{}
		}
		run.Moves[c.ToolUseID] = run.Dir
		run.Dir = keep(dir)
	}
}

// settleShell undoes a move that the CLI did not keep.
func (run *run) settleShell(result *part, out output) {
	before, moved := run.Moves[result.toolUseID]
	delete(run.Moves, result.toolUseID)
	switch {
	case moved && result.isError:
		run.Dir = before
	case moved && len(out) > 0 && bytes.Contains(out[len(out)-1], []byte("Shell cwd was reset to ")):
		run.Dir = ""
	}
}
