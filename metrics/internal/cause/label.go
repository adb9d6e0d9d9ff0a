package cause

import (
	"cmp"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
)

// labelLength is how many characters of a transcript a label quotes.
const labelLength = 80

// Label says what the cause of b is: the refused tool, and the start of the guard's message, or else
// of the hook's command. It quotes the transcript, so a public log may not have it.
func Label(b *block.Block) string {
	tool := call.PublicName(call.BareTool(b.Call.Tool))
	message := b.Refusal.Words
	if message == noMessage {
		message = ""
	}
	text := start(cmp.Or(message, hookCommand(b)))
	if text == "" {
		return tool
	}
	return tool + ": " + text
}

// noMessage is what the CLI writes for a hook that refused in silence.
const noMessage = "No stderr output"

// HookLabel says what a hook is: the start of its command, or else of a message of its.
// It quotes the transcript, so a public log may not have it.
func HookLabel(command, message string) string {
	return cmp.Or(start(command), start(message))
}

// start returns the start of a text, on one line.
func start(text string) string {
	return words.Clip(strings.Join(strings.Fields(text), " "), labelLength)
}
