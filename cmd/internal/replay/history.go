package replay

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"time"

	"bro-audit/ingest"
	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
)

// pastCall is a recorded call, and what came of it.
type pastCall struct {
	facts.Invocation
	result    ingest.Result
	agentType string
	// own is the call's file up to the call, and main is the main thread's file at that moment.
	own, main span
}

func (c pastCall) id() string { return facts.CallID(c.MessageID, c.ToolUseID) }

// event returns what the CLI would send to a hook before the call.
func (c pastCall) event(transcript, home string) hook.Event {
	return hook.Event{
		Name:           hook.PreToolUse,
		SessionID:      c.SessionID,
		Transcript:     transcript,
		Cwd:            c.Cwd,
		PromptID:       c.PromptID,
		PermissionMode: c.PermissionMode,
		AgentID:        c.AgentID,
		AgentType:      c.agentType,
		Effort:         hook.Effort{Level: c.Effort},
		Model:          c.Model,
		Tool:           c.Tool,
		Input:          hook.InputOf(c.Tool, c.Input, c.Cwd, home),
		ToolUseID:      c.ToolUseID,
		Server:         hook.ServerOf(c.Tool),
	}
}

// bySession returns the sources that hold threads, with those of one session together. Streams come last,
// so that of a call's copies the native one, which has more to tell, is met first.
func bySession(sources []ingest.Source, threads []facts.ThreadCopy) [][]ingest.Source {
	type key struct {
		session  string
		isStream bool
	}
	keys := map[string]key{}
	for _, thread := range threads {
		archive, _, _ := strings.Cut(thread.Path, "!/")
		k := key{thread.SessionID, thread.Format == facts.FormatStream}
		keys[thread.Path] = k
		keys[archive] = k
	}

	var sessions [][]ingest.Source
	index := map[key]int{}
	for _, streams := range []bool{false, true} {
		for _, source := range sources {
			k, inScope := keys[source.Path]
			if !inScope || k.isStream != streams {
				continue
			}
			if _, known := index[k]; !known {
				index[k] = len(sessions)
				sessions = append(sessions, nil)
			}
			sessions[index[k]] = append(sessions[index[k]], source)
		}
	}
	return sessions
}

// readCalls refills the spool from some files, and returns their calls in the order in which the main thread's
// file grew. In that order a hook's copy of the transcript only ever needs more lines.
func readCalls(ctx context.Context, files []ingest.Source, records *spool) ([]pastCall, error) {
	if err := records.reset(); err != nil {
		return nil, err
	}
	var calls []pastCall
	results, err := ingest.CallsAndResults(ctx, files, func(call facts.Invocation) {
		own := records.add(call.File, call.Records)
		call.Records = nil
		calls = append(calls, pastCall{Invocation: call, own: own, main: own})
	})
	if err := cmp.Or(err, records.err); err != nil {
		return nil, err
	}

	mainCalls := map[string][]*pastCall{} // by session, from the first of its main files
	for i := range calls {
		call := &calls[i]
		call.result = results[call.CallKey]
		earlier := mainCalls[call.SessionID]
		if call.File == call.Transcript && (len(earlier) == 0 || earlier[0].File == call.File) {
			mainCalls[call.SessionID] = append(earlier, call)
		}
	}
	for i, call := range calls {
		if call.File != call.Transcript {
			calls[i].main = fileAt(mainCalls[call.SessionID], call.Time)
		}
	}
	slices.SortStableFunc(calls, func(a, b pastCall) int {
		return cmp.Or(cmp.Compare(a.main.end, b.main.end), cmp.Compare(a.AgentID, b.AgentID))
	})
	return calls, nil
}

// fileAt returns a file up to the last of its calls that had been made at some moment.
func fileAt(calls []*pastCall, moment time.Time) span {
	made := sort.Search(len(calls), func(i int) bool { return calls[i].Time.After(moment) })
	if made == 0 {
		return span{}
	}
	return calls[made-1].own
}

// history picks the calls in scope as they go by.
type history struct {
	since, until time.Time
	agentTypes   map[threadKey]string // has every thread in scope
	seen         map[string]bool      // by the call's id
	modes        map[promptKey]string // the session's latest is under the empty prompt
}

type (
	threadKey struct{ session, agent string }
	promptKey struct{ session, prompt string }
)

func newHistory(t Trial) history {
	h := history{
		since: t.Since, until: t.Until,
		agentTypes: map[threadKey]string{}, seen: map[string]bool{}, modes: map[promptKey]string{},
	}
	for _, thread := range t.Threads {
		key := threadKey{thread.SessionID, thread.AgentID}
		h.agentTypes[key] = cmp.Or(h.agentTypes[key], thread.AgentType)
	}
	return h
}

// admit reports whether a call is in scope and no copy of an earlier one. It adds what a subagent's own file
// does not say: the subagent's type, and the permission mode.
func (h history) admit(call *pastCall) bool {
	agentType, inScope := h.agentTypes[threadKey{call.SessionID, call.AgentID}]
	if !inScope || h.seen[call.id()] {
		return false
	}
	h.seen[call.id()] = true

	session := promptKey{session: call.SessionID}
	prompt := promptKey{call.SessionID, call.PromptID}
	if call.PermissionMode != "" {
		h.modes[session] = call.PermissionMode
		h.modes[prompt] = call.PermissionMode
	}
	call.PermissionMode = cmp.Or(h.modes[prompt], h.modes[session], "default")
	call.agentType = agentType

	if call.Time.IsZero() { // a stream may have no times
		return true
	}
	return !call.Time.Before(h.since) && (h.until.IsZero() || call.Time.Before(h.until))
}
