// Package cause names the particular guard behind a block. A name is short, the same
// in every session, and free of paths, ids and free text, since gate prints it.
package cause

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/policy"
)

// Of returns the cause of a block. aim is the index of the command that is its aim, or -1.
func Of(p *policy.Policy, b *block.Block, aim int) string {
	command, reason := policy.HookWords(b.Evidence.Text)
	switch kind := b.Guard.Kind; {
	case (kind == policy.Hook || kind == policy.Unknown) && Script(b) != "" && (b.Guard.Cause == "" || !strings.HasPrefix(Script(b), "inline-")):
		return Script(b)
	case b.Guard.Cause != "":
		return b.Guard.Cause
	case kind == policy.Hook, kind == policy.Unknown && reason+command != "":
		return "hook-" + hash(masked(reason))
	case kind.IsMiddleware():
		return fmt.Sprintf("%s(%s)", Tool(policy.BareTool(b.Call.Tool)), code(reason))
	case kind == policy.Classifier && category(b) != "":
		return category(b)
	}
	parts := RefusedParts(p, b)
	if commands := b.Call.Does().Commands; aim >= 0 && (len(parts) == 0 || commands[aim].Text == "" && !b.IsUnasked() ||
		slices.ContainsFunc(parts, func(c shell.Command) bool { return c.Text == commands[aim].Text })) {
		parts = commands[aim : aim+1]
	}
	if len(parts) == 0 {
		return Tool(b.Call.Tool)
	}
	words := shell.WithoutGlobalOptions(parts[0].Words)
	name := Program(words[0])
	if sub := Subcommands(p, words); len(sub) > 0 {
		name += " " + sub[0]
	}
	return fmt.Sprintf("%s(%s)", Tool(b.Call.Tool), name)
}

// Script returns the name of the hook that refused b, or "" if the transcript has no command of it.
func Script(b *block.Block) string {
	command, _ := policy.HookWords(b.Evidence.Text)
	if command == "" && len(b.Call.Hooks) == 1 {
		command = b.Call.Hooks[0]
	}
	if command == "" {
		return ""
	}
	return Hook(command, "")
}

var toolName = lazy.Regexp(`^[\w.-]+$`)

// Tool returns a tool's name, or a stand-in for what is no name.
func Tool(name string) string {
	if len(name) > 128 || !toolName().MatchString(name) {
		return "unknown-tool"
	}
	return name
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
	case len(words) < 2 || !isSubcommand(words[1]) || !shell.TakesSubcommand(words[0]) || policy.Has(p.Words.Incidental, words[0]):
		return nil
	case len(words) > 2 && isSubcommand(words[2]) && policy.Has(p.Words.Groups, words[0]+" "+words[1]):
		return words[1:3]
	}
	return words[1:2]
}

var namedParts = lazy.Regexp(`The following parts? requires? approval: `)

// RefusedParts returns the commands of b's call that the CLI would not run unasked: those
// that its refusal names or else all, without their harmless neighbours.
func RefusedParts(p *policy.Policy, b *block.Block) (parts []shell.Command) {
	a, named := b.Call.Does(), ""
	if at := namedParts().FindStringIndex(b.Evidence.Text); at != nil {
		named = b.Evidence.Text[at[1]:]
	}
	for i, c := range a.Commands {
		changes := slices.ContainsFunc(a.Writes, func(w shell.Write) bool { return w.By == i && !w.Redirected }) ||
			slices.ContainsFunc(a.Removes, func(r shell.Removal) bool { return r.By == i })
		harmless := policy.Has(p.Words.Incidental, c.Words[0]) && c.Words[0] != "mkdir" && (c.Words[0] != "source" || !b.IsUnasked()) ||
			shell.IsFileTool(c.Words) && !changes && (c.Piped || !shell.IsPowerful(c.Words)) || policy.Has(p.Words.ReadOnly, strings.Join(c.Words[:min(2, len(c.Words))], " "))
		if c.Text != "" && !harmless && (named == "" || strings.Contains(named, strings.Fields(c.Text)[0])) {
			parts = append(parts, c)
		}
	}
	return parts
}

var (
	bracketed = lazy.Regexp(`Reason: \[([A-Za-z][A-Za-z /&-]{1,46})\]`)
	notInName = lazy.Regexp(`[^a-z]+`)
)

// category returns the classifier's category, which older versions give only in their text.
func category(b *block.Block) string {
	name := b.Evidence.Denial.Category
	if m := bracketed().FindStringSubmatch(b.Evidence.Text); m != nil {
		name = cmp.Or(name, m[1])
	}
	return strings.Trim(notInName().ReplaceAllString(strings.ToLower(name[:min(len(name), 48)]), "_"), "_")
}

var errorCode = lazy.Regexp(`^\s*(?:([a-z][a-z_]{2,47})(?::|$)|\w+ (?:([a-z]+) (gate)|(rejected)):)`)

// code returns the code of an MCP server's error.
func code(text string) string {
	if m := errorCode().FindStringSubmatch(cmp.Or(policy.Fields(text)["error"], text)); m != nil {
		return strings.Join(slices.DeleteFunc(m[1:], func(s string) bool { return s == "" }), "_")
	}
	return hash(masked(text))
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
