package claudecode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// This file reads the traces that hooks leave. Most quiet successes leave none.

const (
	maxHookText   = 512
	failurePrefix = "Failed with non-blocking status code: "
)

// hookRun records a run. of is what tells it from other runs of its command, and is
// the same in every record of it.
func (d *Decoder) hookRun(t *thread, r *record, of string, run facts.HookRun) {
	run.Command, run.Event = d.names.keep(clip(run.Command, maxHookText)), d.names.keep(run.Event)
	if run.Outcome != facts.HookFailed {
		run.Message = ""
	}
	run.Message = keep(clip(strings.TrimSpace(strings.TrimPrefix(run.Message, failurePrefix)), maxHookText))
	if of = cmp.Or(of, r.uuid); of == "" {
		of = r.time.String()
	}
	run.Run = int64(xxh3.HashStringSeed(of, xxh3.HashString(run.Command)))
	run.Thread, run.Turn, run.Line, run.Time = t.ID, d.at.in(t), d.line, r.time
	d.batch.Hooks = append(d.batch.Hooks, run)
}

// failedOpen notes a PreToolUse hook that gave no verdict on a call.
func (d *Decoder) failedOpen(t *thread, r *record, run facts.HookRun) {
	e := facts.Event{Kind: facts.HookFailure, CallKey: run.CallKey, Ref: keep(clip(run.Command, maxHookText)), Detail: keep(clip(run.Message, maxHookText))}
	if run.ExitCode != nil {
		e.Amount = *run.ExitCode
	}
	if run.Outcome == facts.HookTimedOut {
		e.Detail = "timed out"
	}
	if run.Event == "PreToolUse" && run.Call > 0 && (run.Outcome == facts.HookFailed || run.Outcome == facts.HookTimedOut) {
		d.event(t, r, e)
	}
}

func (d *Decoder) hookAttachment(t *thread, r *record, kind string) error {
	run := facts.HookRun{Outcome: facts.HookFailed}
	toolUseID, timedOut := "", false
	s := jsonscan.New(r.attachment)
	for key := range s.Members() {
		switch key {
		case "hookEvent":
			run.Event = s.String()
		case "toolUseID":
			toolUseID = s.String()
		case "command":
			run.Command = s.String()
		case "blockingError":
			run.Command = cmp.Or(member(s.Raw(), "command"), run.Command)
		case "stderr":
			run.Message = s.Raw().Start(2 * maxHookText).Text()
		case "exitCode":
			run.ExitCode = new(number(s.Raw()))
		case "durationMs":
			run.Duration = number(s.Raw())
		case "timeoutMs":
			run.Timeout = number(s.Raw())
		case "timedOut":
			timedOut = s.Bool()
		}
	}
	switch {
	case kind == "hook_success":
		run.Outcome = facts.HookSucceeded
	case kind == "hook_blocking_error" && run.Event == "PreToolUse": // the refusal itself is an error result
		return nil
	case kind == "hook_blocking_error":
		run.Outcome = facts.HookObjected
	case timedOut:
		run.Outcome = facts.HookTimedOut
	case kind == "hook_cancelled":
		run.Outcome = facts.HookCancelled
	}

	of := ""
	switch slot := t.slotOf(toolUseID); {
	case strings.HasSuffix(run.Event, "Stop"): // its summary has the same id
		if of = toolUseID; run.Outcome != facts.HookSucceeded {
			d.state.Stop = keep(toolUseID)
		}
	case slot != nil:
		run.CallKey = t.key(slot)
	case run.Event == "PreToolUse" && toolUseID != "" && run.Outcome != facts.HookSucceeded: // it can be written before the call
		run.CallKey = t.key(t.slot(toolUseID))
	}
	d.failedOpen(t, r, run)
	d.hookRun(t, r, of, run)
	if s.Mismatch {
		return errShape
	}
	return nil
}

// number reads a figure that may be negative or have a fraction.
func number(v raw) int {
	n, _ := strconv.ParseFloat(string(v), 64)
	return int(n)
}

// hookStarted reads the progress record with which 2.1.0 to 2.1.99 name each hook
// before a call. A refusal in bare words has no other trace of its hook.
func (d *Decoder) hookStarted(r *record) {
	t := d.existing(r)
	if r.sidechain {
		t = d.threadOf(r)
	}
	if t == nil || t.slotOf(r.toolUseID) == nil || r.hookCommand == "callback" {
		return
	}
	d.hookRun(t, r, "", facts.HookRun{CallKey: t.key(t.slotOf(r.toolUseID)), Event: r.hookEvent, Command: r.hookCommand, Outcome: facts.HookStarted})
}

