// Package cause names the particular guard behind a block. A name is short, the same
// in every session, and free of paths, ids and free text, since gate prints it.
package cause

import (
	"cmp"
	"fmt"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/policy"
)

// Of returns the cause of a block. aim is the index of the command that is its aim, or -1.
func Of(p *policy.Policy, b *block.Block, aim int) string {
	kind := b.Guard.Kind
	if kind.MayBeHook() {
		script := Script(b)
		isHash := strings.HasPrefix(script, inlinePrefix)
		if script != "" && (b.Guard.Cause == "" || !isHash) {
			return script
		}
	}
	reason := b.Refusal.Words
	switch {
	case b.Guard.Cause != "":
		return b.Guard.Cause
	case kind == policy.Hook, kind == policy.Unknown && reason != "":
		return "hook-" + reasonHash(reason)
	case kind.IsMiddleware():
		tool := call.PublicName(call.BareTool(b.Call.Tool))
		return fmt.Sprintf("%s(%s)", tool, cmp.Or(b.Refusal.Code(), reasonHash(reason)))
	case kind == policy.Classifier && b.Refusal.Category != "":
		return b.Refusal.Category
	}
	if aim < 0 { // A block by a person is in no episode.
		aims, _ := b.Aims(p.Vocabulary())
		aim = aims[0].Part
	}
	return OfCall(b.Call.Does(), aim, b.IsUnasked())
}

// OfCall returns the cause for a call that the permission settings decided: its tool, and for a command the
// part at an index. If asTyped is set, a script stands for the commands in it, as it does for an allow rule.
func OfCall(c *call.Call, part int, asTyped bool) string {
	tool := call.PublicName(c.Tool)
	if asTyped {
		part = c.Typed(part)
	}
	if part < 0 || part >= len(c.Commands) {
		return tool
	}
	return fmt.Sprintf("%s(%s)", tool, Command(c.Commands[part]))
}

// Script returns the name of the hook that refused b, or "" if the transcript has no command of it.
func Script(b *block.Block) string {
	command := hookCommand(b)
	if command == "" {
		return ""
	}
	return Hook(command, "")
}

// hookCommand returns the command of the hook that refused b, from whichever record has it, or "".
func hookCommand(b *block.Block) string {
	if b.Refusal.HookCommand != "" {
		return b.Refusal.HookCommand
	}
	for _, e := range b.Copies {
		if e.HookCommand != "" {
			return e.HookCommand
		}
	}
	if len(b.Call.Hooks) == 1 {
		return b.Call.Hooks[0]
	}
	return ""
}

// variable matches what differs between two refusals for one reason.
var variable = lazy.Regexp("'[^' ]*'|\"[^\"]*\"|`[^`]*`|" + `\S*[/\\]\S*|\S*\w\.\w\S*|\S*\d\S*`)

// reasonHash is the same for reasons whose first lines differ only in paths, numbers and quotations.
func reasonHash(reason string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(reason), "\n")
	fixed := variable().ReplaceAllString(line[:min(len(line), 300)], " ")
	return hash(strings.Join(strings.Fields(fixed), " "))
}
