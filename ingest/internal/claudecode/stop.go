package claudecode

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// One firing of Stop hooks leaves up to three kinds of record, in this order: a feedback line for each
// objection, attachments, and a summary. Older CLIs leave fewer. This file counts each run once.

// stopFiring is what has been read of the Stop hooks that ran after the last turn.
type stopFiring struct {
	Feedback []facts.HookRun `json:"feedback,omitempty"` // held back, since a later record may tell of them better
	Told     []toldRun       `json:"told,omitempty"`     // by attachments
	Objected bool            `json:"objected,omitempty"` // an attachment or a summary has told of a hook that sent the agent on
}

type toldRun struct {
	Run     int64             `json:"run"`
	Outcome facts.HookOutcome `json:"outcome"`
}

func isStop(event string) bool { return strings.HasSuffix(event, "Stop") }

func stopEventOf(t *thread) string {
	if t.AgentID != "" {
		return "SubagentStop"
	}
	return "Stop"
}

// stopFeedback reads the line that gives the model a Stop hook's objection. Any other text is passed over.
func (d *Decoder) stopFeedback(t *thread, r *record, text string) {
	said, ok := strings.CutPrefix(strings.TrimPrefix(text, "Subagent"), "Stop hook feedback:\n")
	if !ok || r.isStream() && d.state.Run.HookEvents || d.state.Run.Stop.Objected {
		return
	}
	h := trace{HookRun: facts.HookRun{Event: stopEventOf(t), Outcome: facts.HookObjected, Message: said}}
	h.Command, _ = cutCommand(strings.TrimPrefix(said, "- ")) // CLI 1.0 writes a list.
	h.findFlaw()
	if r.isStream() {
		d.hookRun(t, r, h)
	} else if _, isReplay := d.chain.find(r.uuid); !isReplay {
		d.state.Run.Stop.Feedback = append(d.state.Run.Stop.Feedback, d.row(t, r, h))
	}
}

// endStopFiring is called when the agent goes on. A feedback line that is still held was the only trace of its hook.
func (d *Decoder) endStopFiring() {
	d.batch.Hooks = append(d.batch.Hooks, d.state.Run.Stop.Feedback...)
	d.state.Run.Stop = stopFiring{}
}

// stopAttachment gives an attachment's run the id that it has in the summary.
func (d *Decoder) stopAttachment(h *trace) {
	if h.firingID != "" {
		h.Run = runID(h.firingID, h.Command)
	}
	if h.Outcome == facts.HookSucceeded && h.injection != "" { // Added context sends the agent on too.
		h.Outcome = facts.HookObjected
	}
	stop := &d.state.Run.Stop
	stop.Told = append(stop.Told, toldRun{h.Run, h.Outcome})
	if h.Outcome == facts.HookObjected {
		stop.Objected = true
	}
	if h.Message != "" && (h.Outcome == facts.HookObjected || h.Flaw == facts.CannotOpen || h.Flaw == facts.Crashed) {
		stop.Feedback = stop.Feedback[:max(0, len(stop.Feedback)-1)] // The line before it told of the same run.
	}
}

// stopHook is an item of a summary's hookInfos.
type stopHook struct {
	command  string
	prompt   string // of a hook that asks a model
	duration int
}

// name is what is stored as the hook's command. That of a prompt hook is its prompt, which is not kept.
func (h stopHook) name() string {
	if h.prompt != "" {
		return fmt.Sprintf("prompt-%06x", xxh3.HashString(h.prompt)>>40)
	}
	return h.command
}

func readStopHooks(infos raw) (hooks []stopHook) {
	s := jsonscan.New(infos)
	for range s.Items() {
		info := s.Raw()
		hooks = append(hooks, stopHook{member(info, "command"), member(info, "promptText"), number(rawMember(info, "durationMs"))})
	}
	return hooks
}

