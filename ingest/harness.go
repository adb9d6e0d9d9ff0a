package ingest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"bro-audit/internal/facts"
)

// This file reads the records that the CLI writes about itself.

// run is what stream-json says once, at the start of each run.
type run struct {
	Cwd     string `json:"cwd,omitempty"`
	Version string `json:"version,omitempty"`
	Plugins string `json:"plugins,omitempty"`
}

// systemFacts lists the subtypes of system record that hold a fact.
var systemFacts = map[string]bool{"init": true, "compact_boundary": true, "task_notification": true, "hook_response": true}

const maxHookText = 512

func (d *decoder) system(r *record, data []byte) error {
	if r.session() == "" {
		return nil
	}
	d.identify(r)
	if r.subtype == "hook_response" && !strings.HasPrefix(member(data, "hook_name"), "PreToolUse:") {
		return nil // and those of other events can be long
	}
	var s struct {
		Version string `json:"claude_code_version"`
		Plugins []struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"plugins"`
		ToolUseID string `json:"tool_use_id"`
		HookName  string `json:"hook_name"`
		ExitCode  int    `json:"exit_code"`
		Stderr    string `json:"stderr"`
	}
	err := json.Unmarshal(data, &s)
	switch r.subtype {
	case "init":
		var plugins []string
		for _, p := range s.Plugins {
			plugins = append(plugins, strings.TrimSuffix(p.Name+"@"+p.Version, "@"))
		}
		d.state.Run = run{Cwd: keep(r.cwd), Version: keep(s.Version), Plugins: keep(strings.Join(plugins, " "))}
		d.threadOf(r)
	case "compact_boundary":
		if r.parent == "" && !r.isStream() {
			r.parent = "compacted" // it continues the chain, though it names no parent
		}
		d.event(d.threadOf(r), r, facts.Event{Kind: facts.Compaction})
	case "task_notification":
		d.event(d.threadOf(r), r, facts.Event{Kind: facts.Handback, Ref: keep(s.ToolUseID)})
	case "hook_response":
		if tool, ok := strings.CutPrefix(s.HookName, "PreToolUse:"); ok && s.ExitCode != 0 && s.ExitCode != 2 {
			d.streamHookFailure(r, tool, s.ExitCode, s.Stderr)
		}
	}
	return err
}

// streamHookFailure finds the call that a hook failed for. The record names only
// the tool, and hooks run in the order of the calls.
func (d *decoder) streamHookFailure(r *record, tool string, exitCode int, stderr string) {
	for _, t := range slices.Backward(d.threads) {
		if t == nil || t.SessionID != r.session() {
			continue
		}
		if i := slices.IndexFunc(t.recent, func(s *callSlot) bool { return s.tool == tool && !s.answered }); i >= 0 {
			d.event(t, r, facts.Event{
				Kind: facts.HookFailure, CallKey: t.key(t.recent[i]), Amount: exitCode, Detail: keep(clip(stderr, maxHookText)),
			})
			return
		}
	}
}

func (d *decoder) attachment(r *record) error {
	if r.session() == "" {
		return nil
	}
	d.identify(r)
	t := d.threadOf(r)
	if kind := member(r.attachment, "type"); kind != "hook_non_blocking_error" && kind != "hook_error_during_execution" && kind != "hook_cancelled" {
		return nil
	}
	var a struct {
		Type      string `json:"type"`
		HookEvent string `json:"hookEvent"`
		ToolUseID string `json:"toolUseID"`
		Command   string `json:"command"`
		Stderr    string `json:"stderr"`
		ExitCode  int    `json:"exitCode"`
		TimedOut  bool   `json:"timedOut"`
	}
	err := json.Unmarshal(r.attachment, &a)
	if a.HookEvent == "PreToolUse" && a.ToolUseID != "" && (a.Type != "hook_cancelled" || a.TimedOut) {
		if a.TimedOut {
			a.Stderr = cmp.Or(a.Stderr, "timed out")
		}
		d.event(t, r, facts.Event{
			Kind: facts.HookFailure, CallKey: t.key(t.slot(a.ToolUseID)), Amount: a.ExitCode,
			Ref: keep(clip(a.Command, maxHookText)), Detail: keep(clip(a.Stderr, maxHookText)),
		})
	}
	return err
}

// endOfRun reads the record that closes a run of stream-json.
func (d *decoder) endOfRun(r *record) {
	for _, t := range slices.Backward(d.threads) {
		if t == nil || t.SessionID != r.session() {
			continue
		}
		if t.AgentID == "" && !t.Interrupted {
			t.Ending = facts.EndingWhole
		}
		for _, id := range r.denied {
			if s := t.calls[id]; s != nil {
				d.event(t, r, facts.Event{Kind: facts.Denied, CallKey: t.key(s)})
			}
		}
	}
}
