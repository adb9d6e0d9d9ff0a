package cause

import (
	"cmp"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
)

// labelLength is how many characters of a transcript a label quotes.
const labelLength = 80

// Label says what the cause of b is: the refused tool, and the start of the guard's message, or else
// of the hook's command. It quotes the transcript, so a public log may not have it.
func Label(b *block.Block) string {
	message := b.Refusal.Words
	if message == NoMessage {
		message = ""
	}
	return labelled(b.Call.Tool, cmp.Or(message, hookCommand(b)))
}

// NoMessage is what the CLI writes for a hook that refused in silence.
const NoMessage = "No stderr output"

// HookLabel says what a hook is: the start of its command, or else of a message of its.
// It quotes the transcript, so a public log may not have it.
func HookLabel(command, message string) string {
	if promptHook().MatchString(command) {
		return "a hook of the type prompt, which asks a model"
	}
	return cmp.Or(start(command), start(message), "the transcript does not say which hook")
}

// CallLabel says what a call is: its tool, and the start of its command or path.
// It quotes the transcript, so a public log may not have it.
func CallLabel(c *facts.Call) string {
	return labelled(c.Tool, cmp.Or(c.Command, c.Path))
}

// labelled returns the label of a tool and a text, which may be empty.
func labelled(tool, text string) string {
	tool = call.PublicName(call.BareTool(tool))
	if start(text) == "" {
		return tool
	}
	return tool + ": " + start(text)
}

// start returns the start of a text, on one line.
func start(text string) string {
	return words.Clip(strings.Join(strings.Fields(text), " "), labelLength)
}
