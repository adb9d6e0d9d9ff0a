package claudecode

import (
	"cmp"
	"strings"

	"bro-audit/internal/facts"
)

// This file has the ways in which the CLI says how a run ended.

// resultEndings is by the terminal_reason of a stream's result, or by its subtype where an older CLI gives no reason.
var resultEndings = map[string]facts.RunEnding{
	"completed": facts.Completed, "success": facts.Completed,
	"api_error": facts.APIError, "model_error": facts.APIError, "prompt_too_long": facts.APIError,
	"blocking_limit": facts.APIError,
	"max_turns":      facts.MaxTurns, "error_max_turns": facts.MaxTurns,
	"budget_exhausted": facts.MaxBudget, "error_max_budget_usd": facts.MaxBudget,
	"hook_stopped": facts.HookHalted, "stop_hook_prevented": facts.HookHalted,
	"tool_deferred": facts.HookDeferred,
}

// attachmentEndings is by the type of an attachment in a native transcript.
var attachmentEndings = map[string]facts.RunEnding{
	"max_turns_reached":         facts.MaxTurns,
	"hook_stopped_continuation": facts.HookHalted,
	"hook_deferred_tool":        facts.HookDeferred,
}

// noticeEndings is by the start of an informational record, in either format.
var noticeEndings = map[string]facts.RunEnding{
	"A hook blocked the turn from ending":        facts.StopOverridden,
	"UserPromptSubmit operation blocked by hook": facts.HookHalted,
}

// endingOf reads a stream's result, and returns the CLI's own word for it too.
// After an API error the subtype is still "success".
func endingOf(result raw) (ending facts.RunEnding, word string) {
	subtype := member(result, "subtype")
	word = cmp.Or(member(result, "terminal_reason"), subtype, "success")
	isError := string(rawMember(result, "is_error")) == "true" || strings.HasPrefix(subtype, "error")
	ending, known := resultEndings[word]
	switch {
	case known && ending != facts.Completed:
		return ending, word
	case resultEndings[subtype] == facts.MaxTurns || resultEndings[subtype] == facts.MaxBudget:
		return resultEndings[subtype], subtype
	case isError && strings.HasPrefix(member(result, "result"), "API Error"):
		return facts.APIError, word
	case isError || strings.HasPrefix(word, "aborted"):
		return facts.OtherError, word
	}
	return facts.Completed, word
}

func (d *Decoder) ended(t *thread, r *record, how facts.RunEnding, word string) {
	d.event(t, r, facts.Event{Kind: facts.Ended, Detail: string(how), Ref: keepMasked(word, 64)})
}

// notice reads an informational record, and reports whether it told of an ending.
func (d *Decoder) notice(r *record, data raw) bool {
	content := member(data, "content")
	for start, ending := range noticeEndings {
		if strings.HasPrefix(content, start) {
			d.ended(d.threadOf(r), r, ending, "")
			return true
		}
	}
	return false
}
