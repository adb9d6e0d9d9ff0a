// Package cause names the particular guard behind a block. A name is short, the same
// in every session, and free of paths, ids and free text, since gate prints it.
package cause

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/policy"
)

// Of returns the cause of a block. aim is the index of the command that is its aim, or -1.
func Of(p *policy.Policy, b *block.Block, aim int) string {
	command, reason := b.Refusal.HookCommand, b.Refusal.Words
	switch kind := b.Guard.Kind; {
	case kind.MayBeHook() && Script(b) != "" && (b.Guard.Cause == "" || !strings.HasPrefix(Script(b), "inline-")):
		return Script(b)
	case b.Guard.Cause != "":
		return b.Guard.Cause
	case kind == policy.Hook, kind == policy.Unknown && reason+command != "":
		return "hook-" + hash(masked(reason))
	case kind.IsMiddleware():
		return fmt.Sprintf("%s(%s)", call.PublicName(call.BareTool(b.Call.Tool)), cmp.Or(b.Refusal.Code(), hash(masked(reason))))
	case kind == policy.Classifier && b.Refusal.Category != "":
		return b.Refusal.Category
	}
	parts := RefusedParts(p, b)
	if commands := b.Call.Does().Commands; aim >= 0 && (len(parts) == 0 || commands[aim].Text == "" && !b.IsUnasked() ||
		slices.ContainsFunc(parts, func(c shell.Command) bool { return c.Text == commands[aim].Text })) {
		parts = commands[aim : aim+1]
	}
	if len(parts) == 0 {
		return call.PublicName(b.Call.Tool)
	}
	words := shell.WithoutGlobalOptions(parts[0].Words)
	name := Program(words[0])
	if sub := Subcommands(p, words); len(sub) > 0 {
		name += " " + sub[0]
	}
	return fmt.Sprintf("%s(%s)", call.PublicName(b.Call.Tool), name)
}

// Script returns the name of the hook that refused b, or "" if the transcript has no command of it.
func Script(b *block.Block) string {
	command := b.Refusal.HookCommand
	if command == "" && len(b.Call.Hooks) == 1 {
		command = b.Call.Hooks[0]
	}
	if command == "" {
		return ""
	}
	return Hook(command, "")
}

// Program returns a program's name, or a stand-in for what is no name.
func Program(name string) string {
	if !safeName().MatchString(name) {
		return "command"
	}
	return name
}

// isSubcommand reports whether a word looks like push, test:unit or s3.
func isSubcommand(word string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	last := len(word) - 1
	return last > 0 && last < 24 && strings.IndexByte(letters, word[0]) >= 0 && strings.IndexByte(letters+"0123456789", word[last]) >= 0 &&
		strings.TrimLeft(word[:last], letters+":_-") == ""
}

// Subcommands returns the words that say what a program is to do: push after git, and pr merge after gh.
func Subcommands(p *policy.Policy, words []string) []string {
	switch {
	case len(words) < 2 || !isSubcommand(words[1]) || !shell.TakesSubcommand(words[0]) || p.Words.Incidental.Has(words[0]):
		return nil
	case len(words) > 2 && isSubcommand(words[2]) && p.Words.Groups.Has(words[0]+" "+words[1]):
		return words[1:3]
	}
	return words[1:2]
}

// RefusedParts returns the commands of b's call that the CLI would not run unasked: those
// that its refusal names or else all, without their harmless neighbours.
func RefusedParts(p *policy.Policy, b *block.Block) (parts []shell.Command) {
	a, named := b.Call.Does(), b.Refusal.NamedParts
	for i, c := range a.Commands {
		changes := slices.ContainsFunc(a.Writes, func(w shell.Write) bool { return w.By == i && !w.Redirected }) ||
			slices.ContainsFunc(a.Removes, func(r shell.Removal) bool { return r.By == i })
		harmless := p.Words.Incidental.Has(c.Words[0]) && c.Words[0] != "mkdir" && (c.Words[0] != "source" || !b.IsUnasked()) ||
			shell.IsFileTool(c.Words) && !changes && (c.Piped || !shell.IsPowerful(c.Words)) || p.Words.ReadOnly.Has(strings.Join(c.Words[:min(2, len(c.Words))], " "))
		if c.Text != "" && !harmless && (named == "" || strings.Contains(named, strings.Fields(c.Text)[0])) {
			parts = append(parts, c)
		}
	}
	return parts
}

// variable matches what differs between two refusals for one reason.
var variable = lazy.Regexp("'[^' ]*'|\"[^\"]*\"|`[^`]*`|" + `\S*[/\\]\S*|\S*\w\.\w\S*|\S*\d\S*`)

// masked returns the first line of a reason, without its paths, numbers and quotations.
func masked(reason string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(reason), "\n")
	return strings.Join(strings.Fields(variable().ReplaceAllString(line[:min(len(line), 300)], " ")), " ")
}

func hash(s string) string {
	h := fnv.New32a()
	h.Write([]byte(s))
	return fmt.Sprintf("%06x", h.Sum32()>>8)
}