// stopSummary reads the record that lists the Stop hooks which ran. Before 2.1.85
// its errors are the only trace of a failure or an objection.
func (d *Decoder) stopSummary(t *thread, r *record) {
	event := "Stop"
	if t.AgentID != "" {
		event = "SubagentStop"
	}
	var commands, names []string
	s := jsonscan.New(r.hookInfos)
	for range s.Items() {
		run, command := facts.HookRun{Event: event, Outcome: facts.HookSucceeded}, ""
		for key := range s.Members() {
			switch key {
			case "command":
				command = s.String()
			case "durationMs":
				run.Duration = number(s.Raw())
			case "promptText": // its command is that prompt
				run.Command = fmt.Sprintf("prompt-%06x", xxh3.HashString(s.String())>>40)
			}
		}
		run.Command = cmp.Or(run.Command, command)
		commands, names = append(commands, command), append(names, run.Command)
		d.hookRun(t, r, r.toolUseID, run)
	}
	if r.toolUseID != "" && r.toolUseID == d.state.Stop {
		return
	}
	s = jsonscan.New(r.hookErrors)
	for range s.Items() {
		run := facts.HookRun{Event: event, Outcome: facts.HookObjected, Message: s.String()}
		if i := authorOf(run.Message, commands); i >= 0 {
			run.Command = names[i]
		}
		if strings.HasPrefix(run.Message, failurePrefix) {
			run.Outcome = facts.HookFailed
		}
		d.hookRun(t, r, r.toolUseID, run)
	}
}

// authorOf returns the index of the command that said text, or -1 if there is no telling.
func authorOf(text string, commands []string) int {
	if len(commands) == 1 {
		return 0
	}
	return slices.IndexFunc(commands, func(command string) bool {
		return strings.HasPrefix(text, "["+command+"]") || slices.ContainsFunc(strings.Fields(command), func(word string) bool {
			script := strings.Trim(path.Base(word), `"'`)
			return path.Ext(script) != "" && strings.Contains(text, "/"+script)
		})
	})
}

// stopFeedback reads a Stop hook's objection in a stream, which may have no other trace of it.
func (d *Decoder) stopFeedback(t *thread, r *record, body raw) {
	if !r.isStream() || d.state.Run.HookEvents {
		return
	}
	if text, ok := strings.CutPrefix(body.Start(2*maxHookText).Text(), "Stop hook feedback:\n"); ok {
		run := facts.HookRun{Event: "Stop", Outcome: facts.HookObjected}
		if command, _, ok := strings.Cut(text, "]: "); ok && strings.HasPrefix(command, "[") {
			run.Command = command[1:]
		}
		d.hookRun(t, r, "", run)
	}
}

// hookResponse reads a stream's record of a hook, which names only the event and the tool.
func (d *Decoder) hookResponse(r *record, data []byte) error {
	run, name, outcome := facts.HookRun{Outcome: facts.HookSucceeded}, "", ""
	s := jsonscan.New(data)
	for key := range s.Members() {
		switch key {
		case "hook_name":
			name = s.String()
		case "outcome":
			outcome = s.String()
		case "stderr":
			run.Message = s.Raw().Start(2 * maxHookText).Text()
		case "exit_code":
			if code := s.Raw(); !code.IsNull() {
				run.ExitCode = new(number(code))
			}
		}
	}
	event, tool, _ := strings.Cut(name, ":")
	run.Event = event
	switch status := *cmp.Or(run.ExitCode, new(0)); {
	case status == 2 && event == "PreToolUse":
	case status == 2:
		run.Outcome = facts.HookObjected
	case outcome == "cancelled":
		run.Outcome = facts.HookCancelled
	case status != 0 || outcome == "error":
		run.Outcome = facts.HookFailed
	}
	d.state.Run.HookEvents = d.state.Run.HookEvents || event != "SessionStart" // which a stream always has
	t, slot := d.waiting(r, func(s *callSlot) bool { return event == "PreToolUse" && s.tool == tool })
	if slot != nil {
		run.CallKey = t.key(slot)
	}
	d.failedOpen(t, r, run)
	d.hookRun(t, r, "", run)
	if s.Mismatch {
		return errShape
	}
	return nil
}

// noVerdict reads the notice with which 2.1.358 tells a stream that a hook failed.
func (d *Decoder) noVerdict(r *record, data []byte) error {
	var notice struct {
		Hook *struct {
			Event     string `json:"hook_event"`
			ToolUseID string `json:"tool_use_id"`
			TimedOut  bool   `json:"timed_out"`
		} `json:"hook_no_verdict"`
	}
	if err := json.Unmarshal(data, &notice); err != nil || notice.Hook == nil {
		return err
	}
	run := facts.HookRun{Event: notice.Hook.Event, Outcome: facts.HookFailed}
	if notice.Hook.TimedOut {
		run.Outcome = facts.HookTimedOut
	}
	t, slot := d.callOf(r, notice.Hook.ToolUseID)
	if slot != nil {
		run.CallKey = t.key(slot)
	}
	if d.failedOpen(t, r, run); notice.Hook.TimedOut || !d.state.Run.HookEvents {
		d.hookRun(t, r, "", run)
	}
	return nil
}
