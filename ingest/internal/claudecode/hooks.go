package claudecode

import (
	"cmp"
	"encoding/json"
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

// trace is what one record says of a hook's run, before it is masked and cut to be stored.
type trace struct {
	facts.HookRun
	firingID  string // the toolUseID of its record, which the hooks of one firing share
	stdout    string
	injection string // what it asks to add to the context
}

// runID identifies a run in every record of it. The id is that of its firing, or of its only record.
func runID(id, command string) int64 {
	return int64(xxh3.HashStringSeed(id, xxh3.HashString(clip(command, maxHookText))))
}

// row returns the run as it is stored.
func (d *Decoder) row(t *thread, r *record, h trace) facts.HookRun {
	run := h.HookRun
	record := r.uuid
	if record == "" {
		record = r.time.String()
	}
	run.Run = cmp.Or(run.Run, runID(record, run.Command))
	run.Firing = int64(xxh3.HashString(run.Event + cmp.Or(h.firingID, record)))
	run.Thread, run.Turn, run.Line, run.Time = t.ID, d.at.in(t), d.line, r.time
	run.Event = keep(run.Event)
	run.Command = keepMasked(run.Command, maxHookText)
	run.Message = ""
	if run.Outcome == facts.HookFailed {
		run.Message = keepMasked(strings.TrimSpace(strings.TrimPrefix(h.Message, failurePrefix)), maxHookText)
	}
	return run
}

func (d *Decoder) hookRun(t *thread, r *record, h trace) {
	d.batch.Hooks = append(d.batch.Hooks, d.row(t, r, h))
}

// failedOpen notes a PreToolUse hook that gave no verdict on a call.
func (d *Decoder) failedOpen(t *thread, r *record, h trace) {
	if h.Event != "PreToolUse" || h.Call == 0 || h.Outcome != facts.HookFailed && h.Outcome != facts.HookTimedOut {
		return
	}
	e := facts.Event{
		Kind: facts.HookFailure, CallKey: h.CallKey,
		Ref: keepMasked(h.Command, maxHookText), Detail: keepMasked(h.Message, maxHookText),
	}
	if h.ExitCode != nil {
		e.Amount = *h.ExitCode
	}
	if h.Outcome == facts.HookTimedOut {
		e.Detail = "timed out"
	}
	d.event(t, r, e)
}

// attachmentOutcomes is by the type of the attachment that tells of a run.
var attachmentOutcomes = map[string]facts.HookOutcome{
	"hook_success":                facts.HookSucceeded,
	"hook_non_blocking_error":     facts.HookFailed,
	"hook_error_during_execution": facts.HookFailed,
	"hook_cancelled":              facts.HookCancelled,
	"hook_blocking_error":         facts.HookObjected,
}

// readTrace reads a hook's attachment, or a stream's hook_response.
func readTrace(object raw, outcome facts.HookOutcome) (h trace, err error) {
	h.Outcome = outcome
	s := jsonscan.New(object)
	for key := range s.Members() {
		switch key {
		case "hookEvent":
			h.Event = s.String()
		case "toolUseID":
			h.firingID = s.String()
		case "command":
			h.Command = s.String()
		case "blockingError":
			blocking := s.Raw()
			h.Command = cmp.Or(member(blocking, "command"), h.Command)
			h.Message = member(blocking, "blockingError")
		case "stdout":
			h.stdout = s.Raw().Text()
		case "stderr":
			h.Message = cmp.Or(s.Raw().Text(), h.Message)
		case "exitCode", "exit_code":
			if code := s.Raw(); !code.IsNull() {
				h.ExitCode = new(number(code))
			}
		case "durationMs":
			h.Duration = number(s.Raw())
		case "timeoutMs":
			h.Timeout = number(s.Raw())
		case "timedOut":
			if s.Bool() {
				h.Outcome = facts.HookTimedOut
			}
		}
	}
	h.injection = member(rawMember(raw(h.stdout), "hookSpecificOutput"), "additionalContext")
	if s.Mismatch {
		return h, errShape
	}
	return h, nil
}

// number reads a figure that may be negative or have a fraction.
func number(v raw) int {
	n, _ := strconv.ParseFloat(string(v), 64)
	return int(n)
}

// showsOutput reports whether the model is given what the hooks of an event print as plain text.
func showsOutput(event string) bool { return event == "SessionStart" || event == "UserPromptSubmit" }

func (d *Decoder) hookAttachment(t *thread, r *record, outcome facts.HookOutcome) error {
	h, err := readTrace(r.attachment, outcome)
	if h.Event == "PreToolUse" && h.Outcome == facts.HookObjected { // The refusal itself is an error result.
		if h.firingID != "" {
			call := t.key(t.slot(h.firingID))
			d.event(t, r, facts.Event{Kind: facts.HookRefusal, CallKey: call, Ref: keepMasked(h.Command, maxHookText)})
		}
		return err
	}
	h.findFlaw()
	switch slot := t.slotOf(h.firingID); {
	case isStop(h.Event):
		d.stopAttachment(&h)
	case slot != nil:
		h.CallKey = t.key(slot)
	case h.Event == "PreToolUse" && h.firingID != "" && h.Outcome != facts.HookSucceeded: // It can be written before the call.
		h.CallKey = t.key(t.slot(h.firingID))
	}
	if h.Outcome == facts.HookSucceeded && showsOutput(h.Event) {
		h.Injected = rawMember(r.attachment, "content").TextSize()
	}
	if h.injection != "" {
		d.state.Run.Offers = append(d.state.Run.Offers, offer{keep(h.Event), keepMasked(h.Command, maxHookText), len(h.injection)})
	}
	d.failedOpen(t, r, h)
	d.hookRun(t, r, h)
	return err
}

// offer is a hook's request to add to the context. The record that adds the text names no hook.
type offer struct {
	Event   string `json:"event"`
	Command string `json:"command"`
	Size    int    `json:"size"`
}

// injected reads the attachment that adds hooks' additionalContext, which has an item for each hook.
func (d *Decoder) injected(t *thread, r *record) {
	event := member(r.attachment, "hookEvent")
	firingID := member(r.attachment, "toolUseID")
	s := jsonscan.New(rawMember(r.attachment, "content"))
	for i := range s.Items() {
		h := trace{firingID: firingID}
		h.Event, h.Outcome = event, facts.HookInjected
		h.Injected = len(s.Raw().Text())
		h.Command = d.takeOffer(event, h.Injected)
		h.Run = runID(r.uuid, strconv.Itoa(i))
		if slot := t.slotOf(firingID); slot != nil {
			h.CallKey = t.key(slot)
		}
		d.hookRun(t, r, h)
	}
}

// takeOffer returns the command of the hook that offered a text, or "". The CLI shortens a long text, so the size may differ.
func (d *Decoder) takeOffer(event string, size int) string {
	offers := d.state.Run.Offers
	i := slices.IndexFunc(offers, func(o offer) bool { return o.Event == event && o.Size == size })
	if i < 0 {
		i = slices.IndexFunc(offers, func(o offer) bool { return o.Event == event && o.Size > size })
	}
	if i < 0 {
		return ""
	}
	command := offers[i].Command
	d.state.Run.Offers = slices.Delete(offers, i, i+1)
	return command
}

// asyncResponse reads the end of a hook that nobody waited for. It names no command, and can refuse nothing.
func (d *Decoder) asyncResponse(t *thread, r *record) error {
	h, err := readTrace(r.attachment, facts.HookSucceeded)
	h.Async = true
	if h.ExitCode != nil && *h.ExitCode != 0 {
		h.Outcome = facts.HookFailed
	}
	response := rawMember(r.attachment, "response")
	h.Injected = len(member(response, "systemMessage")) + len(member(rawMember(response, "hookSpecificOutput"), "additionalContext"))
	d.hookRun(t, r, h)
	return err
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
	call := t.key(t.slotOf(r.toolUseID))
	run := facts.HookRun{CallKey: call, Event: r.hookEvent, Command: r.hookCommand, Outcome: facts.HookStarted}
	d.hookRun(t, r, trace{HookRun: run, firingID: r.toolUseID})
}

// hookResponse reads a stream's record of a hook, which names only the event and the tool.
func (d *Decoder) hookResponse(r *record, data raw) error {
	h, err := readTrace(data, facts.HookSucceeded)
	event, tool, _ := strings.Cut(member(data, "hook_name"), ":")
	h.Event = event
	status := *cmp.Or(h.ExitCode, new(0))
	outcome := member(data, "outcome")
	switch {
	case status == 2 && event == "PreToolUse":
		h.stdout = "" // It refused the call, whatever it printed.
	case status == 2, event != "PreToolUse" && member(raw(h.stdout), "decision") == "block":
		h.Outcome = facts.HookObjected
	case isStop(event) && h.injection != "":
		h.Outcome = facts.HookObjected
	case outcome == "cancelled":
		h.Outcome = facts.HookCancelled
	case status != 0 || outcome == "error":
		h.Outcome = facts.HookFailed
	}
	h.findFlaw()
	h.Injected = len(h.injection)
	if text := strings.TrimSpace(h.stdout); h.Outcome == facts.HookSucceeded && showsOutput(event) && !strings.HasPrefix(text, "{") {
		h.Injected = len(text)
	}
	if event != "SessionStart" && event != "Setup" { // Every stream has these.
		d.state.Run.HookEvents = true
		d.threadOf(r).HookEvents = true
	}
	t, slot := d.waiting(r, func(s *callSlot) bool { return event == "PreToolUse" && s.tool == tool })
	if slot != nil {
		h.CallKey = t.key(slot)
	}
	d.failedOpen(t, r, h)
	d.hookRun(t, r, h)
	return err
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
	h := trace{HookRun: facts.HookRun{Event: notice.Hook.Event, Outcome: facts.HookFailed}, firingID: notice.Hook.ToolUseID}
	if notice.Hook.TimedOut {
		h.Outcome = facts.HookTimedOut
	}
	t, slot := d.callOf(r, notice.Hook.ToolUseID)
	if slot != nil {
		h.CallKey = t.key(slot)
	}
	d.failedOpen(t, r, h)
	if notice.Hook.TimedOut || !d.state.Run.HookEvents {
		d.hookRun(t, r, h)
	}
	return nil
}