// stopSummary reads the record that lists the Stop hooks which ran. Before 2.1.85 it is the only trace of a failure.
func (d *Decoder) stopSummary(t *thread, r *record, data raw) {
	stop := d.state.Run.Stop
	hooks := readStopHooks(rawMember(data, "hookInfos"))
	traceOf := func(hook stopHook, outcome facts.HookOutcome) trace {
		id := cmp.Or(r.toolUseID, r.uuid)
		run := facts.HookRun{Event: stopEventOf(t), Command: hook.name(), Outcome: outcome, Run: runID(id, hook.name())}
		if asTold := runID(id, hook.command); slices.ContainsFunc(stop.Told, func(told toldRun) bool { return told.Run == asTold }) {
			run.Run = asTold
		}
		return trace{HookRun: run, firingID: r.toolUseID}
	}
	for _, hook := range hooks {
		h := traceOf(hook, facts.HookSucceeded)
		h.Duration = hook.duration
		d.hookRun(t, r, h)
	}

	sentOn := stop.Objected
	for _, said := range stopMessages(data, len(stop.Feedback) > 0 || stop.Objected) {
		sentOn = sentOn || said.outcome == facts.HookObjected
		author := authorOf(said, hooks)
		isTold := slices.ContainsFunc(stop.Told, func(told toldRun) bool { return told.Outcome == said.outcome })
		if isTold && (author == stopHook{} || !strings.HasPrefix(said.text, "[")) {
			continue
		}
		h := traceOf(author, said.outcome)
		h.Message = said.text
		h.findFlaw()
		d.hookRun(t, r, h)
	}
	if sentOn {
		d.state.Run.Stop = stopFiring{Objected: true}
		return
	}
	// The summary of a prompt hook's objection has no error (2.1.143), so the feedback line stays its only trace.
	for i, held := range stop.Feedback {
		wrote := func(hook stopHook) bool { return keepMasked(hook.command, maxHookText) == held.Command }
		if at := slices.IndexFunc(hooks, wrote); at >= 0 {
			listed := d.row(t, r, traceOf(hooks[at], held.Outcome))
			d.state.Run.Stop.Feedback[i].Run = listed.Run
			d.state.Run.Stop.Feedback[i].Command = listed.Command
		}
	}
}

// stopMessage is what one hook said, in a summary that does not say which.
type stopMessage struct {
	text    string
	outcome facts.HookOutcome
}

// stopMessages tells a summary's objections from its failures. The model is given an objection as feedback,
// and never hears of a failure. A hook's additionalContext sends the agent on too.
func stopMessages(summary raw, gaveFeedback bool) (messages []stopMessage) {
	var failed []int
	indexes := rawMember(summary, "failedHookErrorIndexes")
	s := jsonscan.New(indexes)
	for range s.Items() {
		failed = append(failed, number(s.Raw()))
	}
	s = jsonscan.New(rawMember(summary, "hookErrors"))
	for i := range s.Items() {
		said := stopMessage{s.String(), facts.HookFailed}
		command, _ := cutCommand(said.text)
		isFailure := slices.Contains(failed, i) || strings.HasPrefix(said.text, failurePrefix) || rejectedAnswer().MatchString(said.text)
		if !isFailure && (gaveFeedback || command != "" || !indexes.IsNull()) {
			said.outcome = facts.HookObjected
		}
		messages = append(messages, said)
	}
	s = jsonscan.New(rawMember(summary, "hookAdditionalContext"))
	for range s.Items() {
		messages = append(messages, stopMessage{outcome: facts.HookObjected})
	}
	return messages
}

// authorOf returns the hook that said something, or the zero stopHook if there is no telling.
func authorOf(said stopMessage, hooks []stopHook) stopHook {
	for _, fits := range []func(stopHook) bool{
		func(h stopHook) bool { return strings.HasPrefix(said.text, "["+h.command+"]") },
		func(h stopHook) bool { return namesScript(said.text, h.command) },
		// Only a prompt hook fails with no exit code, and the CLI gives no duration for a hook that objects.
		func(h stopHook) bool {
			return said.outcome == facts.HookFailed && !strings.HasPrefix(said.text, failurePrefix) && h.prompt != ""
		},
		func(h stopHook) bool { return said.outcome == facts.HookObjected && h.duration == 0 },
		func(stopHook) bool { return true },
	} {
		if fitting := slices.DeleteFunc(slices.Clone(hooks), func(h stopHook) bool { return !fits(h) }); len(fitting) == 1 {
			return fitting[0]
		}
	}
	return stopHook{}
}

func namesScript(text, command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		script := strings.Trim(path.Base(word), `"'`)
		return path.Ext(script) != "" && strings.Contains(text, "/"+script)
	})
}
