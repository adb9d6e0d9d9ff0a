package claudecode

import (
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/lazy"
)

// This file reads the text that the model was given, and tells a person's words from the rest.

var (
	notifiedTask = lazy.Regexp(`^<task-notification>\s*<task-id>([^<]+)<`)

	// untypedText matches the start of what the CLI, a hook or another agent wrote.
	untypedText = lazy.Regexp(`^(<([\w-]+-(stdout|stderr|caveat|notification|feedback|hook)|tick|channel)\b` +
		`|<(teammate|agent|cross-session)-message|\w+ hook (feedback|blocking error)` +
		`|Another Claude session sent a message|Caveat: The messages below|This session is being continued from)`)
	untypedOrigins = strings.Fields("task-notification coordinator peer channel scheduled cron auto-continuation")

	// preamble matches what the CLI or an editor puts before a person's words.
	preamble = lazy.Regexp(`^(?s:\s*(<system-reminder>.*?</system-reminder>|<ide_\w+>.*?</ide_\w+>|\[Image[^\]]*\]))+`)

	// command matches a slash command or a shell escape. A group has a slash command's arguments.
	command = lazy.Regexp(`^(?s:<command-\w+>(?:.*?<command-args>(.*?)</command-args>)?|<bash-input>|/[\w:-]+(?:\s+(.*))?$)`)
)

// said reads the text parts of a user record.
func (d *Decoder) said(t *thread, r *record, texts output, besideResult bool) {
	size := texts[0].TextSize()
	start := texts[0].Start(2 * maxHookText).Text()
	d.stopFeedback(t, r, start)
	if r.fromHarness {
		d.skillBody(t, r, size)
		return
	}
	switch {
	case strings.HasPrefix(start, "[Request interrupted by user"):
		if d.event(t, r, facts.Event{Kind: facts.Interrupt}) {
			t.Interrupted = true
		}
	case d.handback(t, r, start), besideResult:
	default:
		prompt := promptOf(t, r, texts.text(&d.text))
		prompt.Amount = size
		d.state.Answered = facts.CallKey{}
		d.event(t, r, prompt)
	}
}

// handback notes the end of a background task, and reports whether the text tells of one.
func (d *Decoder) handback(t *thread, r *record, start string) bool {
	task := notifiedTask().FindStringSubmatch(start)
	if task != nil {
		d.event(t, r, facts.Event{Kind: facts.Handback, Ref: keep(task[1])})
	}
	return task != nil
}

// queued reads a message that arrived while the agent worked.
func (d *Decoder) queued(t *thread, r *record) {
	var texts output
	mode := ""
	s := jsonscan.New(r.attachment)
	for key := range s.Members() {
		switch key {
		case "prompt":
			texts, _ = outputOf(s.Raw()) // A part that is not text has no words.
		case "commandMode":
			mode = s.Raw().Text()
		case "origin":
			r.origin = s.Raw()
		}
	}
	text := texts.text(&d.text)
	if d.handback(t, r, text) || mode != "prompt" {
		return
	}
	if prompt := promptOf(t, r, text); prompt.Detail != facts.NotTyped {
		prompt.Amount = texts.size()
		prompt.Detail = facts.Queued
		d.event(t, r, prompt)
	}
}

// promptOf tells who gave a text, and their stance.
func promptOf(t *thread, r *record, text string) facts.Event {
	prompt := facts.Event{Kind: facts.Prompt, Source: facts.FromNobody, Stance: facts.Other}
	fromAgent := t.AgentID != "" || r.turnOrigin == "task_notification" ||
		slices.Contains(untypedOrigins, member(r.origin, "kind"))
	if fromAgent {
		prompt.Detail = facts.NotTyped
		return prompt
	}
	words := strings.TrimSpace(text[len(preamble().FindString(text)):])
	if words == "" && strings.Contains(text, "<system-reminder>") || untypedText().MatchString(clip(words, 128)) {
		prompt.Detail = facts.NotTyped
		return prompt
	}
	if m := command().FindStringSubmatch(words); m != nil {
		const sentence = 3 // Fewer words only choose something, as in "/model opus".
		if len(strings.Fields(m[1]+m[2])) < sentence {
			return prompt
		}
		words = m[1] + m[2]
	}
	prompt.Source = facts.FromPerson
	prompt.Stance = stanceOf(words)
	return prompt
}

// answers reads the result of AskUserQuestion. Several answers have a stance only if they agree.
func (d *Decoder) answers(t *thread, r *record, call facts.CallKey) {
	var stances []facts.Stance
	s := jsonscan.New(rawMember(r.toolResult, "answers"))
	for range s.Members() {
		stances = append(stances, stanceOf(s.Raw().Text()))
	}
	if len(stances) == 0 {
		return
	}
	prompt := facts.Event{
		Kind: facts.Prompt, CallKey: call, Detail: facts.Queued, Source: facts.FromAnswer, Stance: facts.Other,
	}
	if len(slices.Compact(stances)) == 1 {
		prompt.Stance = stances[0]
	}
	d.event(t, r, prompt)
}
